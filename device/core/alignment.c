#include "alignment.h"

#include "levels.h"

#if ANEMO_ALIGNS_CLOCK

ANEMO_INLINE_ void restart_counter(bool slept)
{
#ifdef ANEMO_PORT_RESTART_COUNTER
    if (ANEMO_PORT_RESTART_COUNTER() && !slept) /* deep sleep may power it down */
        anemo_late_status |= ANEMO_STATUS_CLOCK_DISTURBED;
#else
    (void)slept;
#endif
}

#if defined(ANEMO_PORT_REFERENCE) && defined(ANEMO_PORT_SHIFT_CLOCK)

enum {
    DRIFT = 16,        /* two oscillators agree to one part in this many */
    JITTER = 512,      /* ticks between the readings of the two */
    MAX_LEAPS = 3,     /* in a row; more means that the counter's rate has changed */
    LAST_EVENT = 4096, /* ticks after the CPU falls idle, within which one may still be stamped */
    FAR = 1 << 30
};

static struct {
    uint32_t whole, fraction; /* ticks in one of the reference, and 2^-32nds */
    uint64_t offset;
    uint64_t expected; /* the reference, in ticks, when it was last read... */
    int32_t lead;      /* ...and how far the clock was then ahead of it */
    uint8_t leaps;
} alignment;

ANEMO_INLINE_ uint64_t read_reference(void)
{
    uint64_t reference = ANEMO_PORT_REFERENCE();
    return alignment.offset + reference * alignment.whole + (reference >> 32) * alignment.fraction +
           ((uint64_t)(uint32_t)reference * alignment.fraction >> 32);
}

ANEMO_INLINE_ void set_time(uint64_t time, uint32_t now)
{
    struct anemo_ring *ring = anemo_this_ring();
    uint32_t shift = (uint32_t)time - now;
    ANEMO_PORT_SHIFT_CLOCK(shift);
    if (ring->entered_at != ANEMO_COVERED) /* the leap is not the recorder's time */
        ring->entered_at += shift;
    anemo_recorder.time = time;
}

void anemo_start_clock(void)
{
    uint32_t hz = ANEMO_PORT_REFERENCE_HZ();
    alignment.whole = anemo_recorder.clock_hz / hz;
    uint64_t rest = anemo_recorder.clock_hz % hz;
    for (int bit = 0; bit < 32; bit++) { /* by hand, as a 64-bit division costs 700 bytes */
        rest *= 2;
        alignment.fraction = alignment.fraction * 2 + (rest >= hz);
        rest -= rest >= hz ? hz : 0;
    }
    anemo_lock_key key = anemo_port_lock();
    alignment.expected = read_reference();
    set_time(alignment.expected, anemo_port_clock());
    anemo_port_unlock(key);
}

/* How much of the sleep that has just ended can be taken back, with no event in that part. */
ANEMO_INLINE_ int32_t spare_ticks(uint32_t now)
{
#if ANEMO_STEPS
    uint32_t slept = now - anemo_these_levels()->since;
    return slept <= LAST_EVENT ? 0 : slept < FAR ? (int32_t)(slept - LAST_EVENT) : FAR;
#else
    (void)now;
    return 0;
#endif
}

/* Returns the lead that is true, given the one that the counter shows. */
ANEMO_INLINE_ int32_t judge(int32_t lead, uint64_t elapsed, bool slept, uint32_t now)
{
    if (slept && elapsed >= FAR) /* too long to tell whether the counter ran */
        return 0;
    int32_t grain = (int32_t)alignment.whole + JITTER;
    int32_t allowed = 2 * grain + (elapsed >> 32 ? FAR : (int32_t)((uint32_t)elapsed / DRIFT));
    int32_t spare = slept ? spare_ticks(now) : 0;
    int32_t strayed = (int32_t)((uint32_t)lead - (uint32_t)alignment.lead);

    /* SysTick misses its periods while interrupts are locked, and in an emulator's sleep. */
    uint64_t unseen = now - (uint32_t)anemo_recorder.time;
    bool has_leapt =
        strayed > allowed && unseen < elapsed + (uint32_t)spare + anemo_recorder.clock_hz / 4;
    bool is_astray = !has_leapt && (strayed > allowed || strayed < -allowed);
    alignment.leaps =
        has_leapt && !slept && ANEMO_POLICY != ANEMO_POLICY_BLOCK ? alignment.leaps + 1 : 0;
    if (!slept && (is_astray || alignment.leaps >= MAX_LEAPS))
        anemo_late_status |= ANEMO_STATUS_CLOCK_DISTURBED;

    if (is_astray)
        return slept ? 0 : alignment.lead;
    if (slept && lead < 0)
        return 0;
    if (lead > grain)
        return lead - grain > spare ? lead - spare : grain;
    return lead;
}

/* The counter is the finer, and the reference decides in the long run: by the length of sleeps. */
uint32_t anemo_align_clock(bool slept)
{
    if (!ANEMO_PORT_COUNTS_CYCLES())
        return (uint32_t)(anemo_recorder.time = ANEMO_PORT_REFERENCE());
    restart_counter(slept);
    uint64_t expected = read_reference();
    uint32_t now = anemo_port_clock();
    int32_t lead = /* whole wraps are the reference's to tell */
        judge((int32_t)(now - (uint32_t)expected), expected - alignment.expected, slept, now);
    uint64_t time = expected + (uint64_t)(int64_t)lead;
    uint32_t counted = now - (uint32_t)anemo_recorder.time;
    uint64_t least = anemo_recorder.time;
    if (slept && counted < FAR && (int32_t)counted > spare_ticks(now)) /* up to the last event */
        least += counted - (uint32_t)spare_ticks(now);
    set_time(time > least ? time : least, now);
    if (lead > FAR / 2 || lead < -FAR / 2) { /* a CPU that never sleeps drifts for good */
        alignment.offset += (uint64_t)(int64_t)lead;
        expected = time;
        lead = 0;
    }
    alignment.expected = expected;
    alignment.lead = lead;
    return (uint32_t)anemo_recorder.time;
}

uint32_t anemo_take_missed_ticks(void)
{
    if (!ANEMO_PORT_COUNTS_CYCLES())
        return 0;
    uint32_t expected = (uint32_t)read_reference();
    uint32_t missed = anemo_port_clock() - expected - (uint32_t)alignment.lead;
    if (missed > FAR / 2) /* or below zero */
        return 0;
    alignment.lead += (int32_t)missed;
    return missed;
}

#else

void anemo_start_clock(void)
{
#ifdef ANEMO_PORT_REFERENCE
    ANEMO_WITH_LOCK(anemo_align_clock(false));
#endif
}

uint32_t anemo_align_clock(bool slept)
{
    restart_counter(slept);
#ifdef ANEMO_PORT_REFERENCE
    anemo_recorder.time = ANEMO_PORT_REFERENCE();
#else
    anemo_extend_clock(anemo_port_clock());
#endif
    return (uint32_t)anemo_recorder.time;
}

#endif
#endif

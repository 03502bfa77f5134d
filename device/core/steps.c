/* What the next step does, and when the recorder may sleep. */
#include "steps.h"

#if ANEMO_STEPS

#include "../link/pace.h"
#include "../sample/samplers.h"
#include "alignment.h"
#include "drain.h"
#include "levels.h"

enum {
    STALLED_PART_OF_A_SECOND = 4,
    TURNS = 8,
    LONGEST_WAIT_MS = 1000
};

struct anemo_steps anemo_steps;

void anemo_wake(void)
{
    anemo_steps.asleep = false;
    anemo_steps.woken = true;
    if (anemo_steps.started)
        ANEMO_PORT_WAKE();
}

void anemo_lock_and_wake(void)
{
    ANEMO_WITH_LOCK(anemo_wake());
}

void anemo_hear_news(void)
{
    struct anemo_steps *steps = &anemo_steps;
    steps->listening = steps->unwatched = false;
    steps->unflushed = true;
    steps->news_at = (uint32_t)anemo_recorder.time;
    anemo_wake();
}

void anemo_start_steps(void)
{
    anemo_advance_clock();
    anemo_start_samplers();
    anemo_steps.started = true;
    anemo_hear_news();
}

void anemo_note_listened_event(struct anemo_ring *ring)
{
    if (anemo_is_own())
        ring->limit = (uintptr_t)ring->cursor + 1; /* lets this one record through */
    else if (!anemo_these_levels()->undecided)
        anemo_hear_news();
}

/* Packets that hold no news wait for some, while half of the ring is free. */
void anemo_note_turnover(struct anemo_ring *ring)
{
    struct anemo_steps *steps = &anemo_steps;
    if (!ring->open)
        return;
    if (!anemo_recorder.write) {
        if (anemo_samples_are_due())
            anemo_wake();
    } else if (!steps->asleep || ring->free_count <= ANEMO_PACKETS / 2) {
        steps->news_at = (uint32_t)anemo_recorder.time;
        anemo_wake();
    }
}

ANEMO_INLINE_ uint32_t sooner(uint32_t one, uint32_t other)
{
    return one < other ? one : other;
}

ANEMO_INLINE_ bool packets_wait(void)
{
    for (const struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++) {
        if (ring->oldest)
            return true;
    }
    return false;
}

ANEMO_INLINE_ bool send(void)
{
    bool progress = anemo_recorder.sending || packets_wait();
    if (progress)
        ANEMO_AROUND_SENDING(progress = anemo_send_some());
    return progress;
}

/* The caller holds the lock. News is sent once it has waited for more to fill its packet. Whatever
 * comes after that is news again. Returns the ticks until the next of these two. */
ANEMO_LOCAL uint32_t flush_when_due(uint32_t now, bool flows)
{
    struct anemo_steps *steps = &anemo_steps;
    if (!steps->listening) {
        uint32_t patience =
            anemo_ticks_in_ms(flows && !anemo_saves_time() ? ANEMO_FLUSH_MS : LONGEST_WAIT_MS);
        if (now - steps->news_at < patience)
            return patience - (now - steps->news_at);
        steps->listening = true;
        anemo_want_samples();
    }
    bool closes = steps->unflushed && flows && !anemo_recorder.sending && !packets_wait();
    for (struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++) {
        if (closes)
            anemo_close_packet(ring);
        ring->limit = 0;
    }
    steps->unflushed &= !closes;
    return closes ? 0 : ANEMO_NEVER;
}

/* While no host takes anything, the ring is kept for the application's events. */
ANEMO_INLINE_ bool is_stalled(uint32_t now)
{
    struct anemo_steps *steps = &anemo_steps;
    if (steps->moved || !anemo_recorder.sending)
        steps->moved_at = now;
    steps->moved = false;
    uint32_t patience = anemo_recorder.clock_hz / STALLED_PART_OF_A_SECOND;
    if (now - steps->moved_at < patience)
        return false;
    steps->moved_at = now - patience;
    anemo_recorder.described_at = anemo_time_from_byte(1);
    return true;
}

/* All but sending: the description, samples and the flush. Returns a wait as anemo_step() does. */
ANEMO_INLINE_ uint32_t do_chore(void)
{
    struct anemo_steps *steps = &anemo_steps;
    if (steps->telling && anemo_tell_next())
        return 0;
    uint32_t now;
    ANEMO_WITH_LOCK(now = anemo_keep_time(steps->telling));
    bool stalled = is_stalled(now);
    uint32_t wait = anemo_review_totals();
    steps->telling = wait && anemo_has_more_to_tell();
    if (wait && !steps->telling)
        wait = sooner(wait, anemo_sample_next(stalled));
    steps->sampling = !wait;
    if (steps->telling || steps->sampling) {
        steps->unflushed = true;
        return 0;
    }
    anemo_lock_key key = anemo_port_lock();
    wait = sooner(wait, flush_when_due(now, anemo_recorder.write && !stalled));
    if (!anemo_recorder.write || (!anemo_recorder.sending && !packets_wait()))
        steps->asleep = wait == ANEMO_NEVER && !steps->woken && !anemo_wants_samples();
    anemo_port_unlock(key);
    return wait;
}

/* Sending comes first, but a link that always takes more leaves the chores a turn. */
ANEMO_INLINE_ uint32_t work(bool *keeps_pressing)
{
    struct anemo_steps *steps = &anemo_steps;
    uint32_t held_back = anemo_pace_wait();
    bool gives_way = steps->pressed && ++steps->turns % TURNS == 0;
    if (anemo_recorder.write && !held_back && !gives_way && send()) {
        steps->moved = true;
        *keeps_pressing = !anemo_transport.wakes;
        return anemo_transport.wakes && !steps->telling && !steps->sampling
                   ? anemo_ticks_in_ms(ANEMO_FLUSH_MS)
                   : 0;
    }
    bool is_paced = held_back && (anemo_recorder.sending || packets_wait());
    uint32_t soon = is_paced ? anemo_ticks_in_ms(ANEMO_SOON_MS) : 0;
    *keeps_pressing = gives_way;
    if (held_back < soon && !steps->telling && !steps->sampling && ++steps->pauses % TURNS)
        return soon; /* so short a pause is part of the sending */
    uint32_t wait = do_chore();
    if (is_paced)
        return sooner(wait, held_back < soon ? soon : sooner(held_back, anemo_recorder.clock_hz));
    return gives_way ? 0 : wait;
}

ANEMO_LOCAL bool obey(void)
{
    static uint32_t obeyed_classes;
    if (ANEMO_COMMANDS && anemo_request.magic && anemo_take_request())
        return true;
    if (anemo_wanted_classes == obeyed_classes)
        return false;
    obeyed_classes = anemo_wanted_classes; /* a debugger may have written it */
    return anemo_settle_classes();
}

uint32_t anemo_step(void)
{
    struct anemo_steps *steps = &anemo_steps;
    if (!anemo_claim_drain())
        return anemo_ticks_in_ms(ANEMO_SOON_MS);
    steps->woken = false;
    uint32_t wait = ANEMO_NEVER;
    bool keeps_pressing = false;
    if (obey()) {
        steps->asleep = false;
        steps->unflushed = true;
        wait = 0;
    } else if (!steps->asleep && anemo_watch_pressure()) {
        keeps_pressing = true;
        wait = 0;
    } else if (!steps->asleep) {
        wait = work(&keeps_pressing);
    }
    uint32_t link_ms = anemo_transport.poll ? anemo_transport.poll() : ANEMO_NEVER;
    steps->pressed = (keeps_pressing || !link_ms) && packets_wait();
    if (link_ms != ANEMO_NEVER)
        wait = sooner(wait, anemo_ticks_in_ms(link_ms));

    anemo_lock_key key = anemo_port_lock();
    if (steps->unwatched)
        anemo_advance_clock();
    steps->unwatched = wait == ANEMO_NEVER && steps->listening;
    anemo_recorder.drain_free = true;
    anemo_port_unlock(key);
    return wait;
}

#endif

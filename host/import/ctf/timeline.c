#include "import/ctf/timeline.h"

/* In ns, which is what Zephyr's stamps count. */
#define LONGEST_STARTUP (UINT64_C(1) << 30)
#define QUICK_STARTUP 20000000U
#define STARTUP_JITTER 100000U
#define STEPS_TO_KNOW_A_STREAM 32U

static bool repeats_an_opening(const struct timeline *timeline, const struct record *record)
{
    for (size_t i = 0; i < timeline->opening_count; i++) {
        uint64_t stamp = timeline->openings[i].stamp;
        if (timeline->openings[i].fingerprint == record_fingerprint(record) &&
            MAX(stamp, record->stamp) - MIN(stamp, record->stamp) <= STARTUP_JITTER + stamp / 8)
            return true;
    }
    return false;
}

/* A narrow stamp that falls has either wrapped or started again. After a reset, the records are
 * those of a system that starts, and to call it a wrap takes a silence such as never was before. */
static bool looks_like_reset(const struct timeline *timeline, const struct dialect *dialect,
                             const struct chain *chain, bool after_damage)
{
    uint64_t stamp = chain->records[0].stamp;
    uint64_t silence = stamp_step(dialect, timeline->stamp, stamp);
    bool starts_up = false;
    size_t repeats = 0;
    for (size_t i = 0; i < chain->count; i++) {
        const struct record *record = &chain->records[i];
        if (i && record->stamp < record[-1].stamp)
            break; /* that may be a reset, but a later one */
        bool is_startup = record->kind && record->kind->is_startup;
        bool is_repeat = repeats_an_opening(timeline, record);
        if (is_startup && is_repeat)
            return true;
        starts_up |= is_startup;
        repeats += is_repeat;
    }
    if (stamp >= LONGEST_STARTUP || silence / 2 <= timeline->longest_step)
        return false;
    if (repeats >= 3 && stamp < silence)
        return true;
    if (timeline->saw_startup && !after_damage)
        return stamp < QUICK_STARTUP && starts_up;
    return starts_up || (stamp < QUICK_STARTUP && silence / 8 > timeline->longest_step &&
                         timeline->steps >= STEPS_TO_KNOW_A_STREAM);
}

static bool is_overtaken(const struct timeline *timeline, const struct dialect *dialect,
                         const struct record *record, const struct record *next)
{
    uint64_t back = stamp_step(dialect, record->stamp, timeline->stamp);
    if (!back || back >= LONGEST_OVERTAKING || back > timeline->ticks)
        return false;
    return timeline->ticks > SMALL_STEP || !next ||
           stamp_step(dialect, record->stamp, next->stamp) >= back;
}

bool timeline_bypasses(const struct timeline *timeline, const struct dialect *dialect,
                       const struct record *record, const struct record *sequel)
{
    uint64_t past = stamp_step(dialect, timeline->stamp, sequel->stamp);
    if (past >= stamp_step(dialect, timeline->stamp, record->stamp) ||
        (sequel->kind && sequel->kind->is_startup && repeats_an_opening(timeline, sequel)))
        return false;
    if (dialect->stamp_mask == UINT64_MAX)
        return !(past >> 44);
    /* Where silences are long, two of them may come to a little more than one wrap. */
    if (timeline->longest_step >= LONGEST_STARTUP)
        return past < LONGEST_OVERTAKING;
    return past < MAX(SMALL_STEP, 2 * timeline->longest_step);
}

/* True if the stream goes on from before this record as if the record were not there. */
static bool is_stray(const struct timeline *timeline, const struct dialect *dialect,
                     const struct chain *chain)
{
    const struct record *record = &chain->records[0];
    const struct record *next = chain_next_timed(chain, dialect, 1);
    if (!next)
        return chain->count == 1 && stamp_step(dialect, timeline->stamp, record->stamp) >> 44;
    if (!timeline_bypasses(timeline, dialect, record, next))
        return false;
    const struct record *after =
        chain_next_timed(chain, dialect, (size_t)(next - chain->records) + 1);
    if (!after)
        return true;
    bool next_was_overtaken =
        stamp_step(dialect, next->stamp, record->stamp) < LONGEST_OVERTAKING &&
        !timeline_bypasses(timeline, dialect, record, after);
    return !next_was_overtaken && stamp_step(dialect, next->stamp, after->stamp) < LONGEST_STARTUP;
}

enum timing timeline_judge(const struct timeline *timeline, const struct dialect *dialect,
                           const struct chain *chain, bool after_damage)
{
    const struct record *record = &chain->records[0];
    if (record->kind && record->kind->is_reboot)
        return TIMING_RESET;
    if (!timeline->started || !record->has_stamp)
        return TIMING_FORWARD;
    bool falls = record->stamp < timeline->stamp;
    if (falls && may_be_late(dialect, record))
        return TIMING_LATE;
    if (is_overtaken(timeline, dialect, record, chain_next_timed(chain, dialect, 1)))
        return TIMING_LATE;
    if (is_stray(timeline, dialect, chain))
        return TIMING_WRONG;
    if (falls && (dialect->stamp_mask == UINT64_MAX ||
                  looks_like_reset(timeline, dialect, chain, after_damage)))
        return TIMING_RESET;
    return TIMING_FORWARD;
}

uint64_t timeline_advance(struct timeline *timeline, const struct dialect *dialect,
                          const struct record *record, enum timing timing)
{
    if (!record->has_stamp)
        return timeline->ticks;
    if (timing == TIMING_LATE)
        return timeline->ticks - stamp_step(dialect, record->stamp, timeline->stamp);
    uint64_t step = stamp_step(dialect, timeline->stamp, record->stamp);
    if (timeline->started)
        timeline->longest_step = MAX(timeline->longest_step, step);
    if (timeline->opening_count < CHAIN_LENGTH) {
        timeline->openings[timeline->opening_count++] =
            (struct opening){record_fingerprint(record), record->stamp};
        timeline->saw_startup |= record->kind && record->kind->is_startup;
    }
    timeline->started = true;
    timeline->steps++;
    timeline->stamp = record->stamp;
    return timeline->ticks += step;
}

void timeline_restart(struct timeline *timeline)
{
    *timeline = (struct timeline){.longest_step = timeline->longest_step, .steps = timeline->steps};
}

/* Zephyr stamps an event with its 32-bit cycle counter, turned into nanoseconds. So a stamp starts
 * again when the counter wraps, and a 32-bit stamp also every 4.3 s. This gives the true length of
 * each step, by weighing guesses at the counter's rate and at how far round it is. */
#ifndef IMPORT_ZEPHYR_CLOCK_H
#define IMPORT_ZEPHYR_CLOCK_H

#include "trace/trace.h"

#define CLOCK_NEVER (UINT64_C(1) << 61) /* every stamp is below it */
#define CLOCK_BURST 8
#define CLOCK_PAUSE (UINT64_C(1) << 24)       /* a step in which a wrap may hide */
#define CLOCK_BRIEF_PAUSE (UINT64_C(1) << 18) /* one in which a long sleep may */
#define CLOCK_RESIDUES 1000 /* at whole megahertz, stamps repeat their last digits */
#define CLOCK_RHYTHM 16
#define CLOCK_SLEEPERS 32
#define CLOCK_GUESSES 4096

/* The next stamp, with those that follow it with no pause. */
struct clock_burst {
    uint64_t stamps[CLOCK_BURST];
    size_t count;
    uint32_t slept;   /* the timeout of a sleep that runs out in the burst, or 0 */
    uint64_t woke_at; /* the stamp of that sleep's end */
    bool ends_idling;
    bool is_cut_off; /* by damage or by the end of the input */
};

struct clock_guess {
    uint64_t hz, period; /* of the counter; in ns */
    uint64_t phase;      /* ns since it last wrapped, at `weighed_at` */
    uint64_t wraps;
    uint64_t drift; /* by how much it has differed from the steps that were given out */
    double score;   /* in bits */
    double per_fit; /* the bits that each stamp which fits the rate adds */
};

/* Start from a zeroed one, with the first two members set. */
struct zephyr_clock {
    uint64_t stamp_mask;
    uint64_t stated_hz; /* 0 when unknown */

    bool started, may_have_wrapped, was_torn;
    uint64_t first_stamp, stamp, stamp_count, time, weighed_at;
    uint64_t plain_below, plain_until; /* the steps and times that need no weighing */
    uint64_t longest_step, step_count, recent_steps[CLOCK_RHYTHM];
    bool residue_seen[CLOCK_RESIDUES];
    struct clock_sleeper {
        uint64_t since;
        uint32_t timeout;
    } sleepers[CLOCK_SLEEPERS];
    size_t sleeper_count, guess_count;
    struct clock_guess guesses[CLOCK_GUESSES]; /* the first stands for a rate that is not known */
};

bool clock_pause_is_plain(const struct zephyr_clock *clock, uint64_t step);

/* Whether the step to `stamp` is just what it seems, so that its burst need not be known. */
static inline bool clock_step_is_plain(const struct zephyr_clock *clock, uint64_t stamp)
{
    uint64_t step = stamp - clock->stamp;
    return clock->time + step < clock->plain_until &&
           clock->residue_seen[(clock->time + step) % CLOCK_RESIDUES] &&
           (step < clock->plain_below || clock_pause_is_plain(clock, step));
}

/* Whether the counter may wrap within `ns`. */
static inline bool clock_wrap_is_near(const struct zephyr_clock *clock, uint64_t ns)
{
    return clock->time + ns >= clock->plain_until;
}

/* Whether a wrap of the cycle counter is due at this step, and accounts for it. */
bool clock_wrap_is_due(const struct zephyr_clock *clock, const struct clock_burst *burst);

/* Moves on to the burst's first stamp, and gives the ns since the one before or since 0. */
uint64_t clock_step(struct zephyr_clock *clock, const struct clock_burst *burst);
uint64_t clock_plain_step(struct zephyr_clock *clock, uint64_t stamp);

/* At the latest stamp. `timeout` is as the event states it. */
void clock_sleep_begins(struct zephyr_clock *clock, uint32_t timeout);
void clock_sleep_ends(struct zephyr_clock *clock, uint32_t timeout);

/* The next stamp starts a boot. `is_certain`: more than the stamps say so. */
void clock_restart(struct zephyr_clock *clock, bool is_certain);

/* At the end: warns unless the times are sure. */
void clock_warn(const struct zephyr_clock *clock, struct trace *trace);

#endif

/* Threads that wait for one another in a cycle. They are those of the whole trace, whatever the
 * filter. docs/hangs.md states the rule. */
#ifndef ANALYSIS_DEADLOCKS_H
#define ANALYSIS_DEADLOCKS_H

#include "analysis/locks.h"
#include "base/out.h"

/* A wait for a lock or a thread, after which its thread was never seen to run in that boot. */
struct last_wait {
    uint32_t thread, site;
    uint64_t thread_id;
    int64_t born;         /* when the earlier thread in the same row ended, or 0 */
    int64_t since, until; /* as far as it was seen */
    int64_t boot_end;
    uint8_t timeout; /* enum wait_timeout */
    bool joins;
};

struct deadlock {
    size_t first, count; /* of the members; each waits for the next, and the last for the first */
    int64_t began;       /* when the first of its locks was taken */
    int64_t at, until;   /* when the cycle closed, and how long it was seen */
    bool is_certain;     /* no wait has a timeout; otherwise the trace does not say */
};

struct deadlock_analysis {
    VEC(struct deadlock) rows; /* by time */
    VEC(struct last_wait) members;
    VEC(struct last_wait) settled;  /* of threads and boots that have ended */
    VEC(struct wait_watch) watches; /* by thread */
};

/* The locks must be up to date. */
bool deadlocks_update(struct deadlock_analysis *deadlocks, const struct trace *trace,
                      const struct locks *locks);
void deadlocks_free(struct deadlock_analysis *deadlocks);

static inline const struct last_wait *deadlock_member(const struct deadlock_analysis *deadlocks,
                                                      const struct deadlock *row, size_t place)
{
    return &deadlocks->members.items[row->first + place % row->count];
}

/* "a waits for spi_lock, which b holds" */
void deadlock_describe_wait(const struct deadlock_analysis *deadlocks, const struct trace *trace,
                            const struct deadlock *row, size_t place, struct out *out);

/* "deadlock at 1.2 s: " and its first waits. */
void deadlock_describe(const struct deadlock_analysis *deadlocks, const struct trace *trace,
                       const struct deadlock *row, struct out *out);

#endif

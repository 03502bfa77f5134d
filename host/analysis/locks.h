/* Who held each mutex and semaphore, and when. */
#ifndef ANALYSIS_LOCKS_H
#define ANALYSIS_LOCKS_H

#include "analysis/filter.h"

struct lock {
    VEC(uint32_t) changes; /* the marks at which it was acquired or released */
    uint32_t depth;        /* its holder may lock a mutex again */
    uint32_t source;
    bool is_semaphore;
    bool has_failed;                /* a try, or a wait with a timeout */
    bool is_signal, was_given_back; /* what the use of a semaphore has shown */
};

struct lock_site {
    uint32_t lock; /* NO_INDEX for any other site */
    bool acquires;
    bool joins; /* it waits for the end of the thread at its address */
};

struct locks {
    VEC(struct lock) rows;
    VEC(struct lock_site) sites; /* by site */
    struct map rows_by_address;
    size_t next_mark;
};

struct hold {
    int64_t start, end;     /* a hold that goes on ends at TRACE_MAX_TIME */
    uint32_t thread;        /* NO_INDEX while the lock is free */
    bool after_own_release; /* the holder before this one released it itself, as with a lock */
};

bool locks_update(struct locks *locks, const struct trace *trace);
void locks_free(struct locks *locks);

/* The change in force at `time`; or the next, if none is or a gap or reset has come since. */
size_t lock_change_at(const struct lock *lock, const struct trace *trace, int64_t time);
struct hold lock_hold(const struct locks *locks, const struct lock *lock, const struct trace *trace,
                      size_t change);

/* The last hold to begin by `time`, whatever the trace may have missed since. A semaphore has one
 * only if it was always given back by the thread that took it. */
struct hold lock_latest_hold(const struct locks *locks, const struct lock *lock,
                             const struct trace *trace, int64_t time);

/* Whether calls on it may be missing after `start` and up to `end`. */
bool lock_may_be_missed(const struct lock *lock, const struct trace *trace, int64_t start,
                        int64_t end);

static inline bool lock_site_has_holder(struct lock_site site)
{
    return site.lock != NO_INDEX || site.joins;
}

/* A semaphore that one thread gives and another takes is a signal, and has no holder.
 * `after` is the state of a thread that waited for it, after that wait. */
bool lock_is_really_held(const struct lock *lock, struct hold hold,
                         const struct trace_state *after);

#endif

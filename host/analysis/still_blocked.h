/* The threads that are blocked when the filter's time ends. */
#ifndef ANALYSIS_STILL_BLOCKED_H
#define ANALYSIS_STILL_BLOCKED_H

#include "analysis/analysis.h"

struct blocked_thread {
    uint32_t thread;
    uint32_t site, holder; /* NO_INDEX when unknown, or if there is none */
    int64_t since, until;
    uint8_t timeout; /* enum wait_timeout */
    bool is_deadlocked, holder_has_ended;
    bool has_holder; /* its object is of a kind that has one */
    bool is_summed; /* only totals show that it no longer runs, so it may also be asleep or ready */
};

struct still_blocked {
    VEC(struct blocked_thread) rows;
};

/* Start from a zeroed one, and free `rows` whether or not memory runs out. */
bool still_blocked_find(struct still_blocked *blocked, const struct trace *trace,
                        const struct analysis *analysis);

#endif

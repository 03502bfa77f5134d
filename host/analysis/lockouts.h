/* The trace's lockouts, by what was locked and the function that did it. */
#ifndef ANALYSIS_LOCKOUTS_H
#define ANALYSIS_LOCKOUTS_H

#include "analysis/distribution.h"

struct lockout_figures {
    enum lockout_kind kind;
    uint32_t site; /* one of the function's */
    uint32_t worst_thread;
    int64_t total;
    struct distribution each;
};

/* A zeroed one is empty. */
struct lockout_analysis {
    VEC(struct lockout_figures) rows;
    struct pool keys;
    size_t next;
};

bool lockouts_update(struct lockout_analysis *lockouts, const struct trace *trace,
                     const struct filter *filter);
void lockouts_free(struct lockout_analysis *lockouts);

#endif

/* A set of durations with exact percentiles. A zeroed one is empty. */
#ifndef ANALYSIS_DISTRIBUTION_H
#define ANALYSIS_DISTRIBUTION_H

#include "analysis/filter.h"

struct distribution {
    VEC(int64_t) values; /* in no order */
    int64_t min, max;
    int64_t worst_at;    /* when the first of the longest began */
    int64_t median, p99; /* by nearest rank, as of the last distribution_settle() */
    size_t settled_count;
};

/* False when memory runs out. */
static inline bool distribution_add(struct distribution *set, int64_t duration, int64_t start)
{
    if (!VEC_RESERVE(&set->values, set->values.count + 1))
        return false;
    bool first = set->values.count == 0;
    set->values.items[set->values.count++] = duration;
    if (first || duration < set->min)
        set->min = duration;
    if (first || duration > set->max || (duration == set->max && start < set->worst_at)) {
        set->max = duration;
        set->worst_at = start;
    }
    return true;
}

void distribution_settle(struct distribution *set);

/* The least value that `percent` of the values do not exceed; 0 for an empty set. */
int64_t distribution_percentile(struct distribution *set, unsigned percent);

/* The value with `rank` values before it in order. There must be one. */
int64_t distribution_at(struct distribution *set, size_t rank);
void distribution_free(struct distribution *set);

#endif

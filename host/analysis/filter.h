/* The part of a trace that an analysis looks at. */
#ifndef ANALYSIS_FILTER_H
#define ANALYSIS_FILTER_H

#include "trace/trace.h"

struct filter {
    int64_t from, to; /* on the trace's timeline, both included */
    uint32_t boot;    /* an index, or NO_INDEX for all */

    /* By thread index, or NULL for all; threads past the count are left out. Not owned. */
    const bool *threads;
    size_t thread_count;

    /* Only samples heed these. Each is 1 + an index; 0 is the first event, and any of the rest. */
    uint32_t event, cpu, binary;
};

#define FILTER_ALL ((struct filter){.to = TRACE_MAX_TIME, .boot = NO_INDEX})

/* The times that both the range and the boot allow. `from` may come after `to`. */
struct window {
    int64_t from, to;
};

static inline struct window filter_window(const struct filter *filter, const struct trace *trace)
{
    struct window window = {filter->from, filter->to};
    if (filter->boot < trace->boots.count)
        window.from = MAX(window.from, trace->boots.items[filter->boot].start);
    if (filter->boot != NO_INDEX && filter->boot + 1 < trace->boots.count)
        window.to = MIN(window.to, trace->boots.items[filter->boot].end);
    return window;
}

static inline bool filter_has_thread(const struct filter *filter, uint32_t thread)
{
    return !filter->threads || (thread < filter->thread_count && filter->threads[thread]);
}

static inline bool window_holds(struct window window, int64_t start, int64_t end)
{
    return start >= window.from && end <= window.to;
}

static inline int64_t window_overlap(struct window window, int64_t start, int64_t end)
{
    return MAX(MIN(end, window.to) - MAX(start, window.from), 0);
}

/* One boot ends at the instant that the next begins, so what only touches an edge is outside. */
static inline bool window_meets(struct window window, int64_t start, int64_t end)
{
    return window_holds(window, start, end) || (start < window.to && end > window.from);
}

/* Sums of times stop at the largest value, as nested spans of a damaged trace could pass it. */
static inline void add_time(int64_t *total, int64_t time)
{
    if (__builtin_add_overflow(*total, time, total))
        *total = INT64_MAX;
}

#endif

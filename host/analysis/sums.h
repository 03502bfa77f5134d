/* The target's totals as a range of time sees them. A period that the range cuts is shared out in
 * proportion. */
#ifndef ANALYSIS_SUMS_H
#define ANALYSIS_SUMS_H

#include "analysis/filter.h"
#include "base/search.h"
#include "trace/sources.h"

struct rows_range {
    size_t first, end;
};

static inline struct rows_range periods_in(const struct trace *trace, struct window window)
{
    return (struct rows_range){ROWS_UNTIL(&trace->periods, end, window.from - 1),
                               ROWS_UNTIL(&trace->periods, start, window.to)};
}

static inline struct rows_range sums_of(const struct trace *trace, struct rows_range periods)
{
    size_t first = ROWS_BEFORE(&trace->sums, period, periods.first);
    size_t end = ROWS_BEFORE(&trace->sums, period, periods.end);
    return (struct rows_range){first, MAX(first, end)};
}

/* Whether there is such a row, and its period has ended. */
static inline bool sum_is_settled(const struct trace *trace, size_t row)
{
    return row < trace->sums.count && trace->sums.items[row].period < trace->periods.count;
}

static inline double period_part(const struct trace_period *period, struct window window)
{
    return window_part(window, period->start, period->end);
}

static inline struct trace_sum sum_in_window(const struct trace *trace, size_t row,
                                             struct window window)
{
    struct trace_sum sum = trace->sums.items[row];
    double part = period_part(&trace->periods.items[sum.period], window);
    sum.count = (uint64_t)scaled((int64_t)sum.count, part);
    sum.cpu = scaled(sum.cpu, part);
    sum.longest = sum.count ? sum.longest : 0;
    return sum;
}

/* The thread whose row has a sum, or NO_INDEX. Totals do not say on which CPU an interrupt ran, so
 * the row of its source's first stands for them. */
static inline uint32_t sum_holder(const struct trace *trace, const struct trace_sum *sum)
{
    if (sum->site == NO_INDEX)
        return sum->thread;
    uint32_t cpu = trace_cpus_of(trace, trace->sites.items[sum->site].key.source).first;
    return cpu < trace->cpus.count ? trace->cpus.items[cpu].interrupts : NO_INDEX;
}

static inline uint32_t sum_source(const struct trace *trace, const struct trace_sum *sum)
{
    return sum->site == NO_INDEX ? trace->threads.items[sum->thread].source
                                 : trace->sites.items[sum->site].key.source;
}

/* The sources of a merged trace share its periods, and only their threads' sums tell them apart. */
static inline bool sums_switches(const struct trace *trace, struct rows_range periods,
                                 uint32_t source)
{
    for (size_t period = periods.first; period < periods.end; period++) {
        if (!trace->periods.items[period].has_switches)
            continue;
        if (!source)
            return true;
        struct rows_range sums = sums_of(trace, (struct rows_range){period, period + 1});
        for (size_t i = sums.first; i < sums.end; i++) {
            const struct trace_sum *sum = &trace->sums.items[i];
            if (sum->thread != NO_INDEX && sum_source(trace, sum) == source)
                return true;
        }
    }
    return false;
}

#endif

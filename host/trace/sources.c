#include "trace/sources.h"

struct cpu_range trace_cpus_of(const struct trace *trace, uint32_t source)
{
    const struct trace_source *all = trace->sources.items;
    return (struct cpu_range){source ? all[source - 1].first_cpu : 0,
                              source && source < trace->sources.count
                                  ? all[source].first_cpu
                                  : (uint32_t)trace->cpus.count};
}

uint32_t trace_source_of_cpu(const struct trace *trace, uint32_t cpu)
{
    return (uint32_t)ROWS_UNTIL(&trace->sources, first_cpu, cpu);
}

const struct trace_gap *trace_gap_from(const struct trace *trace, uint32_t source, size_t row)
{
    while (row < trace->gaps.count &&
           trace_source_of_cpu(trace, trace->gaps.items[row].cpu) != source)
        row++;
    return row < trace->gaps.count ? &trace->gaps.items[row] : NULL;
}

struct placements {
    const struct trace_placement *items;
    size_t count;
};

static struct placements placements_of(const struct trace *trace, uint32_t source)
{
    size_t first = ROWS_BEFORE(&trace->placements, source, source);
    size_t count = ROWS_UNTIL(&trace->placements, source, source) - first;
    return (struct placements){count ? &trace->placements.items[first] : NULL, count};
}

bool trace_find_boot(const struct trace *trace, uint32_t source, int64_t time, int64_t *start,
                     int64_t *end)
{
    if (!source) {
        size_t boot = ROWS_BEFORE(&trace->boots, end, time);
        if (boot == trace->boots.count)
            return false;
        *start = trace->boots.items[boot].start;
        *end = trace->boots.items[boot].end;
        return true;
    }
    struct placements own = placements_of(trace, source);
    size_t boot = ROWS_BEFORE(&own, end, time);
    if (boot == own.count)
        return false;
    *start = own.items[boot].start;
    *end = own.items[boot].end;
    return true;
}

bool trace_boots_between(const struct trace *trace, uint32_t source, int64_t start, int64_t end)
{
    if (!source)
        return ROWS_UNTIL(&trace->boots, start, start) != ROWS_UNTIL(&trace->boots, start, end);
    struct placements own = placements_of(trace, source);
    return ROWS_UNTIL(&own, start, start) != ROWS_UNTIL(&own, start, end);
}

int64_t trace_boot_ending_at(const struct trace *trace, uint32_t source, int64_t time)
{
    int64_t start;
    int64_t end;
    return trace_find_boot(trace, source, time, &start, &end) && end == time ? start : -1;
}

int64_t trace_boot_end(const struct trace *trace, uint32_t source, int64_t time)
{
    int64_t start;
    int64_t end;
    return trace_find_boot(trace, source, time, &start, &end) ? end : trace_end(trace);
}

int64_t trace_source_start(const struct trace *trace, uint32_t source)
{
    struct placements own = placements_of(trace, source);
    return own.count ? own.items->start : 0;
}

int64_t trace_source_end(const struct trace *trace, uint32_t source)
{
    struct placements own = placements_of(trace, source);
    return own.count ? VEC_LAST(&own)->end : trace_end(trace);
}

uint64_t trace_cpu_hz(const struct trace *trace, uint32_t source)
{
    size_t first = source ? ROWS_BEFORE(&trace->placements, source, source) : 0;
    size_t end = source ? ROWS_UNTIL(&trace->placements, source, source) : trace->boots.count;
    uint64_t hz = 0;
    for (size_t i = first; i < end; i++) {
        uint64_t stated = source ? trace->placements.items[i].cpu_hz : trace->boots.items[i].cpu_hz;
        hz = i == first || stated == hz ? stated : 0;
    }
    return hz;
}

#include "trace/sources.h"

#include "base/search.h"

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

/* The source's first boot that ends at `time` or later. False if there is none. */
static bool find_boot(const struct trace *trace, uint32_t source, int64_t time, int64_t *start,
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
    size_t first = ROWS_BEFORE(&trace->placements, source, source);
    struct {
        struct trace_placement *items;
        size_t count;
    } own = {trace->placements.items, ROWS_UNTIL(&trace->placements, source, source) - first};
    if (!own.count)
        return false;
    own.items += first;
    size_t boot = ROWS_BEFORE(&own, end, time);
    if (boot == own.count)
        return false;
    *start = own.items[boot].start;
    *end = own.items[boot].end;
    return true;
}

int64_t trace_boot_ending_at(const struct trace *trace, uint32_t source, int64_t time)
{
    int64_t start;
    int64_t end;
    return find_boot(trace, source, time, &start, &end) && end == time ? start : -1;
}

int64_t trace_boot_end(const struct trace *trace, uint32_t source, int64_t time)
{
    int64_t start;
    int64_t end;
    return find_boot(trace, source, time, &start, &end) ? end : trace_end(trace);
}

int64_t trace_source_end(const struct trace *trace, uint32_t source)
{
    size_t until = ROWS_UNTIL(&trace->placements, source, source);
    return until ? trace->placements.items[until - 1].end : trace_end(trace);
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

#include "trace/lockouts.h"

#include "trace/builder.h"

const struct lockout_properties lockout_kinds[] = {
    [LOCKOUT_INTERRUPTS] = {"interrupts", .is_lower_bound = true},
    [LOCKOUT_SCHEDULER] = {.name = "scheduler"},
};

static bool append(struct trace *trace, struct trace_lockout lockout)
{
    struct trace_lockout *added = VEC_PUSH(&trace->lockouts);
    if (added)
        *added = lockout;
    else
        trace_no_memory(trace);
    return added != NULL;
}

void trace_add_lockout(struct trace *trace, uint8_t cpu, enum lockout_kind kind, uint64_t address,
                       int64_t length)
{
    text_id name = address ? 0 : trace_intern_string(trace, "(unknown)");
    uint32_t site = trace_site(
        trace, (struct site_key){.kind = SITE_LOCKOUT, .name = name, .address = address});
    if (site == NO_INDEX)
        return;
    struct trace_place here = trace_here(trace, cpu);
    int64_t *last_end = &trace->builder->cores[cpu].lockout_ends[kind];
    int64_t start = MAX(here.time - length, MAX(*last_end, VEC_LAST(&trace->boots)->start));
    uint32_t interrupts = trace->cpus.items[cpu].interrupts;
    if (kind == LOCKOUT_INTERRUPTS && interrupts != NO_INDEX) /* none ran inside it */
        start = MAX(start, activity_of(trace, interrupts)->last_span_time);
    *last_end = here.time;
    if (here.thread != NO_INDEX && start < here.time)
        append(trace, (struct trace_lockout){start, here.time, here.thread, site, kind, cpu});
}

int64_t trace_shortest_lockout(const struct trace *trace, enum lockout_kind kind)
{
    int64_t shortest = 0;
    VEC_EACH (boot, &trace->boots)
        shortest = MAX(shortest, boot->shortest_lockouts[kind]);
    return shortest;
}

bool trace_restore_lockout(struct trace *trace, struct trace_lockout lockout)
{
    if (lockout.kind >= LOCKOUT_KIND_COUNT || lockout.cpu >= trace->cpus.count ||
        lockout.thread >= trace->threads.count || lockout.site >= trace->sites.count ||
        lockout.end < lockout.start || lockout.end > trace_end(trace) ||
        (trace->lockouts.count && lockout.end < VEC_LAST(&trace->lockouts)->end))
        return false;
    int64_t *last_end = &trace->builder->cores[lockout.cpu].lockout_ends[lockout.kind];
    if (lockout.start < *last_end)
        return false;
    *last_end = lockout.end;
    return append(trace, lockout);
}

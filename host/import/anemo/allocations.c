/* The records of allocations and frees. Each counts the frees so far, which shows any that are
 * missing, whatever kept them out of the stream. */
#include "trace/allocations.h"

#include "import/anemo/mapper.h"

enum {
    COUNT_RANGE = 1 << 24,
    MOST_OVERTAKEN = 4096 /* on several CPUs, frees may pass an allocation that has its count */
};

static void note_missed_frees(struct mapper *mapper, uint32_t count, bool is_free)
{
    struct trace *trace = mapper->trace;
    struct mapper_boot *boot = &mapper->boot;
    uint64_t lost = trace->lost_events - boot->lost_at_frees;
    uint32_t missed = (count - is_free - boot->frees) % COUNT_RANGE;
    if (!is_free && !lost && missed >= COUNT_RANGE - MOST_OVERTAKEN)
        return;
    boot->frees = count;
    boot->lost_at_frees = trace->lost_events;
    struct trace_event event = mapper_event(mapper, EVENT_MARK);
    event.values[0] = lost < COUNT_RANGE ? missed : (int64_t)lost; /* or the count came round */
    if (!event.values[0])
        return;
    event.subject = trace_allocation_site(trace, ALLOCATION_MISSES, SERIES_HEAP, 0, 0);
    trace_append(trace, &event);
}

static enum series_kind pool_kind(struct ctf_value kind)
{
    return kind.integer == ANEMO_MEMORY_SLAB     ? SERIES_SLAB
           : kind.integer == ANEMO_MEMORY_K_HEAP ? SERIES_K_HEAP
                                                 : SERIES_HEAP;
}

void mapper_add_allocation(struct mapper *mapper, const struct record *record,
                           struct trace_event *event)
{
    const union record_fields *fields = record->fields;
    event->type = EVENT_MARK;
    if (record->id == ANEMO_ID_release) {
        note_missed_frees(mapper, (uint32_t)fields->release.frees.integer, true);
        event->subject = trace_allocation_site(mapper->trace, ALLOCATION_FREES,
                                               pool_kind(fields->release.kind), 0, 0);
        event->values[0] = (int64_t)fields->release.block.integer;
        return;
    }
    note_missed_frees(mapper, (uint32_t)fields->allocation.frees.integer, false);
    event->subject = trace_allocation_site(
        mapper->trace, ALLOCATION_TAKES, pool_kind(fields->allocation.kind),
        (uint32_t)fields->allocation.pool.integer, (uint32_t)fields->allocation.caller.integer);
    event->values[0] = (int64_t)fields->allocation.block.integer;
    event->values[1] = (int64_t)fields->allocation.asked.integer;
}

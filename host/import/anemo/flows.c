/* The records of flows and deadlines. */
#include "import/anemo/mapper.h"

#define NS_PER_MICROSECOND INT64_C(1000)

void mapper_add_flow(struct mapper *mapper, const struct record *record, struct trace_event *event)
{
    const union record_fields *fields = record->fields;
    struct map *deadlines = &mapper->boot.flow_deadlines;
    if (record->id == ANEMO_ID_flow_deadline) {
        uint32_t microseconds = (uint32_t)fields->flow_deadline.microseconds.integer;
        if (!map_put(deadlines, fields->flow_deadline.mark.integer,
                     MIN(microseconds, NO_INDEX - 1)))
            trace_no_memory(mapper->trace);
        return;
    }
    event->type = EVENT_MARK;
    if (record->id == ANEMO_ID_deadline) {
        event->subject = trace_deadline_site(mapper->trace);
        event->values[0] = (int64_t)fields->deadline.microseconds.integer * NS_PER_MICROSECOND;
        return;
    }
    uint32_t key = (uint32_t)fields->flow_begin.mark.integer;
    uint32_t deadline = map_get(deadlines, key);
    event->subject = dictionary_flow(&mapper->dictionary, key, record->id - ANEMO_ID_flow_begin);
    event->values[0] = (int64_t)fields->flow_begin.id.integer;
    event->values[1] = deadline == NO_INDEX ? 0 : deadline * NS_PER_MICROSECOND;
}

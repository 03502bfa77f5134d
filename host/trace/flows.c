#include "trace/flows.h"

static uint32_t site_with_values(struct trace *trace, struct site_key key, const char *first,
                                 const char *second)
{
    uint32_t site = trace_site(trace, key);
    if (site != NO_INDEX && !trace->sites.items[site].value_names[0]) {
        trace->sites.items[site].value_names[0] = trace_intern_string(trace, first);
        trace->sites.items[site].value_names[1] = trace_intern_string(trace, second);
    }
    return site;
}

uint32_t trace_flow_site(struct trace *trace, text_id name, enum flow_point point)
{
    struct site_key key = {.kind = SITE_FLOW, .name = name, .index = point};
    return site_with_values(trace, key, "id", point == FLOW_BEGIN ? "deadline_ns" : "");
}

uint32_t trace_deadline_site(struct trace *trace)
{
    struct site_key key = {.kind = SITE_DEADLINE, .name = trace_intern_string(trace, "deadline")};
    return site_with_values(trace, key, "deadline_ns", "");
}

void trace_give_deadline(struct trace *trace, text_id name, int64_t deadline)
{
    trace->revision++;
    VEC_EACH (given, &trace->deadlines) {
        if (given->name == name) {
            given->time = deadline;
            return;
        }
    }
    if (trace->deadlines.count == TRACE_MAX_DEADLINES)
        trace_fail(trace, "it has over %d deadlines; give fewer", TRACE_MAX_DEADLINES);
    else if (VEC_PUSH(&trace->deadlines))
        *VEC_LAST(&trace->deadlines) = (struct trace_deadline){deadline, name};
    else
        trace_no_memory(trace);
}

int64_t trace_given_deadline(const struct trace *trace, const char *name)
{
    VEC_EACH (given, &trace->deadlines) {
        if (strcmp(trace_text(trace, given->name), name) == 0)
            return given->time;
    }
    return 0;
}

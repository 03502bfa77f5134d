/* Carries over the rows of trace/profile.h. The sources share sampled events of the same name. */
#include "merge/part.h"

void merge_binaries(struct part *part)
{
    struct trace_profile *profile = &part->into->profile;
    part->first_binary = (uint32_t)profile->binaries.count;
    EACH_COPY (binary, part, ROW_BINARY, &part->from->profile.binaries, &profile->binaries)
        binary->found_at = part_text(part, binary->found_at);
}

static void merge_events(struct part *part)
{
    struct trace *into = part->into;
    size_t earlier = into->profile.events.count;
    VEC_EACH (own, &part->from->profile.events) {
        struct trace_sampled_event event;
        part_copy(part, ROW_SAMPLED_EVENT, &event, own, sizeof event);
        event.samples = 0;
        uint32_t index = 0;
        while (index < earlier && (into->profile.events.items[index].name != event.name ||
                                   into->profile.events.items[index].unit != event.unit))
            index++;
        if (VEC_PUSH(&part->events))
            *VEC_LAST(&part->events) =
                index < earlier ? index : trace_add_sampled_event(into, event);
        else
            trace_no_memory(into);
    }
}

void merge_samples(struct part *part)
{
    const struct trace_profile *from = &part->from->profile;
    struct trace_profile *into = &part->into->profile;
    uint32_t first_location = (uint32_t)into->locations.count;
    uint32_t first_stack = (uint32_t)into->stacks.count;
    merge_events(part);
    EACH_COPY (fact, part, ROW_FACT, &from->facts, &into->facts)
        fact->name = part_label(part, trace_text(part->into, fact->name));
    EACH_COPY (location, part, ROW_LOCATION, &from->locations, &into->locations)
        location->site = part_site(part, location->site);
    VEC_EACH (own, &from->source_lines) {
        struct trace_source_line line;
        part_copy(part, ROW_SOURCE_LINE, &line, own, sizeof line);
        if (!trace_source_text(part->into, line.file, line.line))
            trace_add_source_line(part->into, line);
    }
    for (size_t i = 0; i < from->stacks.count && !part->into->failed; i++) {
        struct trace_stack stack = from->stacks.items[i];
        trace_stack(part->into, stack.caller == NO_INDEX ? NO_INDEX : first_stack + stack.caller,
                    first_location + stack.location);
    }
    for (size_t i = 0; i < from->samples.count && !part->into->failed; i++) {
        struct trace_sample sample = from->samples.items[i];
        sample.time = part_time(part, sample.time);
        sample.thread = part_thread(part, sample.thread);
        sample.stack += first_stack;
        sample.event = part->events.items[sample.event];
        sample.cpu = (uint8_t)(sample.cpu + part->first_cpu);
        trace_add_sample(part->into, sample);
    }
}

#include "import/zephyr/hold.h"

enum {
    MAX_HELD_EVENTS = 1 << 18,
    MAX_HELD_INFERENCES = 64,
    REVIEW_EVENTS = 4096,
    LONGEST_DELAY_NS = 2000000000,
};

static void review(struct hold *hold, struct trace *trace)
{
    bool full = hold->queue.events.count - hold->queue.released > MAX_HELD_EVENTS ||
                hold->inferences.count > MAX_HELD_INFERENCES;
    int64_t until = INT64_MAX;
    size_t kept = 0;
    VEC_EACH (inference, &hold->inferences) {
        if (full || hold->layers_on_time || inference->end < hold->latest - LONGEST_DELAY_NS)
            continue;
        until = MIN(until, inference->start);
        hold->inferences.items[kept++] = *inference;
    }
    hold->inferences.count = kept;
    reorder_release(&hold->queue, trace, until);
    hold->review_count = hold->queue.events.count + REVIEW_EVENTS;
    hold->reviewed_at = hold->latest;
}

void hold_append(struct hold *hold, struct trace *trace, const struct trace_event *event)
{
    hold->latest = MAX(hold->latest, event->time);
    hold->since_layer++;
    if (!hold->inferences.count) {
        trace_append(trace, event);
        return;
    }
    reorder_push(&hold->queue, trace, event);
    if (hold->queue.events.count >= hold->review_count ||
        hold->latest - hold->reviewed_at > LONGEST_DELAY_NS)
        review(hold, trace);
}

void hold_inference(struct hold *hold, struct trace *trace, const struct trace_event *event)
{
    if (hold->layers_on_time)
        return;
    struct held_inference *found = NULL;
    VEC_EACH (inference, &hold->inferences)
        found = inference->thread == event->thread ? inference : found;
    if (event->type == EVENT_END) {
        if (found)
            found->end = event->time;
        return;
    }
    found = found ? found : VEC_PUSH(&hold->inferences);
    if (!found) {
        trace_no_memory(trace);
        return;
    }
    *found = (struct held_inference){event->thread, event->time, INT64_MAX};
    if (hold->inferences.count == 1 || hold->inferences.count > MAX_HELD_INFERENCES)
        review(hold, trace);
}

/* A delayed operator cannot end later than an event that was sent after its beginning. */
void hold_layer(struct hold *hold, struct trace *trace, const struct trace_event *event)
{
    if (event->time < hold->latest) {
        hold->layers_on_time = false;
    } else if (event->type == EVENT_END && hold->since_layer > 1 && hold->inferences.count &&
               event->time > hold->latest) {
        hold->layers_on_time = true;
        review(hold, trace);
    }
    hold->since_layer = 0;
}

void hold_flush(struct hold *hold, struct trace *trace)
{
    hold->inferences.count = 0;
    hold->latest = 0;
    hold->layers_on_time = false;
    review(hold, trace);
}

void hold_free(struct hold *hold)
{
    reorder_free(&hold->queue);
    VEC_FREE(&hold->inferences);
}

#include "trace/reorder.h"

void reorder_push(struct reorder *queue, struct trace *trace, const struct trace_event *event)
{
    if (!VEC_RESERVE(&queue->events, queue->events.count + 1)) {
        trace_no_memory(trace);
        return;
    }
    if (queue->events.count > queue->released && event->time < VEC_LAST(&queue->events)->time)
        queue->unsorted = true;
    queue->events.items[queue->events.count++] = *event;
}

/* A merge sort: it is stable, which qsort is not, and costs little on events nearly in order. */
static void sort(struct trace_event *events, size_t count, struct trace_event *spare)
{
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t middle = width; middle < count; middle += 2 * width) {
            size_t left = middle;
            size_t right = MIN(width, count - middle);
            if (events[middle - 1].time <= events[middle].time)
                continue;
            memcpy(spare, &events[middle], right * sizeof *spare);
            while (right) {
                struct trace_event *slot = &events[left + right - 1];
                if (left > middle - width && events[left - 1].time > spare[right - 1].time)
                    *slot = events[--left];
                else
                    *slot = spare[--right];
            }
        }
    }
}

void reorder_release(struct reorder *queue, struct trace *trace, int64_t until)
{
    size_t held = queue->events.count - queue->released;
    if (queue->unsorted) {
        struct trace_event *spare = malloc((held / 2 + 1) * sizeof *spare);
        if (!spare) {
            trace_no_memory(trace);
            return;
        }
        sort(queue->events.items + queue->released, held, spare);
        free(spare);
        queue->unsorted = false;
    }
    for (; held && queue->events.items[queue->released].time <= until; held--)
        trace_append(trace, &queue->events.items[queue->released++]);
    if (queue->released > held) {
        memmove(queue->events.items, queue->events.items + queue->released,
                held * sizeof *queue->events.items);
        queue->events.count = held;
        queue->released = 0;
    }
}

void reorder_free(struct reorder *queue)
{
    VEC_FREE(&queue->events);
    *queue = (struct reorder){0};
}

/* Holds events that arrive out of time order, and appends them in order. Ties keep their order
 * of arrival. A zeroed queue is empty. */
#ifndef TRACE_REORDER_H
#define TRACE_REORDER_H

#include "trace/append.h"

struct reorder {
    VEC(struct trace_event) events;
    size_t released; /* this many at the front are already in the trace */
    bool unsorted;
};

void reorder_push(struct reorder *queue, struct trace *trace, const struct trace_event *event);

/* Appends the events up to and including time `until`. After a push out of order this sorts all
 * that is held, so release in batches. */
void reorder_release(struct reorder *queue, struct trace *trace, int64_t until);
void reorder_free(struct reorder *queue);

#endif

#include "analysis/interrupts.h"

#include "base/search.h"

enum {
    /* While an interrupt runs, only other CPUs begin spans on other threads. */
    MOST_SPANS_OF_OTHERS = 256
};

const struct trace_span *interrupt_at(const struct trace *trace, uint32_t thread, int64_t time)
{
    return interrupt_from(trace, thread, time, &(size_t){0});
}

const struct trace_span *interrupt_from(const struct trace *trace, uint32_t thread, int64_t time,
                                        size_t *hint)
{
    size_t after = ROWS_UNTIL_FROM(&trace->spans, start, time, hint);
    for (int left = MOST_SPANS_OF_OTHERS; after && trace->spans.items[after - 1].thread != thread;
         after--) {
        if (!left--)
            return NULL;
    }
    for (uint32_t at = (uint32_t)after - 1; at != NO_INDEX; at = trace->spans.items[at].parent) {
        const struct trace_span *span = &trace->spans.items[at];
        if (trace->sites.items[span->site].key.kind == SITE_INTERRUPT &&
            (span->flags & SPAN_OPEN || span->end >= time))
            return span;
    }
    return NULL;
}

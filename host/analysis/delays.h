/* What had the CPU during one span, other than the span itself. */
#ifndef ANALYSIS_DELAYS_H
#define ANALYSIS_DELAYS_H

#include "trace/trace.h"

enum delay_kind {
    DELAY_THREAD,
    DELAY_INTERRUPT,
    DELAY_OTHER, /* the rest of wall less cpu, which is mostly the recorder */
};

struct delay {
    enum delay_kind kind;
    uint32_t index; /* a thread, or an interrupt's site */
    uint64_t count;
    int64_t time;
};

struct delays {
    VEC(struct delay) rows; /* the longest first */
};

/* The span must have ended. False when memory runs out. */
bool delays_find(struct delays *delays, const struct trace *trace, const struct trace_span *span);

#endif

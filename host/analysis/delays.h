/* Where the time of a span, or of a leg of a job's or a flow's round, went. */
#ifndef ANALYSIS_DELAYS_H
#define ANALYSIS_DELAYS_H

#include "analysis/claims.h"
#include "base/out.h"

/* Only the first four are found for a span. */
enum delay_kind {
    DELAY_THREAD, /* the cpu time of another, while this one could have run */
    DELAY_INTERRUPT,
    DELAY_WAIT,  /* it was off the CPU, and no other was the cause */
    DELAY_OTHER, /* the rest, which is mostly the recorder */
    DELAY_OWN,
    DELAY_EARLIER, /* its thread was still busy with what came before */
    DELAY_HANDLER, /* a work item or a timer's callback */
    DELAY_LOCKOUT,
    DELAY_HOLDER, /* it waited for a lock, whose holder ran or waited in turn */
    DELAY_WAKER,  /* the same for any other wait that a thread ended */
    DELAY_SUMMED, /* threads ran, maybe its own too, but only their totals are known */
};

struct delay {
    enum delay_kind kind;
    unsigned detail; /* a wait's enum thread_state, or an enum lockout_kind */
    uint32_t site;   /* or NO_INDEX, as the thread may be */
    uint32_t thread;
    uint64_t count;
    int64_t time;
};

/* A zeroed one is empty. */
struct delays {
    VEC(struct delay) rows; /* the longest first */
    struct map rows_by_cause;
    bool is_estimate; /* some are shared out from totals */
};

/* A time in which one thread or interrupt had the work. */
struct leg {
    int64_t from, to;
    int64_t start; /* what the thread ran before this was other work */
    uint32_t thread;
    uint32_t site;    /* of the interrupt, or NO_INDEX */
    bool is_released; /* at `from`, even if it was woken later */
};

/* These are false when memory runs out. A span's delays replace what `delays` held. They leave out
 * its own cpu time, and only a whole span has a rest. */
bool delays_find(struct delays *delays, const struct trace *trace, uint32_t span);

/* The same for one span after another, which is quicker with a `room` that is kept. */
struct stretches;
bool delays_find_next(struct delays *delays, struct stretches *room, const struct trace *trace,
                      uint32_t span);

/* This one adds to `delays`. */
bool delays_of_leg(struct delays *delays, const struct trace *trace, const struct claims *claims,
                   struct leg leg);
void delays_free(struct delays *delays);

/* The same for two delays only if they have the same cause. */
static inline uint64_t delay_cause(const struct delay *delay)
{
    return map_pair(delay->kind << 28 | delay->detail << 24 | (delay->thread + 1), delay->site);
}

/* delay_names.c */
const char *delay_kind_name(const struct trace *trace, const struct delay *delay);
void delay_name(const struct trace *trace, const struct delay *delay, struct out *out);

#endif

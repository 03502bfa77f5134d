/* A row of items that follow each other in time, under a pyramid of summaries of 4, 16, 64, ...
 * items. A walk steps over any block that fits in a column, so its cost is that of the screen. */
#ifndef QUERY_LANE_H
#define QUERY_LANE_H

#include <math.h>

#include "query/request.h"

enum lane_kind {
    LANE_SPANS,    /* `ids` are spans */
    LANE_MARKS,    /* `ids` are marks */
    LANE_SAMPLES,  /* `ids` are samples */
    LANE_LOCKOUTS, /* `ids` are lockouts */
    LANE_WAKEUPS,  /* `ids` are states of the thread `owner` */
    LANE_STATES,   /* all those of the thread `owner` */
    LANE_RUNS,     /* all those of the CPU `owner` */
    LANE_POINTS,   /* all those of the series `owner` */
};

/* One item or several. `tag` and `id` are the longest one's; of points, `id` is the last one. */
struct piece {
    int64_t start, end;
    union {
        struct {
            int64_t longest, busy;
        };
        struct {
            double min, max; /* of the finite points; min > max if there is none */
        };
    };
    uint32_t tag, id;
};

#define PIECE_OF_NO_POINTS ((struct piece){.min = INFINITY, .max = -INFINITY})

struct lane_level {
    VEC(struct piece) blocks;
};

struct lane {
    enum lane_kind kind;
    uint32_t owner;
    VEC(uint32_t) ids;
    VEC(struct lane_level) levels;
};

struct lane_walk {
    const struct lane *lane;
    const struct trace *trace;
    size_t next, end;
    int64_t column;
    struct piece piece; /* the latest step's */
    size_t count;       /* of the items in it */
};

size_t lane_count(const struct lane *lane, const struct trace *trace);
struct piece lane_item(const struct lane *lane, const struct trace *trace, size_t index);

/* How many items start at or before `time`. */
size_t lane_until(const struct lane *lane, const struct trace *trace, int64_t time);

/* Summarises the items that have come since the last call. False when memory runs out. */
bool lane_update(struct lane *lane, const struct trace *trace);
void lane_free(struct lane *lane);

/* `later` follows `piece` in the lane. */
void piece_merge(enum lane_kind kind, struct piece *piece, const struct piece *later);

/* Walks the items that touch the screen. A step is one item, or a block narrower than a column. */
struct lane_walk lane_walk(const struct lane *lane, const struct trace *trace,
                           const struct screen *screen);
bool lane_step(struct lane_walk *walk);

/* An open span lasts, for now, to the end of the trace. */
static inline int64_t span_end_so_far(const struct trace *trace, const struct trace_span *span)
{
    return span->flags & SPAN_OPEN ? MAX(trace_end(trace), span->start) : span->end;
}

#endif

/* The call tree of any range, with the analysis's figures but without its pass over the spans. */
#ifndef QUERY_CALLS_H
#define QUERY_CALLS_H

#include "analysis/call_tree.h"
#include "query/sums.h"
#include "query/tracks.h"

struct call_times {
    uint64_t wall, cpu;
};

struct call_extra {
    uint32_t recursion; /* how many levels up its site comes again, or 0 */
    int64_t self_wall;
    uint64_t self_samples;
    /* Added up over a site's nodes, these give its totals with no recursive call counted twice. */
    struct call_times net;
};

/* A zeroed one is empty. */
struct calls {
    struct call_tree tree;         /* every path of the trace; the figures are the selection's */
    VEC(struct call_extra) extras; /* by node */

    VEC(uint32_t) nodes;           /* by span */
    VEC(struct call_times) nested; /* by span, once there is recursion: its site's calls in it */
    VEC(uint32_t) open;
    struct sums sums;
    VEC(uint64_t) totals;
};

/* Brings the index up to date, and fills in the figures. False when memory runs out. */
bool calls_select(struct calls *calls, const struct trace *trace, const struct tracks *tracks,
                  const struct filter *filter);
void calls_free(struct calls *calls);

#endif

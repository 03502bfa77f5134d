/* Statistics for each site: of its spans, of its marks, and as the target totalled it. */
#ifndef ANALYSIS_SITES_H
#define ANALYSIS_SITES_H

#include "analysis/distribution.h"

struct site_figures {
    /* Of the whole spans inside the filter. A recursive call is not added to wall and cpu twice. */
    uint64_t count;
    int64_t wall, cpu, self;
    struct distribution each_wall, each_cpu;
    uint64_t incomplete;
    uint64_t unfinished;         /* those of the incomplete that last to the end of the trace */
    int64_t hung_wall, hung_cpu; /* the most that one had taken when its boot ended */

    uint64_t marks;
    uint64_t failures;                  /* kernel calls and inferences that gave an error */
    int64_t failure_status, failure_at; /* of the first */

    /* The part of `count` that the target summed, which the distributions do not cover. */
    uint64_t summed;
    int64_t summed_longest;
    int64_t longest_run, longest_run_at; /* of a handler's marks */

    bool has_unknown_cpu; /* and so are `self` and `each_cpu` */

    struct trace_function_total on_target; /* over the filter's boots, whatever its range */

    int64_t latest_end; /* a span that starts later than this cannot be a recursive call */
};

struct site_analysis {
    VEC(struct site_figures) rows; /* by site */
    VEC(int64_t) self_by_thread;

    VEC(uint32_t) pending; /* spans that are open, or inside an open call of themselves */
    size_t next_span, next_mark, next_sum;
};

bool sites_update(struct site_analysis *sites, const struct trace *trace,
                  const struct filter *filter);
void sites_free(struct site_analysis *sites);

static inline bool site_has_spans(const struct site_figures *figures)
{
    return figures->count || figures->incomplete;
}

#endif

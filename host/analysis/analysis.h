/* Every figure of the report, for one filter. It keeps up with a trace that is still growing. */
#ifndef ANALYSIS_ANALYSIS_H
#define ANALYSIS_ANALYSIS_H

#include "analysis/allocations.h"
#include "analysis/deadlocks.h"
#include "analysis/hot_code.h"
#include "analysis/inversions.h"
#include "analysis/lockouts.h"
#include "analysis/models.h"
#include "analysis/samples.h"
#include "analysis/series.h"
#include "analysis/sites.h"
#include "analysis/tasks.h"
#include "analysis/threads.h"

/* Start from (struct analysis){.filter = ...}. */
struct analysis {
    struct filter filter;
    int64_t duration; /* of the part of the trace that the filter allows */
    struct site_analysis sites;
    struct model_analysis models;
    struct thread_analysis threads;
    struct inversion_analysis inversions;
    struct deadlock_analysis deadlocks;
    struct allocation_analysis allocations;
    struct lockout_analysis lockouts;
    struct series_analysis series;
    struct sample_analysis samples;
    struct placed_samples placed;
    struct tasks tasks;   /* see analysis_tasks() */
    struct pool warnings; /* the trace's own, then those of the figures */
    uint32_t revision;
};

/* Takes in what the trace has gained since the last call. */
bool analysis_update(struct analysis *analysis, const struct trace *trace, struct error *error);
void analysis_free(struct analysis *analysis);

/* Later rounds can change the reading of earlier ones, so these are found anew once the trace has
 * grown, and only when they are asked for. */
const struct tasks *analysis_tasks(const struct analysis *analysis, const struct trace *trace);

/* The part of its duration for which the source was recorded. */
int64_t analysis_duration_of(const struct analysis *analysis, const struct trace *trace,
                             uint32_t source);

/* With no scheduler events, a thread's cpu time is that of its spans, or else of its samples. */
static inline int64_t analysis_thread_cpu(const struct analysis *analysis,
                                          const struct trace *trace, uint32_t thread)
{
    if (!trace->has_scheduler && !trace->spans.count && thread < analysis->samples.threads.count)
        return analysis->samples.threads.items[thread].cpu;
    return trace->has_scheduler ? analysis->threads.rows.items[thread].use.own
                                : analysis->sites.self_by_thread.items[thread];
}

#endif

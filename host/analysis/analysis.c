#include "analysis/analysis.h"

#include "analysis/warnings.h"
#include "trace/sources.h"

int64_t analysis_duration_of(const struct analysis *analysis, const struct trace *trace,
                             uint32_t source)
{
    return window_overlap(filter_window(&analysis->filter, trace),
                          trace_source_start(trace, source), trace_source_end(trace, source));
}

bool analysis_update(struct analysis *analysis, const struct trace *trace, struct error *error)
{
    if (analysis->revision != trace->revision)
        analysis_free(analysis);
    analysis->revision = trace->revision;
    const struct filter *filter = &analysis->filter;
    analysis->duration = window_overlap(filter_window(filter, trace), 0, trace_end(trace));
    if (sites_update(&analysis->sites, trace, filter) &&
        models_update(&analysis->models, trace, &analysis->sites, filter) &&
        threads_update(&analysis->threads, trace, filter) &&
        inversions_update(&analysis->inversions, trace, filter) &&
        deadlocks_update(&analysis->deadlocks, trace, &analysis->inversions.locks) &&
        allocations_update(&analysis->allocations, trace, filter) &&
        lockouts_update(&analysis->lockouts, trace, filter) &&
        series_update(&analysis->series, trace, filter) &&
        samples_update(&analysis->samples, trace, filter) &&
        placed_samples_update(&analysis->placed, trace, filter) && warnings_update(analysis, trace))
        return true;
    analysis_free(analysis);
    return error_no_memory(error);
}

const struct tasks *analysis_tasks(const struct analysis *analysis, const struct trace *trace)
{
    struct tasks *tasks = (struct tasks *)&analysis->tasks; /* no figure changes by finding them */
    if (tasks->version != trace->events + 1) {
        tasks_free(tasks);
        tasks_find(tasks, trace, &analysis->filter, &analysis->inversions.locks);
        tasks->version = trace->events + 1;
    }
    return tasks;
}

void analysis_free(struct analysis *analysis)
{
    sites_free(&analysis->sites);
    models_free(&analysis->models);
    threads_free(&analysis->threads);
    inversions_free(&analysis->inversions);
    deadlocks_free(&analysis->deadlocks);
    allocations_free(&analysis->allocations);
    lockouts_free(&analysis->lockouts);
    series_free(&analysis->series);
    samples_free(&analysis->samples);
    placed_samples_free(&analysis->placed);
    tasks_free(&analysis->tasks);
    pool_free(&analysis->warnings);
    *analysis = (struct analysis){.filter = analysis->filter};
}

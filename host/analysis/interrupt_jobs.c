/* Finds the interrupts that come regularly. */
#include "analysis/sums.h"
#include "analysis/task_search.h"

/* Totals come twice a second, and their packet may wait. */
#define LONGEST_UNSTATED_NS INT64_C(1000000000)

/* One interrupt on one CPU. */
struct source {
    uint32_t thread, site;
    struct activations activations;
    int64_t seen_until; /* the next break, or period in which it is summed */
};

struct sources {
    VEC(struct source) rows;
    struct map rows_by_key;
    VEC(struct windows) summed; /* by site */
};

static struct source *source_of(struct sources *sources, const struct trace_span *span)
{
    uint32_t row = MAP_ROW(&sources->rows_by_key, map_pair(span->thread, span->site),
                           &sources->rows, span->thread, .site = span->site);
    return row == NO_INDEX ? NULL : &sources->rows.items[row];
}

static bool add_span(struct task_search *search, struct sources *sources,
                     const struct trace_span *span)
{
    struct source *source = source_of(sources, span);
    if (!source)
        return false;
    bool follows = source->activations.rows.count && span->start < source->seen_until;
    if (!follows)
        source->seen_until =
            MIN(windows_next(&search->breaks[search->trace->sites.items[span->site].key.source],
                             span->start),
                windows_next(&sources->summed.items[span->site], span->start));
    if (span->start >= source->seen_until)
        return true;
    if (follows)
        VEC_LAST(&source->activations.rows)->is_last = false;
    if (!VEC_PUSH(&source->activations.rows))
        return false;
    *VEC_LAST(&source->activations.rows) =
        (struct activation){span->start, span->start, span->end, span->cpu, .is_last = true};
    return true;
}

/* The last totals of a boot may not have arrived, but the summing went on to its end. */
static struct window summed_window(const struct trace *trace, const struct trace_sum *sum)
{
    const struct trace_period *period = &trace->periods.items[sum->period];
    int64_t end = trace_boot_end(trace, sum_source(trace, sum), period->end);
    return (struct window){period->start,
                           end - period->end < LONGEST_UNSTATED_NS ? end : period->end};
}

void find_interrupt_jobs(struct task_search *search)
{
    const struct trace *trace = search->trace;
    bool *failed = &search->tasks->failed;
    struct sources sources = {0};
    *failed |= !VEC_EXTEND(&sources.summed, trace->sites.count);
    for (size_t i = 0; sum_is_settled(trace, i) && !*failed; i++) {
        const struct trace_sum *sum = &trace->sums.items[i];
        if (sum->site != NO_INDEX && sum->count)
            windows_add(search, &sources.summed.items[sum->site], summed_window(trace, sum));
    }
    VEC_EACH (span, &trace->spans) {
        if (!*failed && !span->flags && trace->sites.items[span->site].key.kind == SITE_INTERRUPT &&
            trace->threads.items[span->thread].is_interrupts &&
            filter_has_thread(search->filter, span->thread))
            *failed = !add_span(search, &sources, span);
    }
    VEC_EACH (source, &sources.rows) {
        struct rhythm rhythm = rhythm_of(search, &source->activations);
        struct task job = {
            TASK_INTERRUPT, source->thread, source->site,
            .hidden = windows_overlap(&sources.summed.items[source->site], search->window)};
        if (rhythm.period)
            search_add_job(search, job, &source->activations, rhythm);
        VEC_FREE(&source->activations.rows);
    }
    VEC_EACH (summed, &sources.summed)
        VEC_FREE(&summed->rows);
    VEC_FREE(&sources.summed);
    VEC_FREE(&sources.rows);
    map_free(&sources.rows_by_key);
}

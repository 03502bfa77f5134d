#include "analysis/sites.h"

#include "analysis/call_tree.h"
#include "analysis/doubt.h"
#include "analysis/sums.h"
#include "base/search.h"

/* The nearest enclosing span of the same site that counts, or that still may. */
static const struct trace_span *outer_call(const struct trace *trace, const struct trace_span *span,
                                           struct window window)
{
    for (const struct trace_span *outer = span; !call_tree_is_top(trace, outer);) {
        outer = &trace->spans.items[outer->parent];
        if (outer->site == span->site && !(outer->flags & SPAN_INCOMPLETE) &&
            window_holds(window, outer->start, outer->flags ? outer->start : outer->end))
            return outer;
    }
    return NULL;
}

static bool postpone(struct site_analysis *sites, uint32_t index)
{
    if (!VEC_PUSH(&sites->pending))
        return false;
    *VEC_LAST(&sites->pending) = index;
    return true;
}

static void take_cut_span(struct site_figures *row, const struct trace *trace,
                          const struct trace_span *span, struct window window)
{
    uint32_t source = trace->threads.items[span->thread].source;
    bool ends_boot = trace_boot_ending_at(trace, source, span->end) >= 0;
    bool is_of_earlier_boot = ends_boot && window.from && span->end == window.from;
    if (span->failed || is_of_earlier_boot || !window_meets(window, span->start, span->end))
        return;
    row->incomplete++;
    row->unfinished += span->end == trace_source_end(trace, source);
    if (ends_boot) {
        int64_t doubt = doubt_at(trace, span->thread, span->end);
        row->hung_wall = MAX(row->hung_wall, span->end - span->start - doubt);
        row->hung_cpu = MAX(row->hung_cpu, span->cpu - doubt);
    }
}

static bool take_span(struct site_analysis *sites, const struct trace *trace, uint32_t index,
                      struct window window)
{
    const struct trace_span *span = &trace->spans.items[index];
    struct site_figures *row = &sites->rows.items[span->site];
    if (span->flags & SPAN_OPEN) {
        row->latest_end = INT64_MAX;
        return postpone(sites, index);
    }
    if (span->flags & SPAN_INCOMPLETE) {
        take_cut_span(row, trace, span, window);
        return true;
    }
    if (!window_holds(window, span->start, span->end))
        return true;

    const struct trace_span *outer =
        span->start < row->latest_end ? outer_call(trace, span, window) : NULL;
    if (outer && outer->flags)
        return postpone(sites, index);
    int64_t wall = span->end - span->start;
    if (!outer) {
        add_time(&row->wall, wall);
        add_time(&row->cpu, span->cpu);
    }
    row->count++;
    row->has_unknown_cpu |= trace->sites.items[span->site].has_unknown_cpu;
    row->latest_end = MAX(row->latest_end, span->end);
    add_time(&row->self, span->self);
    add_time(&sites->self_by_thread.items[span->thread], span->self);
    return distribution_add(&row->each_wall, wall, span->start) &&
           distribution_add(&row->each_cpu, span->cpu, span->start);
}

/* Lists that grow side by side would leave as much behind in the heap as they hold. */
static bool make_room(struct site_analysis *sites, const struct trace *trace,
                      const struct filter *filter)
{
    if (filter->threads || !window_holds(filter_window(filter, trace), 0, trace_end(trace)))
        return true;
    for (size_t site = 0; site < trace->sites.count; site++) {
        struct site_figures *row = &sites->rows.items[site];
        size_t count = trace->sites.items[site].spans_begun;
        if (!VEC_RESERVE(&row->each_wall.values, count) ||
            !VEC_RESERVE(&row->each_cpu.values, count))
            return false;
    }
    return true;
}

static bool take_spans(struct site_analysis *sites, const struct trace *trace,
                       const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    size_t waiting = sites->pending.count;
    sites->pending.count = 0; /* it refills no faster than it is read */
    for (size_t i = 0; i < waiting; i++) {
        if (!take_span(sites, trace, sites->pending.items[i], window))
            return false;
    }
    for (; sites->next_span < trace->spans.count; sites->next_span++) {
        const struct trace_span *span = &trace->spans.items[sites->next_span];
        if (span->start > window.to)
            break;
        if (filter_has_thread(filter, span->thread) &&
            !take_span(sites, trace, (uint32_t)sites->next_span, window))
            return false;
    }
    return true;
}

static void take_marks(struct site_analysis *sites, const struct trace *trace,
                       const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    for (; sites->next_mark < trace->marks.count; sites->next_mark++) {
        const struct trace_mark *mark = &trace->marks.items[sites->next_mark];
        if (!window_holds(window, mark->time, mark->time) ||
            !filter_has_thread(filter, mark->thread))
            continue;
        struct site_figures *row = &sites->rows.items[mark->site];
        row->marks++;
        uint32_t kind = trace->sites.items[mark->site].key.kind;
        if (site_kinds[kind].is_handler && mark->values[0] > row->longest_run) {
            row->longest_run = mark->values[0];
            row->longest_run_at = MAX(mark->time - mark->values[0], 0);
        }
        bool is_failure = kind == SITE_INFERENCE || (kind == SITE_KERNEL && mark->values[0] < 0);
        if (is_failure && !row->failures++) {
            row->failure_status = mark->values[0];
            row->failure_at = mark->time;
        }
    }
}

static void take_sums(struct site_analysis *sites, const struct trace *trace,
                      const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    for (; sum_is_settled(trace, sites->next_sum); sites->next_sum++) {
        struct trace_sum sum = sum_in_window(trace, sites->next_sum, window);
        if (sum.site == NO_INDEX || !filter_has_thread(filter, sum_holder(trace, &sum)))
            continue;
        struct site_figures *row = &sites->rows.items[sum.site];
        row->count += sum.count;
        row->summed += sum.count;
        row->summed_longest = MAX(row->summed_longest, sum.longest);
        add_time(&row->wall, sum.cpu);
        add_time(&row->cpu, sum.cpu);
        add_time(&row->self, sum.cpu);
    }
}

/* The target replaces its totals as it goes, so these are summed afresh. */
static void take_function_totals(struct site_analysis *sites, const struct trace *trace,
                                 const struct filter *filter)
{
    VEC_EACH (total, &trace->function_totals)
        sites->rows.items[total->site].on_target = (struct trace_function_total){0};
    VEC_EACH (total, &trace->function_totals) {
        if (filter->boot != NO_INDEX && filter->boot != total->boot)
            continue;
        struct trace_function_total *sum = &sites->rows.items[total->site].on_target;
        sum->calls += total->calls;
        add_time(&sum->cpu, total->cpu);
        add_time(&sum->self, total->self);
    }
}

bool sites_update(struct site_analysis *sites, const struct trace *trace,
                  const struct filter *filter)
{
    if (!VEC_EXTEND(&sites->rows, trace->sites.count) ||
        !VEC_EXTEND(&sites->self_by_thread, trace->threads.count) ||
        !make_room(sites, trace, filter) || !take_spans(sites, trace, filter))
        return false;
    take_marks(sites, trace, filter);
    take_sums(sites, trace, filter);
    take_function_totals(sites, trace, filter);
    VEC_EACH (row, &sites->rows) {
        distribution_settle(&row->each_wall);
        distribution_settle(&row->each_cpu);
    }
    return true;
}

void sites_free(struct site_analysis *sites)
{
    VEC_EACH (row, &sites->rows) {
        distribution_free(&row->each_wall);
        distribution_free(&row->each_cpu);
    }
    VEC_FREE(&sites->rows);
    VEC_FREE(&sites->self_by_thread);
    VEC_FREE(&sites->pending);
}

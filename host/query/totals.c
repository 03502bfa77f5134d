/* The report's totals for a range, from the indexes. */
#include "analysis/sums.h"
#include "base/search.h"
#include "query/answer.h"

struct site_totals {
    uint64_t count;
    struct call_times net;
    int64_t self, self_wall;
};

static uint32_t read_run(const void *cpu, size_t row, uint64_t *values)
{
    const struct trace_run *run = &((const struct trace_cpu *)cpu)->runs.items[row];
    values[0] = (uint64_t)trace_run_cpu(run);
    return run->thread;
}

/* Only the first and the last run can cross the range's edges, or still be growing. */
static bool add_runs(struct sums *sums, const struct trace_cpu *cpu, struct window window,
                     uint64_t *by_thread)
{
    size_t end = ROWS_UNTIL(&cpu->runs, start, window.to);
    size_t first = ROWS_UNTIL(&cpu->runs, start, window.from - 1);
    if (!end)
        return true;
    struct sums_table table = {1, cpu, read_run};
    if (!sums_update(sums, &table, cpu->runs.count - 1))
        return false;
    sums_add_range(sums, &table, first, end - 1, by_thread);
    const struct trace_run *last = &cpu->runs.items[end - 1];
    by_thread[last->thread] += (uint64_t)use_of_run(last, window).own;
    if (first && first < end) {
        const struct trace_run *before = &cpu->runs.items[first - 1];
        by_thread[before->thread] += (uint64_t)use_of_run(before, window).own;
    }
    return true;
}

static bool sum_threads(struct query *query, struct window window, uint64_t *by_thread)
{
    const struct trace *trace = query->trace;
    if (!trace->has_scheduler) {
        for (size_t i = 0; i < query->calls.nodes.count; i++)
            by_thread[query->calls.nodes.items[i].thread] +=
                call_tree_columns(&query->calls, i)[CALL_SELF];
        return true;
    }
    bool done = VEC_EXTEND(&query->runs, trace->cpus.count);
    for (size_t i = 0; done && i < trace->cpus.count; i++)
        done = add_runs(&query->runs.items[i], &trace->cpus.items[i], window, by_thread);
    return done;
}

static void write_threads(struct report *report, const struct filter *filter,
                          const uint64_t *by_thread)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->trace->threads.count; i++) {
        if (by_thread[i] && filter_has_thread(filter, i) &&
            !report->trace->threads.items[i].is_interrupts)
            ranking_add(report, &ranking, i, sums_value(by_thread[i]));
    }
    TABLE (table, report, "threads", .ranking = ranking) {
        COLUMN(report, "thread", NULL, AS_ID(table.index));
        COLUMN(report, "cpu_ns", NULL, AS_TIME(table.weight));
    }
}

static void sum_sites(const struct call_tree *tree, struct site_totals *by_site)
{
    for (size_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        const uint64_t *columns = call_tree_columns(tree, i);
        if (node->site == NO_INDEX)
            continue;
        struct site_totals *row = &by_site[node->site];
        row->count += columns[CALL_COUNT];
        row->net.wall += columns[CALL_NET_WALL];
        row->net.cpu += columns[CALL_NET_CPU];
        add_time(&row->self, sums_value(columns[CALL_SELF]));
        add_time(&row->self_wall, node->weight.self);
    }
}

static void add_sums(const struct trace *trace, const struct filter *filter, uint64_t *by_thread,
                     struct site_totals *by_site)
{
    struct window window = filter_window(filter, trace);
    struct rows_range rows = sums_of(trace, periods_in(trace, window));
    for (size_t i = rows.first; i < rows.end; i++) {
        struct trace_sum sum = sum_in_window(trace, i, window);
        if (sum.thread != NO_INDEX) {
            by_thread[sum.thread] += (uint64_t)sum.cpu;
        } else if (filter_has_thread(filter, sum_holder(trace, &sum))) {
            struct site_totals *row = &by_site[sum.site];
            row->count += sum.count;
            row->net.wall += (uint64_t)sum.cpu;
            row->net.cpu += (uint64_t)sum.cpu;
            add_time(&row->self, sum.cpu);
            add_time(&row->self_wall, sum.cpu);
        }
    }
}

static void write_sites(struct report *report, const struct site_totals *by_site)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        if (by_site[i].count)
            ranking_add(report, &ranking, i, sums_value(by_site[i].net.cpu));
    }
    TABLE (table, report, "spans", .ranking = ranking) {
        const struct site_totals *row = &by_site[table.index];
        COLUMN(report, "site", NULL, AS_ID(table.index));
        COLUMN(report, "count", NULL, AS_COUNT(row->count));
        COLUMN(report, "wall_ns", NULL, AS_TIME(sums_value(row->net.wall)));
        bool is_unknown = report->trace->sites.items[table.index].has_unknown_cpu;
        COLUMN(report, "cpu_ns", NULL, AS_TIME(table.weight), NULL_IF(is_unknown));
        COLUMN(report, "self_ns", NULL, AS_TIME(row->self), NULL_IF(is_unknown));
        COLUMN(report, "self_wall_ns", NULL, AS_TIME(row->self_wall));
    }
}

void answer_totals(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    struct filter filter = request_filter(request, trace);
    filter.metric = METRIC_WALL; /* the one figure that is in no column */
    struct window window = filter_window(&filter, trace);
    uint64_t *by_thread = calloc(trace->threads.count + 1, sizeof *by_thread);
    struct site_totals *by_site = calloc(trace->sites.count + 1, sizeof *by_site);
    if (by_thread && by_site && call_tree_weigh(&query->calls, trace, &filter) &&
        sum_threads(query, window, by_thread)) {
        sum_sites(&query->calls, by_site);
        add_sums(trace, &filter, by_thread, by_site);
        COLUMN(report, "duration_ns", NULL, AS_TIME(window_overlap(window, 0, trace_end(trace))));
        write_threads(report, &filter, by_thread);
        write_sites(report, by_site);
    } else {
        request_no_memory(request);
    }
    free(by_thread);
    free(by_site);
}

/* The periods in which the target sent totals, as load for the timeline and the minimap. */
#include "analysis/sums.h"
#include "query/answer.h"

static struct rows_range periods_on(const struct trace *trace, const struct screen *screen)
{
    return periods_in(trace, (struct window){screen->from, screen->to});
}

static double busy_time(const struct trace *trace, struct rows_range periods)
{
    double busy = 0;
    struct rows_range sums = sums_of(trace, periods);
    for (size_t i = periods.first; i < periods.end; i++)
        busy += (double)trace->periods.items[i].interrupts;
    for (size_t i = sums.first; i < sums.end; i++) {
        const struct trace_sum *sum = &trace->sums.items[i];
        if (sum->thread != NO_INDEX && !trace->threads.items[sum->thread].is_idle)
            busy += (double)sum->cpu;
    }
    return busy;
}

/* The interrupts of the first source have a column, and those of any other go as its threads do. */
static uint32_t own_row(const struct trace *trace, const struct trace_sum *sum)
{
    return sum_source(trace, sum) > 1 ? sum_holder(trace, sum) : sum->thread;
}

/* `by_thread` is all zeros before and after. */
static void write_periods(struct report *report, struct rows_range periods, int64_t *by_thread)
{
    const struct trace *trace = report->trace;
    struct rows_range sums = sums_of(trace, periods);
    int64_t interrupts = 0;
    for (size_t i = periods.first; i < periods.end; i++)
        add_time(&interrupts, trace->periods.items[i].interrupts);
    for (size_t i = sums.first; i < sums.end; i++) {
        const struct trace_sum *sum = &trace->sums.items[i];
        if (own_row(trace, sum) == NO_INDEX)
            continue;
        add_time(&by_thread[own_row(trace, sum)], sum->cpu);
        interrupts = sum->site == NO_INDEX ? interrupts : MAX(interrupts - sum->cpu, 0);
    }
    COLUMN(report, "start_ns", NULL, AS_INSTANT(ROW_AT(&trace->periods, periods.first)->start));
    COLUMN(report, "end_ns", NULL, AS_INSTANT(ROW_AT(&trace->periods, periods.end - 1)->end));
    COLUMN(report, "interrupts_ns", NULL, AS_TIME(interrupts));
    TABLE (table, report, "threads", .count = sums.end - sums.first) {
        uint32_t thread =
            report->is_blank ? 0 : own_row(trace, &trace->sums.items[sums.first + table.index]);
        if ((thread == NO_INDEX || !by_thread[thread]) && !report->is_blank)
            continue;
        COLUMN(report, "thread", NULL, AS_ID(thread));
        COLUMN(report, "cpu_ns", NULL, AS_TIME(by_thread[thread]));
        by_thread[thread] = 0;
    }
}

/* Periods that share a column make one row. */
void write_summed_load(struct report *report, const struct screen *screen)
{
    const struct trace *trace = report->trace;
    struct rows_range all = periods_on(trace, screen);
    int64_t *by_thread = calloc(trace->threads.count + 1, sizeof *by_thread);
    report->out->failed |= !by_thread;
    size_t first = all.first;
    TABLE (table, report, "summed", .viewer_type = "SummedLoad",
           .count = by_thread ? all.end - all.first : 0) {
        size_t end = MIN(all.first + table.index + 1, all.end);
        if (end < all.end &&
            trace->periods.items[end].end - trace->periods.items[first].start < screen->column)
            continue;
        write_periods(report, (struct rows_range){first, end}, by_thread);
        first = end;
    }
    free(by_thread);
}

void spread_summed_load(const struct trace *trace, const struct screen *screen, double *columns)
{
    struct rows_range all = periods_on(trace, screen);
    for (size_t i = all.first; i < all.end; i++) {
        const struct trace_period *period = &trace->periods.items[i];
        double busy = busy_time(trace, (struct rows_range){i, i + 1});
        screen_spread(screen, period->start, period->end,
                      busy / (double)MAX(period->end - period->start, 1), columns);
    }
}

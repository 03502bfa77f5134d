/* The functions that kept interrupts or the scheduler locked. */
#include "trace/lockouts.h"
#include "report/spans.h"

static int64_t shortest_for_interrupts(const struct trace *trace)
{
    return trace_shortest_lockout(trace, LOCKOUT_INTERRUPTS);
}

static int64_t shortest_for_scheduler(const struct trace *trace)
{
    return trace_shortest_lockout(trace, LOCKOUT_SCHEDULER);
}

const struct measure_kind interrupts_locked_measure = {"interrupts_locked", "Locked interrupts",
                                                       "mean length, at least", .unit = UNIT_NS,
                                                       .shortest = shortest_for_interrupts};
const struct measure_kind scheduler_locked_measure = {"scheduler_locked", "Locked scheduler",
                                                      "mean length", .unit = UNIT_NS,
                                                      .shortest = shortest_for_scheduler};

/* LOCKOUT_KIND_COUNT stands for every kind. */
static struct ranking rank_lockouts(struct report *report, enum lockout_kind kind)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->analysis->lockouts.rows.count; i++) {
        const struct lockout_figures *row = &report->analysis->lockouts.rows.items[i];
        if (kind == LOCKOUT_KIND_COUNT || kind == row->kind)
            ranking_add(report, &ranking, i, row->each.max);
    }
    return ranking;
}

static void write_lockout(struct report *report, const struct table *table)
{
    const struct lockout_figures *row = ROW_AT(&report->analysis->lockouts.rows, table->index);
    COLUMN(report, "function", "function", NAME_OF(trace_site_name, row->site));
    COLUMN(report, "locked", NULL, AS_TEXT(lockout_kinds[row->kind].name));
    COLUMN(report, "lower_bound", NULL, AS_FLAG(lockout_kinds[row->kind].is_lower_bound));
    COLUMN(report, "count", report->trace->periods.count ? "seen" : "count",
           AS_COUNT(row->each.values.count), .limit = "count");
    COLUMN(report, "locked_ns", "locked", AS_TIME(row->total));
    COLUMN(report, "length", "", AS_SPREAD(&row->each), .is_compared = true, .limit = "");
    COLUMN(report, "worst_thread", "worst in", NAME_OF(trace_thread_name, row->worst_thread),
           .spare = 3);
    write_site_source(report, row->site);
}

void write_lockouts(struct report *report)
{
    TABLE (table, report, NULL, interrupts_locked_measure.heading,
           "lower bounds: how long each held off the timer's interrupt",
           .measure = &interrupts_locked_measure,
           .ranking = rank_lockouts(report, LOCKOUT_INTERRUPTS))
        write_lockout(report, &table);
    TABLE (table, report, NULL, scheduler_locked_measure.heading,
           "min to max: each stretch, while its thread ran", .measure = &scheduler_locked_measure,
           .ranking = rank_lockouts(report, LOCKOUT_SCHEDULER))
        write_lockout(report, &table);
    TABLE (table, report, "lockouts", .ranking = rank_lockouts(report, LOCKOUT_KIND_COUNT))
        write_lockout(report, &table);
}

/* What threads blocked on, and where a less urgent thread was the cause. */
#include "report/table.h"

static struct ranking rank_waits(struct report *report)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        const struct wait_figures *waits = &report->analysis->threads.waits.items[i];
        if (waits->each.values.count)
            ranking_add(report, &sites, i, waits->total);
    }
    return sites;
}

/* The unbounded kind first. */
static struct ranking rank_inversions(struct report *report)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->analysis->inversions.rows.count; i++) {
        const struct inversion *row = &report->analysis->inversions.rows.items[i];
        ranking_add(report, &ranking, i,
                    row->worst - (row->key.intruder == NO_INDEX ? TRACE_MAX_TIME : 0));
    }
    return ranking;
}

void write_blocking(struct report *report)
{
    TABLE (table, report, "blocking", "Blocking", "min to max: each wait",
           .ranking = rank_waits(report)) {
        const struct wait_figures *row = &report->analysis->threads.waits.items[table.index];
        COLUMN(report, "object", "object", NAME_OF(trace_object_name, table.index));
        COLUMN(report, "call", "call", NAME_OF(trace_operation_name, table.index));
        COLUMN(report, "count", "waits", AS_COUNT(row->each.values.count));
        COLUMN(report, "blocked_ns", "blocked", AS_TIME(row->total));
        COLUMN(report, "wait", "", AS_SPREAD(&row->each));
        COLUMN(report, "worst_thread", "worst in", NAME_OF(trace_thread_name, row->worst_thread),
               .spare = 3);
    }
    TABLE (table, report, "priority_inversions", "Priority inversions",
           "waits for a lock that a less urgent thread holds", .ranking = rank_inversions(report)) {
        const struct inversion *row = ROW_AT(&report->analysis->inversions.rows, table.index);
        bool is_bounded = row->key.intruder == NO_INDEX;
        table.tone = is_bounded ? TONE_PLAIN : TONE_BAD;
        COLUMN(report, "kind", "kind", AS_TEXT(is_bounded ? "bounded" : "unbounded"), .spare = 1);
        COLUMN(report, "thread", "thread", NAME_OF(trace_thread_name, row->key.waiter));
        COLUMN(report, "object", "waits for", NAME_OF(trace_object_name, row->key.site));
        COLUMN(report, "call", NULL, NAME_OF(trace_operation_name, row->key.site));
        COLUMN(report, "holder", "held by", NAME_OF(trace_thread_name, row->key.holder));
        COLUMN(report, "delayed_by", "delayed by", NAME_OF(trace_thread_name, row->key.intruder),
               NULL_IF(is_bounded));
        COLUMN(report, "count", "count", AS_COUNT(row->count), .spare = 3);
        COLUMN(report, "blocked_ns", "blocked", AS_TIME(row->blocked), .spare = 4);
        COLUMN(report, "delayed_ns", NULL, AS_TIME(row->intruded));
        COLUMN(report, "max_ns", "max", AS_TIME(row->worst));
        COLUMN(report, "worst_at_ns", "worst at", AS_INSTANT(row->worst_at), .spare = 2);
    }
}

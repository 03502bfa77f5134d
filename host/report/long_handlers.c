/* The runs of work items and timer callbacks that the target still told of in summed stretches. */
#include "report/table.h"

void write_long_handlers(struct report *report)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        if (report->analysis->sites.rows.items[i].longest_run)
            ranking_add(report, &sites, i, report->analysis->sites.rows.items[i].longest_run);
    }
    TABLE (table, report, "long_handlers", "Long handlers in summed stretches",
           "wall time; of frequent ones only some are seen", .ranking = sites) {
        const struct site_figures *row = &report->analysis->sites.rows.items[table.index];
        enum site_kind kind = report->trace->sites.items[table.index].key.kind;
        COLUMN(report, "name", "handler", NAME_OF(trace_site_name, table.index));
        COLUMN(report, "kind", "kind", AS_TEXT(site_kinds[kind].name), .viewer_type = "SpanKind");
        COLUMN(report, "count", "seen", AS_COUNT(row->marks));
        COLUMN(report, "max_ns", "max", AS_TIME(row->longest_run));
        COLUMN(report, "worst_at_ns", "worst at", AS_INSTANT(row->longest_run_at));
    }
}

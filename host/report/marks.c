/* How often each instant event and kernel call happened. */
#include "report/table.h"

enum {
    KERNEL_CALLS_SHOWN = 10
};

const struct measure_kind mark_measure = {"mark", "Events", "count", UNIT_COUNT, .is_tally = true};

/* SITE_KIND_COUNT stands for every kind. */
static struct ranking rank_marks(struct report *report, enum site_kind kind)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        uint64_t marks = report->analysis->sites.rows.items[i].marks;
        if (marks && (kind == SITE_KIND_COUNT || kind == report->trace->sites.items[i].key.kind))
            ranking_add(report, &sites, i, (int64_t)marks);
    }
    return sites;
}

static void write_mark(struct report *report, uint32_t site)
{
    const struct site_figures *row = &report->analysis->sites.rows.items[site];
    enum site_kind kind = report->trace->sites.items[site].key.kind;
    int64_t duration = analysis_duration_of(report->analysis, report->trace,
                                            report->trace->sites.items[site].key.source);
    COLUMN(report, "name", kind == SITE_KERNEL ? "call" : "event", NAME_OF(trace_site_name, site));
    COLUMN(report, "kind", NULL, AS_TEXT(site_kinds[kind].name), .viewer_type = "SiteKind");
    COLUMN(report, "count", "count", AS_COUNT(row->marks), .is_compared = true, .limit = "count");
    COLUMN(report, NULL, NULL, AS_COUNT(row->marks), .limit = "least", .is_floor = true);
    COLUMN(report, "failed", "failed", AS_COUNT(row->failures), BLANK_IF(!row->failures));
    if (row->marks > 1 && duration)
        COLUMN(report, NULL, "one every", AS_TIME(duration / (int64_t)row->marks));
}

void write_marks(struct report *report)
{
    TABLE (table, report, NULL, "Kernel calls", .ranking = rank_marks(report, SITE_KERNEL),
           .rows_shown = KERNEL_CALLS_SHOWN)
        write_mark(report, table.index);
    TABLE (table, report, NULL, "Events", .measure = &mark_measure,
           .ranking = rank_marks(report, SITE_EVENT))
        write_mark(report, table.index);
    TABLE (table, report, "marks", .ranking = rank_marks(report, SITE_KIND_COUNT))
        write_mark(report, table.index);
}

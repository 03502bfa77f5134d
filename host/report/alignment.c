/* The cores or boards of a merged trace, and how well each is aligned, for the health section. */
#include <stdio.h>

#include "base/search.h"
#include "report/table.h"

static const struct {
    const char *key, *text;
} alignments[ALIGNMENT_COUNT] = {
    [ALIGNED_BY_NOTHING] = {"none", "NOT ALIGNED"},
    [ALIGNED_AS_REFERENCE] = {"reference", "(the reference)"},
    [ALIGNED_BY_CLOCK] = {"clock", "shared clock"},
    [ALIGNED_BY_COUNTER] = {"counter", "shared counter"},
    [ALIGNED_BY_MARKS] = {"marks", "sync marks"},
};

static void write_placement(struct report *report, const struct trace_placement *row, size_t boot)
{
    const struct trace *trace = report->trace;
    bool has_drift = row->points > 1;
    char drift[32];
    snprintf(drift, sizeof drift, "%+.2f ppm", (double)row->drift_ppb / 1000);
    COLUMN(report, "source", "source",
           AS_NAME(trace_text(trace, ROW_AT(&trace->sources, row->source - 1)->name)));
    COLUMN(report, "boot", "boot", AS_COUNT(boot),
           BLANK_IF(trace->placements.count == trace->sources.count));
    COLUMN(report, "start_ns", "start", AS_INSTANT(row->start));
    COLUMN(report, "duration_ns", "length", AS_TIME(row->end - row->start), .spare = 2);
    COLUMN(report, "device_start_ns", NULL, AS_INSTANT(row->device_start));
    COLUMN(report, "clock_hz", NULL, AS_KNOWN(row->clock_hz));
    COLUMN(report, "cpu_hz", NULL, AS_KNOWN(row->cpu_hz));
    COLUMN(report, "by", "aligned by", AS_TEXT(alignments[row->alignment].key),
           .shown = alignments[row->alignment].text,
           .viewer_type = "\"none\" | \"reference\" | \"clock\" | \"counter\" | \"marks\"");
    COLUMN(report, "points", "fitted", AS_COUNT(row->points), BLANK_IF(!row->points), .spare = 1);
    COLUMN(report, "strays", "strays", AS_COUNT(row->strays), BLANK_IF(!row->strays));
    COLUMN(report, "drift_ppm", "drift", AS_REAL((double)row->drift_ppb / 1000),
           NULL_IF(!has_drift), .shown = has_drift ? drift : NULL);
    COLUMN(report, "error_ns", "error", AS_TIME(row->error), NULL_IF(row->error < 0),
           .shown = row->error < 0 ? "unknown"
                    : row->error   ? NULL
                                   : "");
}

void write_alignment(struct report *report)
{
    const struct trace *trace = report->trace;
    TABLE (table, report, "sources", .count = trace->sources.count) {
        struct cpu_range cpus = trace_cpus_of(trace, report->is_blank ? 0 : table.index + 1);
        COLUMN(report, "name", NULL,
               AS_NAME(trace_text(trace, ROW_AT(&trace->sources, table.index)->name)));
        COLUMN(report, "first_cpu", NULL, AS_ID(cpus.first));
        COLUMN(report, "cpus", NULL, AS_COUNT(cpus.end - cpus.first));
    }
    TABLE (table, report, "alignment", "Cores and boards",
           "on one clock; shares below are of all their time", .count = trace->placements.count) {
        const struct trace_placement *row = ROW_AT(&trace->placements, table.index);
        table.tone = row->alignment == ALIGNED_BY_NOTHING ? TONE_BAD : TONE_PLAIN;
        write_placement(report, row,
                        table.index - ROWS_BEFORE(&trace->placements, source, row->source) + 1);
    }
}

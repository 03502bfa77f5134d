/* Stacks, heaps and slabs as the target sampled them, and the figures of arenas. */
#include "report/table.h"

const struct measure_kind stack_measure = {"stack", "Stacks", "peak", .unit = UNIT_BYTES};
const struct measure_kind heap_measure = {"heap", "Heaps", "peak", .unit = UNIT_BYTES};
const struct measure_kind arena_measure = {"arena", "Arenas", "bytes used", .unit = UNIT_BYTES,
                                           .has_model = true};

/* The fullest first. */
static struct ranking rank_regions(struct report *report)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->trace->series.count; i++) {
        const struct trace_series *series = &report->trace->series.items[i];
        const struct series_figures *row = &report->analysis->series.rows.items[i];
        if (series_is_region(series) && row->count)
            ranking_add(report, &ranking, i,
                        (int64_t)(1e6 * ((row->growth > 0) - series_headroom(series, row))));
    }
    return ranking;
}

/* By address, so that namesakes pair up whatever the order of their events. */
static struct ranking place_regions(struct report *report, bool are_stacks)
{
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < report->trace->series.count; i++) {
        const struct trace_series *series = &report->trace->series.items[i];
        if (series_is_region(series) && series_kinds[series->kind].is_stack == are_stacks &&
            report->analysis->series.rows.items[i].count)
            ranking_add(report, &ranking, i, (int64_t)(INT64_MAX - series->address));
    }
    return ranking;
}

static void write_headroom(struct report *report, uint64_t size, uint64_t needed)
{
    uint64_t left = size - MIN(needed, size);
    COLUMN(report, NULL, "headroom", AS_BYTES(left), NULL_IF(!size), .spare = 1, .trails = true,
           .limit = "headroom", .is_floor = true);
    COLUMN(report, NULL, NULL, AS_SHARE((double)left / (double)MAX(size, 1)), NULL_IF(!size),
           .limit = "headroom", .is_floor = true);
}

static void write_region(struct report *report, struct table *table)
{
    const struct trace_series *series = &report->trace->series.items[table->index];
    const struct series_figures *row = &report->analysis->series.rows.items[table->index];
    double headroom = series_headroom(series, row);
    const char *concern = series_is_low_stack(series, row) ? "nearly full"
                          : row->growth > 0                ? "leaking?"
                                                           : "";
    table->tone = *concern ? TONE_BAD : TONE_PLAIN;
    COLUMN(report, "name", "region", NAME_OF(trace_series_name, table->index));
    COLUMN(report, "kind", "kind", AS_TEXT(series_kinds[series->kind].name),
           .viewer_type = "SeriesKind");
    COLUMN(report, "address", NULL, AS_ID(trace_plain_address(report->trace, series->address)));
    COLUMN(report, "samples", "samples", AS_COUNT(row->count), .spare = 3);
    COLUMN(report, "size_bytes", "size", AS_BYTES(series->size), NULL_IF(!series->size),
           .trails = true);
    COLUMN(report, "last_bytes", "last", AS_BYTES(bytes_of(row->last)), .spare = 2);
    COLUMN(report, "peak_bytes", "peak", AS_BYTES(row->peak), .is_compared = true, .limit = "used");
    write_headroom(report, series->size, row->peak);
    COLUMN(report, "headroom", NULL, AS_SHARE(headroom), NULL_IF(!series->size));
    COLUMN(report, NULL, "full", AS_SHARE(1 - headroom), NULL_IF(!series->size), .trails = true);
    COLUMN(report, "growth_bytes_per_second", NULL, AS_REAL(row->growth));
    COLUMN(report, NULL, "", AS_TEXT(concern), .trails = true);
}

/* Allocation needs more of an arena than stays in use. */
static void measure_arenas(struct report *report)
{
    const struct arena_analysis *arenas = &report->analysis->models.arenas;
    TABLE (table, report, .measure = &arena_measure, .count = arenas->rows.count) {
        const struct arena_use *arena = ROW_AT(&arenas->rows, table.index);
        uint64_t used = trace_arena_used(&arena->facts);
        table.index = arena->facts.model;
        COLUMN(report, NULL, NULL, NAME_OF(trace_model_name, arena->facts.model));
        COLUMN(report, NULL, NULL, AS_BYTES(used), NULL_IF(!used), .is_compared = true,
               .limit = "used");
        write_headroom(report, arena->facts.size, arena->needed);
    }
}

void write_regions(struct report *report)
{
    TABLE (table, report, "memory_regions", "Stacks and heaps", "headroom and full: at the peak",
           .ranking = rank_regions(report))
        write_region(report, &table);
    TABLE (table, report, .measure = &stack_measure, .ranking = place_regions(report, true))
        write_region(report, &table);
    TABLE (table, report, .measure = &heap_measure, .ranking = place_regions(report, false))
        write_region(report, &table);
    measure_arenas(report);
}

/* Memory by the code that allocated it. */
#include "trace/allocations.h"

#include "report/table.h"

const struct measure_kind allocation_measure = {"allocation", "Allocations", "still held",
                                                .unit = UNIT_BYTES};

/* Leaks first, then failures, then what is held, and then what was asked for. */
static int64_t weight_of(const struct allocator *row, bool leaks)
{
    const uint64_t most = (UINT64_C(1) << 30) - 1;
    return (int64_t)((uint64_t)leaks << 61 | (uint64_t)(row->failures > 0) << 60 |
                     MIN(row->held.bytes + row->held.unknown_bytes, most) << 30 |
                     MIN(row->bytes, most));
}

static bool leaks(const struct allocation_analysis *allocations, const struct allocator *row)
{
    return row->held.blocks && allocations->rows.items[row->caller].held.leaks;
}

static struct ranking rank_allocators(struct report *report)
{
    const struct allocation_analysis *allocations = &report->analysis->allocations;
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < allocations->rows.count; i++) {
        const struct allocator *row = &allocations->rows.items[i];
        if (row->thread != NO_INDEX && allocator_is_used(row))
            ranking_add(report, &ranking, i, weight_of(row, leaks(allocations, row)));
    }
    return ranking;
}

/* By address, so that the calls in one function pair up whatever their lines have become. */
static struct ranking place_callers(struct report *report)
{
    const struct allocation_analysis *allocations = &report->analysis->allocations;
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < allocations->rows.count; i++) {
        const struct allocator *row = &allocations->rows.items[i];
        uint64_t address = report->trace->sites.items[row->site].key.address;
        if (row->thread == NO_INDEX && allocator_is_used(row))
            ranking_add(report, &ranking, i, (int64_t)(INT64_MAX - address));
    }
    return ranking;
}

static void write_caller(struct report *report, uint32_t site)
{
    const struct trace *trace = report->trace;
    const struct site_key *key = &trace->sites.items[site].key;
    const struct trace_symbol *found = trace_find_symbol(trace, key->address);
    struct trace_symbol symbol = found ? *found : (struct trace_symbol){0};
    COLUMN(report, "function", NULL, NAME_OF(trace_object_name, site));
    COLUMN(report, NULL, "caller", .type = TYPE_PROSE, .write_name = trace_caller_place,
           .natural = site);
    COLUMN(report, "file", NULL, AS_KNOWN_TEXT(trace, symbol.file));
    COLUMN(report, "line", NULL, AS_KNOWN(symbol.line));
    COLUMN(report, "address", NULL, AS_ID(trace_plain_address(trace, key->address)));
    COLUMN(report, "pool", "from", NAME_OF(trace_pool_name, site), .spare = 2);
    COLUMN(report, "kind", NULL, AS_TEXT(series_kinds[trace_pool_kind(key)].name),
           .viewer_type = "SeriesKind");
}

static void write_figures(struct report *report, const struct allocator *row, bool is_leak)
{
    const struct holding *held = &row->held;
    COLUMN(report, "count", "count", AS_COUNT(row->count), .limit = "count");
    COLUMN(report, "bytes", "bytes", AS_BYTES(row->bytes), .spare = 4);
    COLUMN(report, "failures", "failed", AS_COUNT(row->failures), BLANK_IF(!row->failures),
           .limit = "failures");
    COLUMN(report, "first_failure_at_ns", NULL, AS_INSTANT(row->first_failure_at),
           NULL_IF(!row->failures));
    COLUMN(report, "held_bytes", "held", AS_BYTES(held->bytes), .is_compared = true,
           .limit = "held");
    COLUMN(report, "held_blocks", "blocks", AS_COUNT(held->blocks), .spare = 3);
    COLUMN(report, "last_held_at_ns", NULL, AS_INSTANT(held->latest_at), NULL_IF(!held->blocks));
    COLUMN(report, "unknown_bytes", "unknown", AS_BYTES(held->unknown_bytes),
           BLANK_IF(!held->unknown_blocks));
    COLUMN(report, "unknown_blocks", NULL, AS_COUNT(held->unknown_blocks));
    COLUMN(report, "leaking", NULL, AS_FLAG(is_leak), .limit = "leaks");
    COLUMN(report, NULL, "", AS_TEXT(is_leak ? "leaking?" : ""));
}

void write_allocations(struct report *report)
{
    const struct allocation_analysis *allocations = &report->analysis->allocations;
    TABLE (table, report, "allocations", "Allocations", "held and blocks: not freed by the end",
           .viewer_type = "Allocator", .ranking = rank_allocators(report)) {
        const struct allocator *row = ROW_AT(&allocations->rows, table.index);
        bool is_leak = leaks(allocations, row);
        table.tone = is_leak || row->failures ? TONE_BAD : TONE_PLAIN;
        if (row->held.unknown_blocks)
            table.note = "held and blocks: not freed by the end; unknown: its free may be lost";
        write_caller(report, row->site);
        COLUMN(report, "thread", "thread", NAME_OF(trace_thread_name, row->thread), .spare = 1);
        write_figures(report, row, is_leak);
    }
    TABLE (table, report, .measure = &allocation_measure, .ranking = place_callers(report)) {
        const struct allocator *row = ROW_AT(&allocations->rows, table.index);
        COLUMN(report, NULL, NULL, NAME_OF(trace_object_name, row->site));
        write_figures(report, row, row->held.leaks);
    }
}

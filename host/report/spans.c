/* Interrupts, scopes, functions and the kernel's spans. */
#include "report/spans.h"

/* A scope is a stretch of time, and is judged by how long it takes. The others are pieces of code,
 * and are judged by what they run. */
static const struct span_table {
    enum site_kind kind;
    const char *heading, *title, *note;
    size_t rows;
} tables[] = {
    {SITE_INTERRUPT, "Interrupts", "interrupt", "min to max: cpu time of each", USUAL_ROWS},
    {SITE_WORK, "Work items", "handler", "min to max: cpu time of each", USUAL_ROWS},
    {SITE_TIMER, "Timer callbacks", "callback", "min to max: cpu time of each", USUAL_ROWS},
    {SITE_SCOPE, "Scopes", "scope", "min to max: wall time of each", USUAL_ROWS},
    {SITE_FUNCTION, "Functions", "function", "share: self time; min to max: cpu time of each",
     USUAL_ROWS},
    {SITE_KERNEL, "Kernel spans", "span", "min to max: cpu time of each", USUAL_ROWS / 2},
};

void write_span_figures(struct report *report, const struct site_figures *row, double share,
                        bool by_wall)
{
    bool is_unknown = row->has_unknown_cpu;
    const char *cpu_shown = !row->count ? "" : is_unknown ? "unknown" : NULL;
    COLUMN(report, "count", "count", AS_COUNT(row->count));
    COLUMN(report, "summed", "summed", AS_COUNT(row->summed), BLANK_IF(!row->summed));
    COLUMN(report, "incomplete", "cut", AS_COUNT(row->incomplete), BLANK_IF(!row->incomplete),
           .spare = 8);
    COLUMN(report, "wall_ns", "wall", AS_TIME(row->wall), BLANK_IF(!row->count));
    COLUMN(report, "cpu_ns", "cpu", AS_TIME(row->cpu), NULL_IF(is_unknown), .shown = cpu_shown);
    COLUMN(report, "self_ns", "self", AS_TIME(row->self), NULL_IF(is_unknown), .shown = cpu_shown,
           .spare = 3);
    COLUMN(report, NULL, "share", AS_SHARE(share), NULL_IF(cpu_shown || isnan(share)));
    COLUMN(report, "max_cpu_ns", NULL, AS_TIME(MAX(row->each_cpu.max, row->summed_longest)),
           NULL_IF(is_unknown || !row->count));
    COLUMN(report, "wall", NULL, AS_SPREAD(&row->each_wall), NULL_IF(!row->each_wall.values.count));
    COLUMN(report, "cpu", NULL, AS_SPREAD(&row->each_cpu),
           NULL_IF(is_unknown || !row->each_cpu.values.count));
    struct distribution each = by_wall ? row->each_wall : row->each_cpu;
    if (row->summed_longest > each.max) {
        each.max = row->summed_longest;
        each.worst_at = -1;
    }
    COLUMN(report, NULL, "", AS_SPREAD(&each), NULL_IF(is_unknown && !by_wall));
}

void write_site_source(struct report *report, uint32_t site)
{
    const struct site_key *key = &report->trace->sites.items[site].key;
    const struct trace_symbol *found =
        site_kinds[key->kind].is_code ? trace_find_symbol(report->trace, key->address) : NULL;
    struct trace_symbol symbol = found ? *found : (struct trace_symbol){0};
    COLUMN(report, "file", NULL, AS_KNOWN_TEXT(report->trace, symbol.file));
    COLUMN(report, "line", NULL, AS_KNOWN(symbol.line));
}

/* SITE_KIND_COUNT stands for every kind. */
static struct ranking rank_spans(struct report *report, enum site_kind kind)
{
    struct ranking sites = {0};
    for (uint32_t i = 0; i < report->trace->sites.count; i++) {
        const struct site_figures *row = &report->analysis->sites.rows.items[i];
        if (site_has_spans(row) &&
            (kind == SITE_KIND_COUNT || kind == report->trace->sites.items[i].key.kind))
            ranking_add(report, &sites, i, kind == SITE_FUNCTION ? row->self : row->cpu);
    }
    return sites;
}

static void write_span(struct report *report, struct table *table, const char *title)
{
    const struct site_figures *row = &report->analysis->sites.rows.items[table->index];
    enum site_kind kind = report->trace->sites.items[table->index].key.kind;
    if (row->summed)
        table->note = "min to max: cpu time of each; only max covers the summed ones";
    else if (site_kinds[kind].is_handler && report->trace->periods.count)
        table->note = "min to max: cpu time of each; without those in summed stretches";
    COLUMN(report, "name", title, NAME_OF(trace_site_name, table->index));
    COLUMN(report, "kind", NULL, AS_TEXT(site_kinds[kind].name), .viewer_type = "SpanKind");
    write_span_figures(report, row, share_of(table->weight, report_capacity(report)),
                       kind == SITE_SCOPE);
    write_site_source(report, table->index);
}

void write_spans(struct report *report)
{
    for (const struct span_table *part = tables; part < tables + COUNT_OF(tables); part++) {
        TABLE (table, report, NULL, part->heading, part->note, .rows_shown = part->rows,
               .ranking = rank_spans(report, part->kind))
            write_span(report, &table, part->title);
    }
    TABLE (table, report, "spans", .viewer_type = "Span",
           .ranking = rank_spans(report, SITE_KIND_COUNT))
        write_span(report, &table, NULL);
}

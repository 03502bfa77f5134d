/* All that is known of one span or mark. */
#include <inttypes.h>
#include <stdio.h>

#include "analysis/delays.h"
#include "query/answer.h"
#include "report/spans.h"
#include "trace/args.h"

/* Integers go as text, since they may not fit a number. */
static void write_arg(struct table *table, struct trace_arg arg)
{
    struct report *report = table->report;
    char integer[24];
    snprintf(integer, sizeof integer, "%" PRId64, arg.integer);
    COLUMN(report, "name", NULL, AS_NAME(trace_text(report->trace, arg.name)));
    if (arg.type == ARG_REAL)
        COLUMN(report, "value", NULL, AS_KNOWN_REAL(arg.real), .viewer_type = "string | number");
    else
        COLUMN(report, "value", NULL,
               AS_TEXT(arg.type == ARG_TEXT ? trace_text(report->trace, (text_id)arg.integer)
                                            : integer));
    table_end_row(table);
}

static void write_args(struct report *report, const struct trace_arg values[2], args_id first,
                       args_id second)
{
    struct table table = {report, "args", .viewer_type = "Arg"};
    if (table_next(&table))
        write_arg(&table, (struct trace_arg){.type = ARG_REAL}); /* the blank report's row */
    for (size_t i = 0; i < 2; i++) {
        if (values[i].name)
            write_arg(&table, values[i]);
    }
    for (size_t i = 0; i < trace_arg_count(report->trace, first); i++)
        write_arg(&table, trace_arg_at(report->trace, first, i));
    for (size_t i = 0; second != first && i < trace_arg_count(report->trace, second); i++)
        write_arg(&table, trace_arg_at(report->trace, second, i));
    table_end(&table);
}

static int compare_ids(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static void write_neighbours(struct report *report, const struct index_list *spans, uint32_t id)
{
    const uint32_t *first = spans->indices.items;
    const uint32_t *own = bsearch(&id, first, spans->indices.count, sizeof id, compare_ids);
    COLUMN(report, "ordinal", NULL, AS_INTEGER(own - first + 1));
    COLUMN(report, "previous", NULL, AS_INDEX(own > first ? own[-1] : NO_INDEX));
    COLUMN(report, "next", NULL, AS_INDEX(own < VEC_LAST(&spans->indices) ? own[1] : NO_INDEX));
}

static const char *reason_of(const struct trace *trace, const struct delay *delay)
{
    if (delay->kind == DELAY_OTHER)
        return trace->has_costs ? "recorder" : "unknown";
    if (delay->kind == DELAY_WAIT)
        return trace_state_name(delay->detail);
    return delay->kind == DELAY_THREAD ? "preempted" : "interrupt";
}

/* Where wall less cpu went, the longest first. */
static void write_away(struct report *report, uint32_t span)
{
    struct delays delays = {0};
    report->out->failed |= !delays_find(&delays, report->trace, span);
    COLUMN(report, "away_is_estimate", NULL, AS_FLAG(delays.is_estimate));
    TABLE (table, report, "away", .count = delays.rows.count) {
        const struct delay *delay = ROW_AT(&delays.rows, table.index);
        COLUMN(report, "reason", NULL, AS_TEXT(reason_of(report->trace, delay)));
        COLUMN(report, "thread", NULL, AS_INDEX(delay->thread));
        COLUMN(report, "site", NULL, AS_INDEX(delay->site));
        COLUMN(report, "count", NULL, AS_COUNT(delay->count));
        COLUMN(report, "time_ns", NULL, AS_TIME(delay->time));
    }
    delays_free(&delays);
}

void answer_span(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    uint32_t id = request_index(request, "id", trace->spans.count);
    if (request->failed)
        return;
    const struct trace_span *span = &trace->spans.items[id];
    bool open = span->flags & SPAN_OPEN;
    bool is_unknown = open || trace->sites.items[span->site].has_unknown_cpu;
    const char *ending = span->failed ? "failed" : span->flags ? "incomplete" : "whole";
    write_span_place(report, id);
    COLUMN(report, "name", NULL, NAME_OF(trace_site_name, span->site));
    COLUMN(report, "status", NULL, AS_TEXT(open ? "open" : ending),
           .viewer_type = "\"whole\" | \"incomplete\" | \"failed\" | \"open\"");
    COLUMN(report, "wall_ns", NULL, AS_TIME(span_end_so_far(trace, span) - span->start));
    COLUMN(report, "cpu_ns", NULL, AS_TIME(span->cpu), NULL_IF(is_unknown));
    COLUMN(report, "self_ns", NULL, AS_TIME(span->self), NULL_IF(is_unknown));
    COLUMN(report, "parent", NULL, AS_INDEX(span->parent));
    write_neighbours(report, &query->tracks.sites.items[span->site].spans, id);
    write_args(report, (struct trace_arg[2]){0}, span->begin_args, span->end_args);
    write_site_source(report, span->site);
    write_away(report, id);
}

void answer_mark(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    uint32_t id = request_index(request, "id", trace->marks.count);
    if (request->failed)
        return;
    const struct trace_mark *mark = &trace->marks.items[id];
    const text_id *names = trace->sites.items[mark->site].value_names;
    write_mark_place(report, id);
    COLUMN(report, "name", NULL, NAME_OF(trace_site_name, mark->site));
    const char *text = mark_text(query, mark);
    COLUMN(report, "text", NULL, AS_TEXT(text), NULL_IF(!text));
    const struct trace_arg values[] = {{text ? 0 : names[0], ARG_INTEGER, {mark->values[0]}},
                                       {names[1], ARG_INTEGER, {mark->values[1]}}};
    write_args(report, values, mark->args, 0);
}

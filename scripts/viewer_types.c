/* Prints viewer/src/tables.ts: the kinds, and the types of the report and of each query's answer.
 */
#include <stdio.h>

#include "query/answer.h"
#include "query/query.h"
#include "report/changes.h"
#include "trace/append.h"

enum {
    MAX_NESTING = 8,
    LINE_COLUMNS = 100
};

/* An interface that is still being written. */
struct draft {
    struct out text;
    int depth;
    size_t starts[MAX_NESTING]; /* by depth: of the member that is open */
};

static struct draft drafts[MAX_NESTING];
static struct draft *draft = drafts;
static struct pool declared;
static const struct table *finished; /* it has had its first row */

static void start_line(void)
{
    out_printf(&draft->text, "%*s", 2 * draft->depth, "");
}

static void begin_interface(const char *name)
{
    *++draft = (struct draft){.depth = 1};
    out_printf(&draft->text, "\nexport interface %s {\n", name);
}

static void end_interface(void)
{
    printf("%s}\n", out_string(&draft->text));
    out_free(&draft->text);
    draft--;
}

static const char *ending_of(const struct table *table)
{
    return table->shape == SHAPE_ROWS ? "[]" : table->shape == SHAPE_OPTIONAL ? " | null" : "";
}

static bool begin(struct table *table)
{
    if (!table->key || finished)
        return false;
    draft->starts[draft->depth] = draft->text.buffer.count;
    start_line();
    out_printf(&draft->text, "%s: ", table->key);
    const char *name = table->viewer_type;
    if (name) {
        out_printf(&draft->text, "%s%s;\n", name, ending_of(table));
        if (pool_find(&declared, name, strlen(name)) != NO_INDEX)
            return false;
        pool_intern(&declared, name, strlen(name));
        begin_interface(name);
    } else if (table->shape != SHAPE_VALUES) {
        out_text(&draft->text, "{\n");
        draft->depth++;
    }
    return true;
}

static const char *type_of(const struct column *column)
{
    if (column->viewer_type)
        return column->viewer_type;
    if (column->type == TYPE_SPREAD)
        return "Spread";
    return column->type == TYPE_FLAG ? "boolean" : column_is_text(column) ? "string" : "number";
}

static void put(struct report *report, const struct column *column)
{
    (void)report;
    if (finished)
        return;
    if (column->key && *column->key) {
        start_line();
        out_printf(&draft->text, "%s%s: %s%s;\n", column->key, column->may_be_absent ? "?" : "",
                   type_of(column), column->is_optional ? " | null" : "");
    } else if (column->key) {
        out_printf(&draft->text, column->is_optional ? "(%s | null)[];\n" : "%s[];\n",
                   type_of(column));
    }
}

/* A member that fits on one line goes on one, as the viewer's formatter would have it. */
static void join_if_short(size_t start)
{
    struct out line = {0};
    const char *text = out_string(&draft->text) + start;
    for (const char *at = text; at[1]; at++) {
        out_bytes(&line, *at == '\n' ? " " : at, 1);
        at += *at == '\n' ? strspn(at + 1, " ") : 0;
    }
    if (line.buffer.count <= LINE_COLUMNS) {
        draft->text.buffer.count = start;
        out_printf(&draft->text, "%s\n", out_string(&line));
    }
    out_free(&line);
}

static void end_row(struct table *table)
{
    finished = table;
}

static void end(struct table *table)
{
    if (finished != table) {
        fprintf(stderr, "the table '%s' writes no row in a blank report\n", table->key);
        exit(1);
    }
    finished = NULL;
    if (table->viewer_type) {
        end_interface();
    } else if (table->shape != SHAPE_VALUES) {
        draft->depth--;
        start_line();
        out_printf(&draft->text, "}%s;\n", ending_of(table));
        join_if_short(draft->starts[draft->depth]);
    }
}

static int line_width;

static void print_word(const char *separator, const char *word)
{
    if (line_width + (int)strlen(word) + 8 > LINE_COLUMNS)
        line_width = printf("\n ");
    line_width += printf(separator, word);
}

/* Prints `word` for each `i` from 0 at which `is_member` holds. */
#define PRINT_WORDS(start, separator, end, goes_on, is_member, word) \
    do {                                                             \
        line_width = printf(start);                                  \
        for (int i = 0; goes_on; i++) {                              \
            if (is_member)                                           \
                print_word(separator, word);                         \
        }                                                            \
        puts(end);                                                   \
    } while (0)
#define PRINT_UNION(name, ...) PRINT_WORDS("export type " name " =", " | \"%s\"", ";", __VA_ARGS__)
#define PRINT_LIST(name, end, ...) \
    PRINT_WORDS("export const " name " = [", " \"%s\",", end, __VA_ARGS__)

static void print_kinds(void)
{
    const struct measure_kind *const *measures = measure_kinds;
    PRINT_UNION("SpanKind", i < SITE_KIND_COUNT, site_kinds[i].has_spans, site_kinds[i].name);
    PRINT_UNION("SiteKind", i < SITE_KIND_COUNT, true, site_kinds[i].name);
    PRINT_UNION("GapCause", i < GAP_CAUSE_COUNT, true, trace_gap_cause_name(i));
    PRINT_UNION("MeasureKind", measures[i], true, measures[i]->name);
    PRINT_UNION("MeasureUnit", i < UNIT_LIMIT, true, measure_unit_name(i));
    PRINT_UNION("Verdict", i < VERDICT_COUNT, true, verdict_names[i]);
    PRINT_UNION("SectionName", report_sections[i].name, true, report_sections[i].name);
    puts("export type SeriesKind = keyof typeof SERIES_KINDS;\n");
    PRINT_LIST("THREAD_STATES", " ] as const;", i < THREAD_STATE_COUNT, true, trace_state_name(i));
    PRINT_LIST("SITE_MEASURES: MeasureKind[]", " ];", measures[i],
               measures[i]->is_span || measures[i]->is_sampled, measures[i]->name);
    puts("export const SERIES_KINDS = {");
    for (const struct series_properties *kind = series_kinds;
         kind < series_kinds + SERIES_KIND_COUNT; kind++)
        printf("  %s: { unit: \"%s\", isRegion: %s, isStack: %s },\n", kind->name,
               kind->unit ? kind->unit : "", kind->is_region ? "true" : "false",
               kind->is_stack ? "true" : "false");
    puts("};");
}

/* Each is asked of the blank trace, with a span and a mark added and itself as the baseline. */
static const struct {
    const char *type, *request;
} questions[] = {
    {"Summary", "summary"},
    {"Timeline", "timeline?width=1"},
    {"Minimap", "minimap?width=1"},
    {"SeriesAnswer", "series?width=1"},
    {"Memory", "memory?width=1"},
    {"Log", "log"},
    {"Totals", "totals"},
    {"Activity", "activity?width=1"},
    {"FunctionDetails", "function?site=0"},
    {"Disassembly", "disassembly?site=0"},
    {"HotCode", "code?site=0"},
    {"Flame", "flame?width=1&metric=cpu"},
    {"Changes", "changes"},
    {"FlameDiff", "flame_diff?width=1&weight=cpu"},
    {"Search", "search?site=0"},
    {"SpanDetails", "span?id=0"},
    {"MarkDetails", "mark?id=0"},
    {"StateDetails", "state?thread=0&time=0"},
    {"Rounds", "rounds?tasks=0&width=1"},
    {"RoundDetails", "round?task=0&time=0"},
    {"Worst", "worst?site=0"},
    {"Histogram", "histogram?site=0"},
    {"Statistics", "statistics"},
};

static void print_answers(struct report *report)
{
    static const uint8_t events[] = {EVENT_BEGIN, EVENT_POINT, EVENT_MARK, EVENT_END};
    struct trace *trace = (struct trace *)report->trace;
    for (size_t i = 0; i < COUNT_OF(events); i++)
        trace_append(trace, &(struct trace_event){(int64_t)i, .type = events[i]});
    struct query *query = query_new(trace);
    if (!query || !query_set_baseline(query, trace, ""))
        exit(1);
    query->names.form = report->form;
    query->names.is_blank = true;
    for (size_t i = 0; i < COUNT_OF(questions); i++) {
        struct out answer = {0};
        begin_interface(questions[i].type);
        if (!query_answer(query, questions[i].request, &answer)) {
            fprintf(stderr, "%s: %s\n", questions[i].request, out_string(&answer));
            exit(1);
        }
        end_interface();
        out_free(&answer);
    }
    query_free(query);
}

int main(void)
{
    static const struct form types_form = {begin, NULL, put, end_row, end};
    struct out failures = {0};
    struct report report = {.out = &failures, .form = &types_form};
    puts("// `make types` writes this file from the tables in host/. Do not edit it.\n"
         "import type { Box, Hit, Scale, WeightUnit } from \"./protocol\";\n");
    print_kinds();
    begin_interface("Spread");
    table_put_spread(&report, &(struct distribution){0});
    end_interface();
    begin_interface("Report");
    report_write_blank(&report, report_write_all);
    end_interface();
    report_write_blank(&report, print_answers);
    return failures.failed || fflush(stdout) != 0;
}

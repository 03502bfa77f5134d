#include "report/changes.h"

#include <stdio.h>

#include "base/printable.h"
#include "report/table.h"

const char *const verdict_names[VERDICT_COUNT] = {"same", "unsure", "more",
                                                  "less", "added",  "removed"};

/* The rows of one kind. */
struct group {
    const struct change *rows;
    size_t end, shown, cut;
};

static struct group group_at(const struct diff *diff, size_t first, bool all)
{
    struct group group = {.rows = &diff->rows.items[first], .end = first};
    for (; group.end < diff->rows.count; group.end++) {
        const struct change *change = &diff->rows.items[group.end];
        if (change->subject->kind != group.rows->subject->kind)
            break;
        if (all || change_is_listed(change))
            ++*(all || group.shown < USUAL_ROWS ? &group.shown : &group.cut);
    }
    return group;
}

static const char *name_of(const struct change *change, struct out *name)
{
    name->buffer.count = 0;
    measure_name(change->subject, name);
    if (change->before && strcmp(change->before->name, change->subject->name) != 0)
        out_printf(name, " (was %s)", change->before->name);
    return out_string(name);
}

static void write_summary(const struct diff *diff, struct out *out)
{
    size_t unsure = 0;
    size_t unknown = 0;
    size_t altered = 0;
    VEC_EACH (change, &diff->rows) {
        if (change->verdict == VERDICT_UNSURE)
            ++*(isnan(change->delta) ? &unknown : &unsure);
        altered += change->differences.count > 0;
    }
    out_printf(out, "%s in %s",
               diff->changed ? units_counted(diff->changed, "change").text : "No change",
               units_counted(diff->rows.count, "figure").text);
    if (unsure)
        out_printf(out, "; %s unsure, with too few instances to tell", units_count(unsure).text);
    if (unknown)
        out_printf(out, "; %s unknown on one side", units_count(unknown).text);
    if (altered)
        out_printf(out, "; %s altered", units_counted(altered, "layer").text);
    out_text(out, ".\n");
}

static void write_change(struct report *report, const struct change *change)
{
    enum measure_unit unit = measure_unit_of(change->subject);
    double before = change->before ? change->before->value : 0;
    double after = change->after ? change->after->value : 0;
    bool has_both = change->before && change->after;
    struct quantity noise;
    double by = before > 0 ? change->delta / before : NAN;
    snprintf(noise.text, sizeof noise.text, "±%.30s", measure_amount(unit, change->noise).text);
    COLUMN(report, NULL, "name", AS_NAME(name_of(change, &report->name)));
    COLUMN(report, NULL, "old", AS_NUMERAL(measure_amount(unit, before).text),
           NULL_IF(!change->before));
    COLUMN(report, NULL, "new", AS_NUMERAL(measure_amount(unit, after).text),
           NULL_IF(!change->after));
    COLUMN(report, NULL, "change", AS_NUMERAL(measure_change(unit, change->delta).text));
    COLUMN(report, NULL, "by", AS_NUMERAL(measure_change(UNIT_SHARE, by).text),
           NULL_IF(!has_both || isnan(by)));
    COLUMN(report, NULL, "noise", AS_NUMERAL(noise.text),
           NULL_IF(!has_both || !(change->noise > 0) || change->verdict == VERDICT_UNSURE),
           .spare = 1);
    COLUMN(report, NULL, "verdict", AS_TEXT(verdict_names[change->verdict]));
}

/* Nothing is markup inside a code span, but for what would end the span or the cell. */
static void write_code_span(struct out *out, const char *text)
{
    struct out printable = {0};
    out_printable(&printable, text);
    out_char(out, '`');
    for (const char *at = out_string(&printable); *at; at++)
        out_printf(out, *at == '`' || *at == '|' ? "\\x%02x" : "%c", *at);
    out_char(out, '`');
    out->failed |= printable.failed;
    out_free(&printable);
}

/* Under the table, as they are too long for a column. */
static void write_alterations(struct report *report, const struct diff *diff, struct group group)
{
    struct out text = {0};
    for (size_t i = 0, listed = 0; i < group.shown; i++) {
        if (!group.rows[i].differences.count)
            continue;
        void (*write)(struct out *, const char *) = report->style ? out_printable : write_code_span;
        if (!listed++)
            out_text(report->out,
                     report->style ? "\nAltered layers\n" : "\n**Altered layers**\n\n");
        out_text(report->out, report->style ? "  " : "- ");
        write(report->out, name_of(&group.rows[i], &text));
        out_text(report->out, ": ");
        text.buffer.count = 0;
        differences_write(&diff->differences, group.rows[i].differences, &text);
        write(report->out, out_string(&text));
        out_char(report->out, '\n');
    }
    report->out->failed |= text.failed;
    out_free(&text);
}

static void write_groups(struct report *report, const struct diff *diff, bool all)
{
    static const enum tone tones[] = {TONE_FAINT, TONE_PLAIN,  TONE_BAD,
                                      TONE_GOOD,  TONE_STRONG, TONE_STRONG};
    struct out meaning = {0};
    write_summary(diff, report->out);
    for (size_t first = 0; first < diff->rows.count;) {
        struct group group = group_at(diff, first, all);
        const struct measure_kind *kind = group.rows->subject->kind;
        meaning.buffer.count = 0;
        measure_write_meaning(kind, &group.rows->subject->basis, &meaning);
        TABLE (table, report, NULL, kind->heading, out_string(&meaning), .measure = kind,
               .count = group.shown, .rows_shown = ALL_ROWS, .rows_cut = group.cut) {
            table.tone = tones[group.rows[table.index].verdict];
            write_change(report, &group.rows[table.index]);
        }
        write_alterations(report, diff, group);
        first = group.end;
    }
    report->out->failed |= meaning.failed;
    out_free(&meaning);
    report_end(report);
}

void changes_write_text(const struct diff *diff, const struct report_style *style, struct out *out)
{
    write_groups(&(struct report){.out = out, .form = &text_form, .style = style}, diff,
                 style->all);
}

static bool begin_markdown(struct table *table)
{
    struct out *out = table->report->out;
    if (!table->count)
        return false;
    out_printf(out, "\n**%s** (", table->heading);
    (table->measure->is_cost ? write_code_span : out_text)(out,
                                                           table->note); /* it may name an event */
    out_text(out, ")\n\n| name | old | new | change | by | noise | verdict |\n"
                  "|---|--:|--:|--:|--:|--:|---|\n");
    return true;
}

static void put_markdown(struct report *report, const struct column *column)
{
    const char *text = column->is_null ? "" : column->text;
    out_text(report->out, "| ");
    (column->type == TYPE_NAME ? write_code_span : out_text)(report->out, text);
    out_char(report->out, ' ');
}

static void end_markdown_row(struct table *table)
{
    out_text(table->report->out, "|\n");
    if (table->rows_cut && table->position == table->count)
        out_printf(table->report->out, "\n… and %s more.\n", units_count(table->rows_cut).text);
}

void changes_write_markdown(const struct diff *diff, bool all, const struct pool *warnings,
                            struct out *out)
{
    static const struct form markdown = {begin_markdown, NULL, put_markdown, end_markdown_row,
                                         NULL};
    out_text(out, "### Anemo\n\n");
    write_groups(&(struct report){.out = out, .form = &markdown}, diff, all);
    VEC_EACH (warning, &warnings->entries) {
        out_text(out, "\n> Warning: ");
        write_code_span(out, warning->bytes);
        out_char(out, '\n');
    }
}

static void write_side(struct report *report, const char *key, const struct measure *side)
{
    const struct measure *measure = side ? side : &(struct measure){0};
    TABLE (table, report, key, .shape = SHAPE_OPTIONAL, .viewer_type = "ChangeSide",
           .count = side != NULL) {
        COLUMN(report, "name", NULL, AS_NAME(measure->name), ABSENT_IF(!measure->name));
        COLUMN(report, "value", NULL, AS_KNOWN_REAL(measure->value));
        COLUMN(report, "count", NULL, AS_KNOWN(measure->count));
    }
}

void write_change_figures(struct report *report, const struct change *change)
{
    write_side(report, "old", change->before);
    write_side(report, "new", change->after);
    COLUMN(report, "verdict", NULL, AS_TEXT(verdict_names[change->verdict]),
           .viewer_type = "Verdict");
    COLUMN(report, "change", NULL, AS_KNOWN_REAL(change->delta));
    COLUMN(report, "noise", NULL, AS_KNOWN_REAL(change->noise));
}

static void write_value(struct report *report, const char *key, const struct differences *all,
                        struct layer_value value)
{
    COLUMN(report, key, NULL, AS_RAW("string | number | null"));
    if (report->json && value.text)
        json_string(report->json, key, pool_bytes(&all->texts, value.text));
    else if (report->json)
        json_real(report->json, key, value.number);
}

static void write_differences(struct report *report, const struct differences *all,
                              struct slice rows)
{
    TABLE (table, report, "differences", .count = rows.count) {
        const struct difference *row = ROW_AT(&all->rows, rows.first + table.index);
        COLUMN(report, "what", NULL, AS_TEXT(row->what ? pool_bytes(&all->texts, row->what) : ""));
        write_value(report, "old", all, row->before);
        write_value(report, "new", all, row->after);
    }
}

static void write_rows(struct report *report, const struct diff *diff, bool same, bool with_sources)
{
    TABLE (table, report, same ? "unchanged" : "changes", .viewer_type = "ChangeRow",
           .count = diff->rows.count) {
        const struct change *change = &diff->rows.items[table.index];
        const struct measure *subject = change->subject;
        if (change_is_listed(change) == same && !report->is_blank)
            continue;
        COLUMN(report, "kind", NULL, AS_TEXT(subject->kind->name), .viewer_type = "MeasureKind");
        COLUMN(report, "name", NULL, AS_NAME(subject->name));
        COLUMN(report, "model", NULL, AS_NAME(subject->model), NULL_IF(!*subject->model));
        COLUMN(report, "unit", NULL, AS_TEXT(measure_unit_name(measure_unit_of(subject))),
               .viewer_type = "MeasureUnit");
        COLUMN(report, "per", NULL, AS_TEXT(period_name(subject->basis.period)),
               NULL_IF(!subject->kind->is_cost || !subject->basis.period));
        write_change_figures(report, change);
        write_differences(report, &diff->differences, change->differences);
        report->name.buffer.count = 0;
        differences_write(&diff->differences, change->differences, &report->name);
        COLUMN(report, "alterations", NULL, AS_TEXT(out_string(&report->name)),
               ABSENT_IF(!change->differences.count));
        COLUMN(report, "source", NULL, AS_ID(subject->source),
               ABSENT_IF(!with_sources || !change->after));
    }
}

void changes_write_members(const struct diff *diff, const struct pool *warnings, bool with_sources,
                           struct report *report)
{
    write_rows(report, diff, false, with_sources);
    write_rows(report, diff, true, with_sources);
    write_warnings(report, warnings);
}

void changes_write_json(const struct diff *diff, const struct pool *warnings, struct out *out)
{
    struct json json = {.out = out};
    struct report report = report_as_json(NULL, NULL, &json);
    json_begin_object(&json, NULL);
    changes_write_members(diff, warnings, false, &report);
    report_end(&report);
    json_end_object(&json);
    out_char(out, '\n');
}

#include "report/hot_code.h"

#include "base/file_name.h"
#include "report/costs.h"

/* The text has the heaviest few. */
enum {
    OWNERS_SHOWN = 8,
    FUNCTIONS_OF_MODEL = 6,
    FUNCTIONS_OF_OWNER = 3,
    SMALLEST_PART = 10, /* of its owner, for any function but the first */
    SMALLEST_PART_OF_MODEL = 100,
};

static double part_of(struct tally part, struct tally whole)
{
    return share_of(part.weight, (double)whole.weight);
}

static size_t count_run(const struct hot_code *code)
{
    size_t count = 0;
    while (count < code->functions.count && code->functions.items[count].own.samples)
        count++;
    return count;
}

static void write_lines(struct report *report, const struct hot_code *code,
                        const struct hot_function *function)
{
    TABLE (table, report, "lines", .viewer_type = "HotLine", .count = function->line_count) {
        const struct hot_line *line = ROW_AT(&code->lines, function->first_line + table.index);
        const char *source = trace_source_text(report->trace, line->file, line->line);
        write_source_place(report, line->file, line->line, false);
        COLUMN(report, "samples", NULL, AS_COUNT(line->tally.samples));
        COLUMN(report, "share", NULL, AS_SHARE(part_of(line->tally, code->all)));
        COLUMN(report, "source", NULL, AS_PROSE(source), NULL_IF(!source));
    }
}

void write_hot_code(struct report *report, const struct hot_code *code)
{
    COLUMN(report, "samples", NULL, AS_COUNT(code->all.samples));
    TABLE (table, report, "functions", .viewer_type = "HotFunction", .count = count_run(code)) {
        const struct hot_function *function = ROW_AT(&code->functions, table.index);
        COLUMN(report, "site", NULL, AS_ID(function->site));
        COLUMN(report, "name", NULL, NAME_OF(trace_site_name, function->site));
        COLUMN(report, "samples", NULL, AS_COUNT(function->own.samples));
        COLUMN(report, "share", NULL, AS_SHARE(part_of(function->own, code->all)));
        COLUMN(report, "total_samples", NULL, AS_COUNT(function->total.samples));
        COLUMN(report, "total_share", NULL, AS_SHARE(part_of(function->total, code->all)));
        write_lines(report, code, function);
    }
}

static void write_function_row(struct report *report, const struct hot_code *code, size_t index)
{
    const struct hot_function *function = &code->functions.items[index];
    const struct hot_line *line =
        function->line_count ? &code->lines.items[function->first_line] : &(struct hot_line){0};
    COLUMN(report, NULL, "share", AS_SHARE(part_of(function->own, code->all)), .trails = true);
    COLUMN(report, NULL, "function", NAME_OF(trace_site_name, function->site), .trails = true);
    report->name.buffer.count = 0;
    if (line->file)
        out_printf(&report->name, "%s:%u", file_name_of(trace_text(report->trace, line->file)),
                   (unsigned)line->line);
    COLUMN(report, NULL, "hottest line", AS_PROSE(out_string(&report->name)), .trails = true);
}

/* They follow the columns that name their owner, which only the first row has. */
static void write_function_rows(struct table *table, const struct hot_code *code)
{
    struct report *report = table->report;
    COLUMN(report, NULL, "samples", AS_COUNT(code->all.samples), .spare = 1);
    size_t count = count_run(code);
    for (size_t i = 0; i < count; i++) {
        double share = part_of(code->functions.items[i].own, code->all);
        if (i && !report->style->all && (i == FUNCTIONS_OF_OWNER || share * SMALLEST_PART < 1))
            break;
        write_function_row(report, code, i);
        table_end_row(table);
    }
}

static bool has_run(const struct hot_code *code, uint32_t site)
{
    VEC_EACH (function, &code->functions) {
        if (function->site == site)
            return function->own.samples > 0;
    }
    return false;
}

static void name_layers(const struct model_profile *profile, uint32_t site, struct out *out)
{
    uint32_t layers[LAYERS_LISTED];
    size_t count = 0;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        if (has_run(&profile->layers.items[i].code, site) && count++ < LAYERS_LISTED)
            layers[count - 1] = i;
    }
    profile_list_layers(profile, layers, count, out);
}

/* With no ELF there are only addresses, which the profile's own table lists. */
static bool has_names(const struct report *report)
{
    return report->trace->profile.binaries.count || !report->trace->profile.unchecked.count;
}

void write_model_functions(struct report *report, const struct model_profile *profile,
                           const char *heading)
{
    const struct hot_code *code = &profile->code;
    size_t count = has_names(report) ? count_run(code) : 0;
    size_t heavy = 1;
    while (heavy < MIN(count, FUNCTIONS_OF_MODEL) &&
           part_of(code->functions.items[heavy].own, code->all) * SMALLEST_PART_OF_MODEL >= 1)
        heavy++;
    struct out note = {0};
    out_printf(&note, "share: of an inference, from its layers' times and %s",
               units_counted(code->all.samples, "sample").text);
    TABLE (table, report, NULL, heading, out_string(&note), .count = count, .rows_shown = heavy) {
        write_function_row(report, code, table.index);
        report->name.buffer.count = 0;
        name_layers(profile, code->functions.items[table.index].site, &report->name);
        COLUMN(report, NULL, "in layers", AS_TEXT(out_string(&report->name)), .spare = 1,
               .trails = true);
    }
    report->out->failed |= note.failed;
    out_free(&note);
}

void write_layer_functions(struct report *report, const struct model_profile *profile,
                           const char *heading)
{
    struct ranking layers = {0};
    for (uint32_t i = 0; has_names(report) && i < profile->layers.count; i++) {
        if (profile->layers.items[i].code.all.samples)
            ranking_add(report, &layers, i, profile->layers.items[i].code.all.weight);
    }
    TABLE (table, report, NULL, heading, "share: of the layer's samples", .ranking = layers,
           .rows_shown = OWNERS_SHOWN, .keeps_order = true) {
        const struct profile_layer *layer = &profile->layers.items[table.index];
        report->name.buffer.count = 0;
        profile_layer_number(profile, table.index, &report->name);
        COLUMN(report, NULL, "#", AS_NUMERAL(out_string(&report->name)));
        COLUMN(report, NULL, "operator", AS_NAME(layer->type), .spare = 2);
        write_function_rows(&table, &layer->code);
    }
}

static const struct owner_kind {
    const char *key, *title, *index_key, *heading, *note;
    name_writer *write_name;
    bool (*find)(struct hot_code *, const struct placed_samples *, const struct trace *, uint32_t);
    enum site_kind sites; /* SITE_KIND_COUNT for threads */
    size_t fewest;        /* for the text: the code of a lone thread is the whole profile's */
} owner_kinds[] = {
    {"scopes", "scope", "site", "Code in scopes",
     "share: of the scope's samples, with the spans inside it", trace_site_name, hot_code_of_site,
     SITE_SCOPE, 1},
    {"interrupts", "interrupt", "site", "Code in interrupts", "share: of the interrupt's samples",
     trace_site_name, hot_code_of_site, SITE_INTERRUPT, 1},
    {"threads", "thread", "thread", "Code in threads", "share: of the thread's samples",
     trace_thread_name, hot_code_of_thread, SITE_KIND_COUNT, 2},
};

static struct ranking rank_owners(struct report *report, const struct owner_kind *kind)
{
    const struct trace *trace = report->trace;
    bool is_thread = kind->sites == SITE_KIND_COUNT;
    struct ranking owners = {0};
    for (uint32_t i = 0; i < (is_thread ? trace->threads.count : trace->sites.count); i++) {
        if (!is_thread && trace->sites.items[i].key.kind != kind->sites)
            continue;
        struct tally all =
            (is_thread ? placed_in_thread : placed_in_site)(&report->analysis->placed, i);
        if (all.samples)
            ranking_add(report, &owners, i, all.weight);
    }
    if (report->style && (owners.rows.count < kind->fewest || !has_names(report)))
        owners.rows.count = 0;
    return owners;
}

static void write_owners(struct report *report, const struct owner_kind *kind)
{
    TABLE (table, report, kind->key, kind->heading, kind->note,
           .ranking = rank_owners(report, kind), .rows_shown = OWNERS_SHOWN) {
        struct hot_code code;
        report->out->failed |=
            !kind->find(&code, &report->analysis->placed, report->trace, table.index);
        COLUMN(report, kind->index_key, NULL, AS_ID(table.index));
        COLUMN(report, "name", kind->title, NAME_OF(kind->write_name, table.index));
        if (report->style)
            write_function_rows(&table, &code);
        else
            write_hot_code(report, &code);
        hot_code_free(&code);
    }
}

void write_code(struct report *report)
{
    TABLE (table, report, "code", .shape = SHAPE_OPTIONAL,
           .count = report->analysis->placed.counted > 0) {
        for (size_t i = 0; i < COUNT_OF(owner_kinds); i++)
            write_owners(report, &owner_kinds[i]);
    }
}

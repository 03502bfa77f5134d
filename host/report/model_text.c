#include "base/printable.h"
#include "model/live.h"
#include "report/hot_code.h"
#include "report/models.h"
#include <inttypes.h>

enum {
    LAYERS_SHOWN = 64,
    FEW_ROWS = 6,
    PROSE_COLUMNS = 100
};

struct page {
    struct report *report;
    struct model_profile *profile;
    bool is_timed;
    struct out text; /* of the next cell or line */
    struct out heading;
};

static const char *take_text(struct page *page)
{
    const char *text = out_string(&page->text);
    page->text.buffer.count = 0;
    return text;
}

/* It lasts until the next call. */
static const char *heading_for(struct page *page, const char *table)
{
    page->heading.buffer.count = 0;
    out_text(&page->heading, table);
    if (page->is_timed && (page->report->trace->models.count > 1 || page->profile->facts->name)) {
        out_text(&page->heading, " of ");
        out_printable(&page->heading, profile_name(page->report, page->profile));
    }
    return out_string(&page->heading);
}

/* Takes the text, and breaks it at spaces. */
static void write_paragraph(struct page *page, int indent, enum tone tone)
{
    struct report *report = page->report;
    unsigned columns = report->style->columns ? report->style->columns : PROSE_COLUMNS;
    size_t room = MAX(MIN(columns, PROSE_COLUMNS), 40) - (size_t)indent;
    struct out safe = {0};
    out_printable(&safe, take_text(page));
    for (const char *rest = out_string(&safe); *rest; rest += strspn(rest, " ")) {
        size_t size = strnlen(rest, room + 1);
        if (size > room) {
            const char *space = memrchr(rest, ' ', size);
            size = space ? (size_t)(space - rest) : strcspn(rest, " ");
        }
        out_bytes(&page->text, rest, size);
        out_printf(report->out, "%*s", indent, "");
        write_toned(report, tone, take_text(page));
        out_char(report->out, '\n');
        rest += size;
    }
    out_free(&safe);
}

static void write_arena(struct page *page, const struct arena_use *arena)
{
    const struct trace_arena *facts = &arena->facts;
    bool is_guess = arena->users > 1 && !facts->address;
    const struct {
        const char *label;
        uint64_t bytes;
    } parts[] = {{"in all", facts->size},
                 {"persistent", facts->persistent},
                 {"scratch", facts->scratch},
                 {"at the least", facts->minimum ? arena->needed : 0}};
    struct out *text = &page->text;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        if (parts[i].bytes)
            out_printf(text, "%s %s B %s",
                       text->buffer.count ? "," : "Arena:", units_count(parts[i].bytes).text,
                       parts[i].label);
    }
    if (facts->address)
        out_printf(text, "%s at 0x%08" PRIx64, text->buffer.count ? "," : "Arena:",
                   trace_plain_address(page->profile->trace, facts->address));
    write_paragraph(page, 2, TONE_PLAIN);
    if (arena->users == 1)
        return;
    out_text(text, is_guess ? "Taken to be shared with " : "Shared with ");
    profile_name_sharers(page->profile, arena, text);
    out_text(text, is_guess ? ": the sizes are equal, and there is no address" : "");
    write_paragraph(page, 4, TONE_PLAIN);
}

static void write_arenas(struct page *page)
{
    size_t count = page->profile->traced->arenas.count;
    size_t shown = page->report->style->all ? count : MIN(count, FEW_ROWS);
    for (size_t i = 0; i < shown; i++)
        write_arena(page, profile_arena(page->profile, page->profile->traced->arenas.items[i]));
    if (shown < count)
        out_printf(&page->text, "… %zu more (see --all)", count - shown);
    write_paragraph(page, 2, TONE_FAINT);
    describe_persistent_part(page->profile, &page->text);
    write_paragraph(page, 4, TONE_PLAIN);
}

static void write_failures(struct page *page)
{
    const struct model_figures *traced = page->profile->traced;
    model_describe_failed_allocation(traced, &page->text);
    write_paragraph(page, 2, TONE_BAD);
    model_describe_failed_inferences(traced, &page->report->analysis->sites, &page->text);
    write_paragraph(page, 2, TONE_BAD);
}

static void write_totals(struct page *page, const struct model *model)
{
    struct out *text = &page->text;
    out_printf(text, "%s, ", units_counted(page->profile->layers.count, "layer").text);
    if (model->known_macs || !model->unknown_ops)
        out_printf(text, "%s MACs%s", units_count((uint64_t)model->known_macs).text,
                   model->unknown_ops ? " and " : "");
    if (model->unknown_ops)
        out_printf(text, "unknown MACs in %s", units_counted(model->unknown_ops, "layer").text);
    if (model->tensors.count && model->parameters >= 0)
        out_printf(text, ", %s", units_counted((uint64_t)model->parameters, "parameter").text);
    out_printf(text, ", %s of weights", units_bytes((uint64_t)model->weight_bytes).text);
    if (model->variable_bytes)
        out_printf(text, ", %s of state", units_bytes((uint64_t)model->variable_bytes).text);
    if (model->workspace)
        out_printf(text, ", %s of %s", units_bytes((uint64_t)model->workspace).text,
                   model->format == MODEL_EXECUTORCH ? "planned memory" : "workspace");
    write_paragraph(page, 2, TONE_PLAIN);
}

static void write_npu_summary(struct page *page)
{
    describe_npu(page->profile, &page->text);
    write_paragraph(page, 2, TONE_PLAIN);
    describe_cpu_part(page->profile, &page->text);
    write_paragraph(page, 2, TONE_PLAIN);
    describe_npu_problems(page->profile, &page->text);
    write_paragraph(page, 2, TONE_BAD);
}

static void write_npu_tables(struct page *page)
{
    struct report *report = page->report;
    const struct model_profile *profile = page->profile;
    write_npu_table(report, profile, NPU_TABLE_KINDS, heading_for(page, "NPU work"));
    write_npu_table(report, profile, NPU_TABLE_SOURCES, heading_for(page, "Source layers"));
    write_npu_table(report, profile, NPU_TABLE_OPERATIONS, heading_for(page, "NPU operations"));
}

static void write_summary(struct page *page)
{
    struct report *report = page->report;
    const struct model_profile *profile = page->profile;
    const struct latency *latency = &profile->latency;
    const char *name = profile_name(report, profile);
    out_text(report->out, page->is_timed ? "\n" : "");
    out_text(&page->text, "Model");
    if (profile->facts->name || report->trace->models.count > 1)
        out_printf(&page->text, " %s", name);
    write_paragraph(page, 0, TONE_STRONG);
    if (profile->model)
        write_totals(page, profile->model);
    write_npu_summary(page);
    write_arenas(page);
    write_failures(page);
    if (profile->inferences->count > 1)
        out_printf(&page->text, "Latency: median %s, p90 %s, p95 %s, p99 %s",
                   units_time(latency->p50).text, units_time(latency->p90).text,
                   units_time(latency->p95).text, units_time(latency->p99).text);
    write_paragraph(page, 2, TONE_PLAIN);
    if (!profile->model)
        out_text(&page->text, "Give --elf or --model for its shapes, MACs and memory.");
    else if (page->is_timed)
        out_printf(&page->text, "From %s", model_text(profile->model, profile->model->source));
    write_paragraph(page, 2, TONE_FAINT);
}

static const char *layer_number(struct page *page, uint32_t layer)
{
    if (layer != NO_INDEX)
        profile_layer_number(page->profile, layer, &page->text);
    return take_text(page);
}

static const char *form_of(struct page *page, const struct model_tensor *tensor)
{
    model_write_form(page->profile->model, tensor, &page->text);
    return take_text(page);
}

/* A long table keeps its heaviest layers. */
static void write_layers(struct page *page, bool shows_work, const char *heading, const char *note)
{
    struct report *report = page->report;
    const struct model_profile *profile = page->profile;
    struct ranking layers = {0};
    for (uint32_t i = 0; i < profile->layers.count; i++)
        ranking_add(report, &layers, i, profile->layers.items[i].own);
    TABLE (table, report, NULL, heading_for(page, heading), note, .ranking = layers,
           .rows_shown = page->is_timed ? LAYERS_SHOWN : ALL_ROWS, .keeps_order = true) {
        const struct profile_layer *layer = &profile->layers.items[table.index];
        if (shows_work && !layer->op)
            continue;
        COLUMN(report, NULL, "#", AS_NUMERAL(layer_number(page, table.index)));
        COLUMN(report, NULL, "operator", AS_NAME(layer->type));
        if (!shows_work) {
            write_span_figures(report, layer->figures, layer->share, false);
            continue;
        }
        const struct model_tensor *input = profile_layer_data(profile, layer);
        const struct model_tensor *output = model_operand(profile->model, layer->op->outputs, 0);
        COLUMN(report, NULL, "input", AS_TEXT(form_of(page, input)), .spare = 4);
        COLUMN(report, NULL, "output", AS_TEXT(form_of(page, output)), .spare = 1);
        write_layer_work(report, profile, layer);
        bool has_cycles = !isnan(profile->cycles_per_ns);
        double rate = layer->ns_per_mac * (has_cycles ? profile->cycles_per_ns : 1);
        out_printf(&page->text, "%.2f", rate);
        COLUMN(report, NULL, has_cycles ? "cycles/MAC" : "ns/MAC", AS_NUMERAL(take_text(page)),
               NULL_IF(isnan(rate)), .trails = true);
    }
}

static void write_peak(struct page *page, const struct model *model)
{
    struct report *report = page->report;
    uint32_t layer = profile_layer_of(page->profile, model->peak_op);
    if (layer == NO_INDEX)
        return;
    struct ranking live = {0};
    for (uint32_t i = 0; i < model->tensors.count; i++) {
        if (live_at_peak(model, &model->tensors.items[i]))
            ranking_add(report, &live, i, model->tensors.items[i].bytes);
    }
    struct out note = {0};
    out_printf(&note, "%s of activations, at layer %s",
               units_bytes((uint64_t)model->ops.items[model->peak_op].live_bytes).text,
               layer_number(page, layer));
    TABLE (table, report, NULL, heading_for(page, "Peak"), out_string(&note), .ranking = live,
           .rows_shown = FEW_ROWS) {
        const struct model_tensor *tensor = &model->tensors.items[table.index];
        const char *name = model_text(model, tensor->name);
        uint32_t first = profile_layer_of(page->profile, tensor->first_op);
        uint32_t last = profile_layer_of(page->profile, tensor->last_op);
        /* A converter joins the names of all that it fused, the result's first. */
        int size = (int)(report->style->all ? strlen(name) : strcspn(name, ";"));
        out_printf(&page->text, "%u %.*s", (unsigned)tensor->index, size, name);
        COLUMN(report, NULL, "tensor", AS_NAME(take_text(page)));
        COLUMN(report, NULL, "shape", AS_TEXT(form_of(page, tensor)), .spare = 1);
        COLUMN(report, NULL, "size", AS_AMOUNT(TYPE_BYTES, tensor->bytes));
        COLUMN(report, NULL, "from", AS_NUMERAL(layer_number(page, first)));
        COLUMN(report, NULL, "to", AS_NUMERAL(layer_number(page, last)));
    }
    out_free(&note);
}

static void write_worst(struct page *page)
{
    struct report *report = page->report;
    const struct model_profile *profile = page->profile;
    const struct trace_span *span = &profile->trace->spans.items[profile->worst];
    int64_t wall = span->end - span->start;
    bool is_unknown = profile->inferences->has_unknown_cpu;
    out_printf(&page->text, "%s, at %s", units_time(wall).text, units_instant(span->start).text);
    if (profile->delays.is_estimate)
        out_text(&page->text, "; what was summed is shared out by its rates");
    TABLE (table, report, NULL, heading_for(page, "Worst inference"), take_text(page),
           .count = profile->delays.rows.count, .rows_shown = FEW_ROWS) {
        if (table.index == 0) {
            COLUMN(report, NULL, "spent in", AS_NAME("itself"));
            COLUMN(report, NULL, "time", AS_TIME(span->cpu), UNKNOWN_IF(is_unknown),
                   .trails = true);
            COLUMN(report, NULL, "share", AS_SHARE(share_of(span->cpu, (double)wall)),
                   NULL_IF(is_unknown), .trails = true);
            table_end_row(&table);
        }
        int64_t time = profile->delays.rows.items[table.index].time;
        write_delay(report, profile, table.index);
        COLUMN(report, NULL, "share", AS_SHARE(share_of(time, (double)wall)), .trails = true);
    }
}

static void write_findings(struct page *page)
{
    out_char(page->report->out, '\n');
    out_text(&page->text, "Findings");
    write_paragraph(page, 0, TONE_STRONG);
    VEC_EACH (finding, &page->profile->findings) {
        out_text(&page->text, finding->title);
        write_paragraph(page, 2, TONE_BAD);
        out_text(&page->text, out_string(&finding->evidence));
        write_paragraph(page, 4, TONE_PLAIN);
        out_text(&page->text, finding->advice);
        write_paragraph(page, 4, TONE_FAINT);
    }
}

void write_profile_text(struct report *report, struct model_profile *profile, bool is_timed)
{
    struct page page = {.report = report, .profile = profile, .is_timed = is_timed};
    write_summary(&page);
    if (is_timed)
        write_layers(&page, false, "Layers",
                     profile->npu.layers
                         ? "share: with the NPU's layers by wall time; min to max: cpu time of each"
                         : "share: of an inference's layers; min to max: cpu time of each");
    write_model_functions(report, profile, heading_for(&page, "Code"));
    write_layer_functions(report, profile, heading_for(&page, "Code in the layers"));
    if (profile->model)
        write_layers(&page, true, is_timed ? "Work and memory" : "Layers",
                     "live: activations that exist while the layer runs");
    if (profile->operators.count < profile->layers.count)
        write_operators(report, profile, is_timed, heading_for(&page, "Operators"));
    write_npu_tables(&page);
    write_kernel_totals(report, profile, heading_for(&page, "Kernels"));
    if (profile->model)
        write_peak(&page, profile->model);
    if (profile->delays.rows.count)
        write_worst(&page);
    if (profile->findings.count)
        write_findings(&page);
    report->out->failed |= page.text.failed || page.heading.failed;
    out_free(&page.heading);
    out_free(&page.text);
}

/* docs/models.md describes the keys. */
#include "model/json_parts.h"
#include "model/live.h"
#include "report/hot_code.h"
#include "report/models.h"

enum {
    MOST_SHARERS = 32
};

static void write_operands(struct report *report, const char *key, const struct model *model,
                           struct slice operands)
{
    TABLE (table, report, key, .shape = SHAPE_VALUES, .count = operands.count) {
        uint32_t tensor = *ROW_AT(&model->operands, operands.first + table.index);
        COLUMN(report, "", NULL, AS_INDEX(tensor));
    }
}

void write_layer_work(struct report *report, const struct model_profile *profile,
                      const struct profile_layer *layer)
{
    struct model_op op = layer->op ? *layer->op : (struct model_op){.macs = MODEL_UNKNOWN};
    if (!report->style && !profile_has_tensors(profile, layer))
        op.parameters = op.weight_bytes = op.live_bytes = MODEL_UNKNOWN;
    COLUMN(report, "macs", "MACs", AS_AMOUNT(TYPE_COUNT, op.macs), .trails = true);
    COLUMN(report, "parameters", "parameters", AS_AMOUNT(TYPE_COUNT, op.parameters), .spare = 3);
    COLUMN(report, "weight_bytes", "weights", AS_AMOUNT(TYPE_BYTES, op.weight_bytes));
    COLUMN(report, "live_bytes", "live", AS_AMOUNT(TYPE_BYTES, op.live_bytes));
    COLUMN(report, "workspace_bytes", "workspace", AS_BYTES(op.workspace), NULL_IF(!op.workspace),
           .spare = 2);
}

static void write_layers(struct report *report, const struct model_profile *profile, bool is_timed)
{
    TABLE (table, report, "layers", .viewer_type = "Layer", .count = profile->layers.count) {
        const struct profile_layer *layer = ROW_AT(&profile->layers, table.index);
        const struct model_op *op = layer->op ? layer->op : &(struct model_op){0};
        const struct site_figures *figures = ROW_AT(&report->analysis->sites.rows, layer->site);
        COLUMN(report, "subgraph", NULL, AS_ID(layer->subgraph));
        COLUMN(report, "index", NULL, AS_ID(layer->index));
        COLUMN(report, "op", NULL, AS_NAME(layer->name));
        COLUMN(report, "type", NULL, AS_NAME(layer->type));
        write_layer_work(report, profile, layer);
        write_operands(report, "inputs", profile->model, op->inputs);
        write_operands(report, "outputs", profile->model, op->outputs);
        COLUMN(report, "options", NULL, AS_RAW("Record<string, string | number>"));
        if (report->json)
            model_write_options(report->json, "options", profile->model, op);
        if (!is_timed)
            continue;
        write_layer_kernel(report, &layer->kernel);
        COLUMN(report, "site", NULL, AS_INDEX(layer->site));
        write_span_figures(report, figures, layer->share, false);
        COLUMN(report, "own_ns", NULL, AS_TIME(layer->own), NULL_IF(figures->has_unknown_cpu));
        COLUMN(report, "share", NULL, AS_KNOWN_REAL(layer->share));
        COLUMN(report, "ns_per_mac", NULL, AS_KNOWN_REAL(layer->ns_per_mac));
        COLUMN(report, "cycles_per_mac", NULL,
               AS_KNOWN_REAL(layer->ns_per_mac * profile->cycles_per_ns));
        write_hot_code(report, &layer->code);
    }
}

static void write_tensor(struct report *report, const struct model_profile *profile,
                         const struct model_tensor *tensor)
{
    const struct model *model = profile->model;
    COLUMN(report, "subgraph", NULL, AS_ID(tensor->subgraph));
    COLUMN(report, "index", NULL, AS_ID(tensor->index));
    COLUMN(report, "name", NULL, AS_NAME(model_text(model, tensor->name)));
    COLUMN(report, "type", NULL, AS_TEXT(model_text(model, tensor->type)));
    COLUMN(report, "shape", NULL, AS_RAW("number[]"));
    if (report->json)
        model_write_shape(report->json, tensor);
    COLUMN(report, "bytes", NULL, AS_AMOUNT(TYPE_BYTES, tensor->bytes));
    COLUMN(report, "offset", NULL, AS_ID(tensor->offset), NULL_IF(!tensor->is_planned));
    COLUMN(report, "role", NULL, AS_TEXT(model_role_name(tensor->role)));
    COLUMN(report, "is_input", NULL, AS_FLAG(tensor->is_input));
    COLUMN(report, "is_output", NULL, AS_FLAG(tensor->is_output));
    TABLE (table, report, "quantization", .shape = SHAPE_OPTIONAL,
           .count = tensor->scales.count > 0) {
        COLUMN(report, "scales", NULL, AS_RAW("number[]"));
        COLUMN(report, "zero_points", NULL, AS_RAW("number[]"));
        if (report->json)
            model_write_scales(report->json, model, tensor);
        COLUMN(report, "dimension", NULL, AS_INTEGER(tensor->scaled_dimension));
    }
    COLUMN(report, "first_layer", NULL, AS_INDEX(profile_layer_of(profile, tensor->first_op)));
    COLUMN(report, "last_layer", NULL, AS_INDEX(profile_layer_of(profile, tensor->last_op)));
}

struct edge {
    uint32_t from, to, tensor;
};

static void write_edges(struct report *report, const struct model_profile *profile)
{
    VEC(struct edge) edges = {0};
    for (uint32_t to = 0; profile->model && to < profile->layers.count; to++) {
        const struct model_op *op = profile->layers.items[to].op;
        for (uint32_t i = 0; op && i < op->inputs.count; i++) {
            const struct model_tensor *tensor = model_operand(profile->model, op->inputs, i);
            uint32_t from = tensor ? profile_layer_of(profile, tensor->producer) : NO_INDEX;
            if (from != NO_INDEX && VEC_PUSH(&edges))
                *VEC_LAST(&edges) =
                    (struct edge){from, to, (uint32_t)(tensor - profile->model->tensors.items)};
            else
                report->out->failed |= from != NO_INDEX;
        }
    }
    TABLE (table, report, "edges", .count = edges.count) {
        const struct edge *edge = ROW_AT(&edges, table.index);
        COLUMN(report, "from", NULL, AS_ID(edge->from));
        COLUMN(report, "to", NULL, AS_ID(edge->to));
        COLUMN(report, "tensor", NULL, AS_ID(edge->tensor));
    }
    VEC_FREE(&edges);
}

static void write_peak(struct report *report, const struct model_profile *profile,
                       const struct model *model)
{
    uint32_t layer = profile_layer_of(profile, model->peak_op);
    TABLE (peak, report, "peak", .shape = SHAPE_OPTIONAL, .viewer_type = "Peak",
           .count = layer != NO_INDEX) {
        COLUMN(report, "bytes", NULL, AS_INTEGER(ROW_AT(&model->ops, model->peak_op)->live_bytes));
        COLUMN(report, "layer", NULL, AS_ID(layer));
        TABLE (table, report, "tensors", .shape = SHAPE_VALUES, .count = model->tensors.count) {
            if (report->is_blank || live_at_peak(model, &model->tensors.items[table.index]))
                COLUMN(report, "", NULL, AS_ID(table.index));
        }
    }
}

static void write_description(struct report *report, const struct model_profile *profile)
{
    static const char *const formats[] = {"tflite", "tvm-graph", "tvm-metadata", "pte"};
    static const struct model none = {
        .known_macs = MODEL_UNKNOWN, .weight_bytes = MODEL_UNKNOWN, .peak_op = NO_INDEX};
    const struct model *model = profile->model ? profile->model : &none;
    uint32_t fingerprint = model->fingerprint ? model->fingerprint : profile->facts->fingerprint;
    int64_t macs = model->unknown_ops ? MODEL_UNKNOWN : model->known_macs;
    bool has_tensors = model->tensors.count > 0;
    COLUMN(report, "source", NULL, AS_NAME(model_text(model, model->source)),
           NULL_IF(!profile->model));
    COLUMN(report, "format", NULL, AS_TEXT(formats[model->format]), NULL_IF(!profile->model));
    COLUMN(report, "fingerprint", NULL, AS_KNOWN(fingerprint));
    COLUMN(report, "macs", NULL, AS_AMOUNT(TYPE_COUNT, macs));
    COLUMN(report, "known_macs", NULL, AS_AMOUNT(TYPE_COUNT, model->known_macs));
    COLUMN(report, "parameters", NULL,
           AS_AMOUNT(TYPE_COUNT, has_tensors ? model->parameters : MODEL_UNKNOWN));
    COLUMN(report, "weight_bytes", NULL, AS_AMOUNT(TYPE_BYTES, model->weight_bytes));
    COLUMN(report, "variable_bytes", NULL,
           AS_AMOUNT(TYPE_BYTES, has_tensors ? model->variable_bytes : MODEL_UNKNOWN));
    COLUMN(report, "workspace_bytes", NULL, AS_KNOWN(model->workspace));
    TABLE (table, report, "tensors", .viewer_type = "Tensor", .count = model->tensors.count)
        write_tensor(report, profile, ROW_AT(&model->tensors, table.index));
    write_edges(report, profile);
    write_peak(report, profile, model);
}

void write_operators(struct report *report, const struct model_profile *profile, bool is_timed,
                     const char *heading)
{
    TABLE (table, report, "operators", heading, is_timed ? NULL : "share: of the known MACs",
           .viewer_type = "Operator", .count = profile->operators.count, .rows_shown = ALL_ROWS) {
        const struct operator_total *row = ROW_AT(&profile->operators, table.index);
        int64_t macs = report->style && !profile->model ? 0 : row->macs;
        COLUMN(report, "type", "operator", AS_NAME(row->type));
        COLUMN(report, "layers", "layers", AS_COUNT(row->layers));
        COLUMN(report, "macs", "MACs", AS_AMOUNT(TYPE_COUNT, macs), .trails = true);
        COLUMN(report, "weight_bytes", "weights", AS_BYTES(row->weight_bytes),
               NULL_IF(row->weight_bytes < 0), BLANK_IF(!row->weight_bytes), .spare = 1);
        if (!is_timed) {
            COLUMN(report, NULL, "share",
                   AS_SHARE(share_of(macs, (double)profile->model->known_macs)), NULL_IF(macs <= 0),
                   .trails = true);
            continue;
        }
        COLUMN(report, "count", NULL, AS_COUNT(row->count));
        COLUMN(report, "self_ns", NULL, AS_TIME(row->self), NULL_IF(row->has_unknown_cpu));
        COLUMN(report, "own_ns", "time", AS_TIME(row->own), NULL_IF(row->has_unknown_cpu),
               .shown = !row->count            ? ""
                        : row->has_unknown_cpu ? "unknown"
                                               : NULL,
               .trails = true);
        COLUMN(report, "share", "share", AS_SHARE(row->share), NULL_IF(isnan(row->share)),
               BLANK_IF(!row->count), .trails = true);
    }
}

static void write_findings(struct report *report, struct model_profile *profile)
{
    TABLE (table, report, "findings", .count = profile->findings.count) {
        struct finding *finding = ROW_AT(&profile->findings, table.index);
        COLUMN(report, "kind", NULL, AS_TEXT(finding->kind));
        COLUMN(report, "title", NULL, AS_TEXT(finding->title));
        COLUMN(report, "evidence", NULL,
               AS_TEXT(finding->evidence.buffer.count ? out_string(&finding->evidence) : ""));
        COLUMN(report, "advice", NULL, AS_TEXT(finding->advice));
        TABLE (layers, report, "layers", .shape = SHAPE_VALUES, .count = finding->layers.count)
            COLUMN(report, "", NULL, AS_ID(*ROW_AT(&finding->layers, layers.index)));
    }
}

static void write_latency(struct report *report, const struct model_profile *profile)
{
    const struct latency *latency = &profile->latency;
    COLUMN(report, "min_ns", NULL, AS_TIME(profile->inferences->each_wall.min));
    COLUMN(report, "p50_ns", NULL, AS_TIME(latency->p50));
    COLUMN(report, "p90_ns", NULL, AS_TIME(latency->p90));
    COLUMN(report, "p95_ns", NULL, AS_TIME(latency->p95));
    COLUMN(report, "p99_ns", NULL, AS_TIME(latency->p99));
    COLUMN(report, "max_ns", NULL, AS_TIME(profile->inferences->each_wall.max));
    TABLE (table, report, "histogram", .shape = SHAPE_VALUES, .count = LATENCY_BINS)
        COLUMN(report, "", NULL, AS_COUNT(latency->histogram[table.index]));
}

void write_delay(struct report *report, const struct model_profile *profile, uint32_t index)
{
    const struct delay *delay = ROW_AT(&profile->delays.rows, index);
    COLUMN(report, "kind", NULL, AS_TEXT(delay_kind_name(report->trace, delay)));
    report->name.buffer.count = 0;
    delay_name(profile->trace, delay, &report->name);
    COLUMN(report, "name", "spent in", AS_NAME(out_string(&report->name)));
    COLUMN(report, NULL, "kind", AS_TEXT(delay_kind_name(report->trace, delay)),
           BLANK_IF(delay->kind == DELAY_OTHER), .spare = 1);
    COLUMN(report, "count", "count", AS_COUNT(delay->count), NULL_IF(!delay->count));
    COLUMN(report, "ns", "time", AS_TIME(delay->time), .trails = true);
}

static void write_worst(struct report *report, const struct model_profile *profile)
{
    const struct trace_span *span = ROW_AT(&report->trace->spans, profile->worst);
    COLUMN(report, "span", NULL, AS_ID(profile->worst));
    COLUMN(report, "start_ns", NULL, AS_INSTANT(span->start));
    COLUMN(report, "wall_ns", NULL, AS_TIME(span->end - span->start));
    COLUMN(report, "cpu_ns", NULL, AS_TIME(span->cpu),
           NULL_IF(profile->inferences->has_unknown_cpu));
    COLUMN(report, "estimated", NULL, AS_FLAG(profile->delays.is_estimate));
    COLUMN(report, "thread", NULL, NAME_OF(trace_thread_name, span->thread));
    TABLE (table, report, "delays", .count = profile->delays.rows.count)
        write_delay(report, profile, table.index);
}

static void write_arena(struct report *report, const struct model_profile *profile,
                        const struct arena_use *arena)
{
    const struct trace_arena *facts = &arena->facts;
    COLUMN(report, "size_bytes", NULL, AS_KNOWN(facts->size));
    COLUMN(report, "persistent_bytes", NULL, AS_KNOWN(facts->persistent));
    COLUMN(report, "scratch_bytes", NULL, AS_KNOWN(facts->scratch));
    COLUMN(report, "minimum_bytes", NULL, AS_KNOWN(facts->minimum));
    COLUMN(report, "needed_bytes", NULL, AS_KNOWN(arena->needed));
    COLUMN(report, "address", NULL, AS_KNOWN(trace_plain_address(report->trace, facts->address)));
    COLUMN(report, "status", NULL, AS_INTEGER(facts->status),
           NULL_IF(!facts->address && !facts->status));
    TABLE (table, report, "shared_with", .shape = SHAPE_VALUES,
           .count = MIN(arena->users, MOST_SHARERS)) {
        const struct arena_use *other =
            ROW_AT(&profile->analysis->models.arenas.rows, arena->first_user + table.index);
        if (other != arena)
            COLUMN(report, "", NULL, NAME_OF(trace_model_name, other->facts.model));
    }
}

static int64_t room_in(const struct arena_use *arena)
{
    if (arena->facts.status)
        return INT64_MIN;
    return arena->facts.size ? (int64_t)arena->facts.size - (int64_t)arena->needed : INT64_MAX;
}

static void write_arenas(struct report *report, const struct model_profile *profile)
{
    static const struct arena_use none;
    const struct arena_use *tightest = &none;
    const struct model_figures *traced = profile->traced;
    VEC_EACH (row, &traced->arenas) {
        const struct arena_use *arena = profile_arena(profile, *row);
        tightest = room_in(arena) <= room_in(tightest) ? arena : tightest;
    }
    TABLE (table, report, "arenas", .viewer_type = "ArenaUse", .count = traced->arenas.count)
        write_arena(
            report, profile,
            ROW_AT(&profile->analysis->models.arenas.rows, *ROW_AT(&traced->arenas, table.index)));
    TABLE (table, report, "arena", .shape = SHAPE_OBJECT, .viewer_type = "ArenaUse")
        write_arena(report, profile, tightest);
}

static void write_traced(struct report *report, const struct model_profile *profile)
{
    const struct site_figures *inferences = profile->inferences;
    enum model_kernels library = profile->model ? profile->model->build.library : KERNELS_UNKNOWN;
    bool has_worst = profile->worst != NO_INDEX;
    COLUMN(report, "model", NULL, AS_INTEGER(profile->facts - report->trace->models.items));
    COLUMN(report, "site", NULL, AS_INDEX(profile->site));
    COLUMN(report, "runtime", NULL, AS_KNOWN_TEXT(report->trace, profile->facts->runtime));
    COLUMN(report, "inferences", NULL, AS_COUNT(inferences->count));
    COLUMN(report, "failed", NULL, AS_COUNT(inferences->failures));
    TABLE (table, report, "first_failure", .shape = SHAPE_OPTIONAL,
           .count = inferences->failures > 0) {
        COLUMN(report, "status", NULL, AS_INTEGER(inferences->failure_status));
        COLUMN(report, "at_ns", NULL, AS_INSTANT(inferences->failure_at));
    }
    write_span_figures(report, inferences, NAN, true);
    COLUMN(report, "cmsis_nn", NULL, AS_FLAG(library == KERNELS_CMSIS_NN),
           NULL_IF(library == KERNELS_UNKNOWN));
    TABLE (table, report, "latency", .shape = SHAPE_OPTIONAL, .count = has_worst)
        write_latency(report, profile);
    TABLE (table, report, "worst", .shape = SHAPE_OPTIONAL, .count = has_worst)
        write_worst(report, profile);
    write_arenas(report, profile);
    write_layout(report, profile);
}

void write_profile_members(struct report *report, struct model_profile *profile, bool is_timed)
{
    COLUMN(report, "name", NULL, AS_NAME(profile_name(report, profile)));
    if (is_timed) {
        write_traced(report, profile);
        write_hot_code(report, &profile->code);
    }
    write_description(report, profile);
    write_layers(report, profile, is_timed);
    write_operators(report, profile, is_timed, NULL);
    write_npu_members(report, profile);
    write_findings(report, profile);
}

/* The measures of a model's file, which has no times. */
#include <math.h>

#include "analysis/measuring.h"
#include "model/npu.h"

/* In the order of their tables. */
enum group {
    SIZE,
    MEMORY,
    NPU_COUNTS,
    NPU_BYTES,
    LAYERS,
    NPU_SOURCES
};

#define COUNTS .unit = UNIT_COUNT, .limit = "max", .is_constant = true
#define BYTES .unit = UNIT_BYTES, .limit = "used", .is_constant = true

const struct measure_kind model_measure = {"model", "Model", "counts", COUNTS};
const struct measure_kind model_memory_measure = {"model_memory", "Memory", "bytes", BYTES};
const struct measure_kind npu_measure = {"npu", "NPU", "counts", COUNTS};
const struct measure_kind npu_memory_measure = {"npu_memory", "NPU's memory", "bytes", BYTES};
static const struct measure_kind npu_source_measure = {"npu_source", "NPU by source layer",
                                                       "weight traffic", BYTES};
static const struct measure_kind layer_work_measure = {
    "layer", "Layers", "MACs", .unit = UNIT_COUNT, .is_layer = true, .has_model = true};

const struct measure_kind *const model_measure_kinds[] = {
    [SIZE] = &model_measure,
    [MEMORY] = &model_memory_measure,
    [NPU_COUNTS] = &npu_measure,
    [NPU_BYTES] = &npu_memory_measure,
    [LAYERS] = &layer_work_measure,
    [NPU_SOURCES] = &npu_source_measure,
    NULL,
};

static void add_total(struct measures *measures, enum group group, const char *name, int64_t value)
{
    out_text(&measures->name, name);
    measures_add(measures,
                 (struct measure){model_measure_kinds[group], group, .value = (double)value});
}

static void add_npu_totals(struct measures *measures, const struct model *model,
                           const struct npu_totals *totals)
{
    add_total(measures, NPU_COUNTS, "operations", totals->all.operations);
    add_total(measures, NPU_COUNTS, "MACs", totals->all.macs);
    add_total(measures, NPU_BYTES, "weight traffic", totals->all.weight_traffic);
    add_total(measures, NPU_BYTES, "copied by DMA", totals->all.dma_bytes);
    add_total(measures, NPU_BYTES, "read from the constants", totals->all.constant_traffic);
    add_total(measures, NPU_BYTES, "fast memory", totals->fast_bytes);
    for (size_t i = 0; i < totals->sources.count; i++) {
        const struct npu_source *source = &model->npu->sources.items[i];
        out_printf(&measures->name, "%u ", (unsigned)source->number);
        add_total(measures, NPU_SOURCES, model_text(model, source->name),
                  totals->sources.items[i].weight_traffic);
    }
}

static void add_npu(struct measures *measures, const struct model *model)
{
    struct npu_totals totals;
    add_total(measures, NPU_COUNTS, "layers left to the CPU",
              (int64_t)(model->ops.count - model->npu->streams.count));
    if (!npu_total(&totals, model->npu))
        measures->failed = true;
    else if (totals.is_whole)
        add_npu_totals(measures, model, &totals);
    VEC_FREE(&totals.sources);
}

bool measures_of_model(struct measures *measures, const struct trace *trace,
                       struct analysis *analysis)
{
    const struct model *model = trace->models.items->description;
    *measures = (struct measures){.trace = trace, .analysis = analysis, .is_of_model = true};
    add_total(measures, SIZE, "layers", (int64_t)model->ops.count);
    add_total(measures, SIZE, "known MACs", model->known_macs);
    add_total(measures, MEMORY, "weights", model->weight_bytes);
    if (model->tensors.count && model->parameters >= 0)
        add_total(measures, SIZE, "parameters", model->parameters);
    if (model->tensors.count)
        add_total(measures, MEMORY, "state", model->variable_bytes);
    if (model->format == MODEL_EXECUTORCH)
        add_total(measures, MEMORY, "planned memory", model->workspace);
    if (model->npu)
        add_npu(measures, model);
    if (model->peak_op != NO_INDEX)
        add_total(measures, MEMORY, "activations at the peak",
                  model->ops.items[model->peak_op].live_bytes);
    VEC_EACH (op, &model->ops) {
        const char *name = model_text(model, op->name);
        out_printf(&measures->name, "%s_%u_%u", name, (unsigned)op->subgraph, (unsigned)op->index);
        measures_add(measures, (struct measure){&layer_work_measure, LAYERS, .op = name,
                                                .facts = {model, op, NULL},
                                                .value = op->macs < 0 ? NAN : (double)op->macs});
    }
    return !measures->failed;
}

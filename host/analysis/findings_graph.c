/* Findings on how a model was converted: its floats, its conversions and its idle layers. */
#include "analysis/findings.h"
#include "base/units.h"

#define NOP_SHARE 0.001

/* The rules know conversions by LiteRT's names, which ExecuTorch's stand for. */
static const char *plain_name(const char *name)
{
    if (strstr(name, "::quantize_per_"))
        return "QUANTIZE";
    return strstr(name, "::dequantize_per_") ? "DEQUANTIZE" : name;
}

static bool is_named(const struct model_profile *profile, uint32_t layer, const char *name)
{
    return layer != NO_INDEX && strcmp(plain_name(profile->layers.items[layer].name), name) == 0;
}

static void find_float_layers(const struct model_profile *profile, struct finding *finding)
{
    if (!profile_is_quantized(profile))
        return;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        if (profile_computes_in(profile, &profile->layers.items[i], "float") &&
            !is_named(profile, i, "QUANTIZE") && !is_named(profile, i, "DEQUANTIZE"))
            finding_add_layer(finding, i);
    }
    if (!finding->layers.count)
        return;
    finding_name_layers(profile, finding);
    out_printf(&finding->evidence, " work%s on floats, while others multiply integers.",
               finding->layers.count > 1 ? "" : "s");
}

static uint32_t feeder_of(const struct model_profile *profile, uint32_t layer)
{
    const struct model_tensor *data =
        layer == NO_INDEX ? NULL : profile_layer_data(profile, &profile->layers.items[layer]);
    return data ? profile_layer_of(profile, data->producer) : NO_INDEX;
}

/* The conversion that this layer undoes, or NO_INDEX. */
static uint32_t undone_by(const struct model_profile *profile, uint32_t layer)
{
    uint32_t feeder = feeder_of(profile, layer);
    if (is_named(profile, layer, "DEQUANTIZE"))
        return is_named(profile, feeder, "QUANTIZE") &&
                       profile_computes_in(profile, &profile->layers.items[feeder], "float")
                   ? feeder
                   : NO_INDEX;
    if (!is_named(profile, layer, "QUANTIZE"))
        return NO_INDEX;
    if (!is_named(profile, feeder, "DEQUANTIZE"))
        feeder = feeder_of(profile, feeder);
    return is_named(profile, feeder, "DEQUANTIZE") ? feeder : NO_INDEX;
}

static void find_quantize_pairs(const struct model_profile *profile, struct finding *finding)
{
    bool *is_paired = calloc(profile->layers.count + 1, sizeof *is_paired);
    finding->evidence.failed |= !is_paired;
    for (uint32_t i = 0; is_paired && i < profile->layers.count; i++) {
        uint32_t first = undone_by(profile, i);
        if (first != NO_INDEX)
            is_paired[first] = is_paired[i] = true;
    }
    for (uint32_t i = 0; is_paired && i < profile->layers.count; i++) {
        if (is_paired[i])
            finding_add_layer(finding, i);
    }
    free(is_paired);
    if (!finding->layers.count)
        return;
    finding_name_layers(profile, finding);
    out_text(&finding->evidence, " convert values and convert them back.");
}

/* The float tensor at a model's end that this layer converts, or NULL. */
static const struct model_tensor *float_end_of(const struct model_profile *profile, uint32_t layer)
{
    const struct model_op *op = profile->layers.items[layer].op;
    bool is_first = is_named(profile, layer, "QUANTIZE");
    if (!op || op->subgraph || (!is_first && !is_named(profile, layer, "DEQUANTIZE")))
        return NULL;
    const struct model_tensor *end =
        model_operand(profile->model, is_first ? op->inputs : op->outputs, 0);
    if (!model_tensor_is(profile->model, end, "float32"))
        return NULL;
    return (is_first ? end->is_input : end->is_output) ? end : NULL;
}

static void find_float_ends(const struct model_profile *profile, struct finding *finding)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        const struct model_tensor *end = float_end_of(profile, i);
        if (!end)
            continue;
        finding_add_layer(finding, i);
        bytes += (uint64_t)MAX(end->bytes, 0);
    }
    if (!finding->layers.count || !profile_is_quantized(profile))
        return;
    if (profile->model->format == MODEL_EXECUTORCH)
        finding->advice = "Export with the passes QuantizeInputs and QuantizeOutputs, and scale "
                          "the values where they are made or used.";
    finding_name_layers(profile, finding);
    out_printf(&finding->evidence,
               " only convert%s floats at the model's ends, and those take %s of the arena.",
               finding->layers.count > 1 ? "" : "s", units_bytes(bytes).text);
}

static void find_hybrid_layers(const struct model_profile *profile, struct finding *finding)
{
    /* A runtime that ran it has evidently not refused it. */
    if (!profile_is_for_tflite_micro(profile) || profile->inferences->count)
        return;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        const struct model_op *op = profile->layers.items[i].op;
        if (op && kernel_is_hybrid(profile->model, op))
            finding_add_layer(finding, i);
    }
    if (!finding->layers.count)
        return;
    finding_name_layers(profile, finding);
    out_printf(&finding->evidence, " multipl%s floats by integer weights.",
               finding->layers.count > 1 ? "y" : "ies");
}

static void find_running_views(const struct model_profile *profile, struct finding *finding)
{
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        if (is_named(profile, i, "__nop") && profile->layers.items[i].share >= NOP_SHARE)
            finding_add_layer(finding, i);
    }
    if (!finding->layers.count)
        return;
    finding_name_layers(profile, finding);
    out_text(&finding->evidence, " should do nothing.");
}

static const struct finding_rule rules[] = {
    {find_hybrid_layers, "hybrid_model", "TFLite Micro will refuse this model",
     "Only its weights are quantised. Convert it with a representative dataset, so that the "
     "activations are too."},
    {find_float_layers, "float_layer", "Floating point in a quantised model",
     "Convert with full integer quantisation, or use operators that have integer kernels."},
    {find_quantize_pairs, "quantize_pair", "Quantise and dequantise pairs",
     "Quantise what lies between them, so that the converter can drop both."},
    {find_float_ends, "float_ends", "Float inputs or outputs",
     "Convert with inference_input_type and inference_output_type set to tf.int8, and scale the "
     "values where they are made or used."},
    {find_running_views, "busy_nop", "A reshape takes time",
     "The graph executor of microTVM 0.18 repeats the operator before a __nop node. Compile the "
     "model ahead of time."},
};

bool findings_of_graph(struct model_profile *profile)
{
    return findings_apply(profile, rules, COUNT_OF(rules));
}

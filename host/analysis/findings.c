/* What is worth changing in a model or its firmware. The rules are in findings_*.c. */
#include "analysis/findings.h"

#include "base/units.h"

enum {
    LAYERS_NAMED = 4
};

void finding_add_layer(struct finding *finding, uint32_t layer)
{
    if (VEC_PUSH(&finding->layers))
        *VEC_LAST(&finding->layers) = layer;
    else
        finding->evidence.failed = true;
}

static void name_layer(const struct model_profile *profile, uint32_t layer, struct out *out)
{
    profile_layer_number(profile, layer, out);
    out_printf(out, " (%s)", profile->layers.items[layer].type);
}

void finding_name_layers(const struct model_profile *profile, struct finding *finding)
{
    struct out *out = &finding->evidence;
    double share = 0;
    out_text(out, finding->layers.count > 1 ? "Layers " : "Layer ");
    for (size_t i = 0; i < finding->layers.count; i++) {
        share += profile->layers.items[finding->layers.items[i]].share;
        if (i >= LAYERS_NAMED)
            continue;
        out_text(out, i ? ", " : "");
        name_layer(profile, finding->layers.items[i], out);
    }
    if (finding->layers.count > LAYERS_NAMED)
        out_printf(out, " and %zu more", finding->layers.count - LAYERS_NAMED);
    if (profile->traced->layers_own && !profile->traced->has_unknown_cpu)
        out_printf(out, ", with %s of the layers' time,", units_percent(share).text);
}

bool profile_computes_in(const struct model_profile *profile, const struct profile_layer *layer,
                         const char *kind_of_type)
{
    const struct model_tensor *data = profile_layer_data(profile, layer);
    return data && strstr(model_text(profile->model, data->type), kind_of_type);
}

bool profile_is_quantized(const struct model_profile *profile)
{
    VEC_EACH (layer, &profile->layers) {
        if (profile_computes_in(profile, layer, "int") && layer->op->macs > 0)
            return true;
    }
    return false;
}

bool profile_is_for_tflite_micro(const struct model_profile *profile)
{
    return model_is_for_tflite_micro(profile->trace,
                                     (uint32_t)(profile->facts - profile->trace->models.items));
}

bool findings_keep(struct model_profile *profile, struct finding finding)
{
    bool applies = finding.evidence.buffer.count > 0;
    bool done = !finding.evidence.failed && (!applies || VEC_PUSH(&profile->findings));
    if (done && applies) {
        *VEC_LAST(&profile->findings) = finding;
        return true;
    }
    out_free(&finding.evidence);
    VEC_FREE(&finding.layers);
    return done;
}

bool findings_apply(struct model_profile *profile, const struct finding_rule *rules, size_t count)
{
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        struct finding finding = {rules[i].kind, rules[i].title, .advice = rules[i].advice};
        rules[i].apply(profile, &finding);
        done = findings_keep(profile, finding);
    }
    return done;
}

bool findings_make(struct model_profile *profile)
{
    return findings_of_npu(profile) && findings_of_kernels(profile) && findings_of_graph(profile) &&
           findings_of_arena(profile) && findings_of_preemption(profile);
}

/* Findings on layers that miss the fast kernels, one for each cause. */
#include "analysis/findings.h"

#define SLOW_SHARE 0.01

/* Whether the layers that have this cause are worth a finding. */
static bool gather_slow_layers(const struct model_profile *profile, struct finding *finding,
                               enum kernel_cause cause)
{
    double share = 0;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        if (profile->layers.items[i].kernel.cause != cause)
            continue;
        finding_add_layer(finding, i);
        share += profile->layers.items[i].share;
    }
    const struct model_figures *traced = profile->traced;
    return finding->layers.count &&
           (traced->layers_own ? !(share < SLOW_SHARE) : !traced->allocation_status);
}

static void find_slow_layers(const struct model_profile *profile, struct finding *finding,
                             enum kernel_cause cause)
{
    /* Floats among integers have a finding of their own. */
    if ((cause == CAUSE_FLOAT && profile_is_quantized(profile)) ||
        !gather_slow_layers(profile, finding, cause))
        return;
    struct out *out = &finding->evidence;
    const struct layer_kernel *first = &profile->layers.items[finding->layers.items[0]].kernel;
    bool is_one_kernel = first->name != NULL;
    bool is_sampled = true;
    VEC_EACH (layer, &finding->layers) {
        const struct layer_kernel *kernel = &profile->layers.items[*layer].kernel;
        is_one_kernel = is_one_kernel && strcmp(kernel->name, first->name) == 0;
        is_sampled &= kernel->is_sampled;
    }
    finding_name_layers(profile, finding);
    if (!first->name)
        out_text(out, " would miss CMSIS-NN's fast kernels.");
    else
        out_printf(out, " %s %s%s.", is_sampled ? "ran" : "should run",
                   is_one_kernel ? first->name : "general kernels",
                   is_sampled ? "" : ", by prediction");
    out_printf(out, " %s", kernel_causes[cause].reason);
}

bool findings_of_kernels(struct model_profile *profile)
{
    bool done = true;
    for (enum kernel_cause cause = CAUSE_NONE + 1; done && cause < CAUSE_COUNT; cause++) {
        bool has_library = cause != CAUSE_NO_LIBRARY;
        struct finding finding = {has_library ? "slow_layer" : "reference_kernels",
                                  has_library ? "Off the fast path" : "No optimised kernels",
                                  .advice = kernel_causes[cause].remedy};
        find_slow_layers(profile, &finding, cause);
        done = findings_keep(profile, finding);
    }
    return done;
}

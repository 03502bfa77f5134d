/* The finding on layers that an NPU leaves to the CPU. */
#include "analysis/findings.h"

#define LEAST_SHARE 0.01

static void find_cpu_fallbacks(const struct model_profile *profile, struct finding *finding)
{
    if (!profile->npu.cpu_layers.count || profile->npu.cpu_share < LEAST_SHARE)
        return;
    VEC_EACH (layer, &profile->npu.cpu_layers)
        finding_add_layer(finding, *layer);
    finding_name_layers(profile, finding);
    out_printf(&finding->evidence, " run%s on the CPU, and not on the NPU.",
               finding->layers.count > 1 ? "" : "s");
}

bool findings_of_npu(struct model_profile *profile)
{
    static const struct finding_rule rule = {
        find_cpu_fallbacks, "cpu_fallback", "Layers fall back to the CPU",
        "Vela, or ExecuTorch's partitioner, says why as it runs. Where you can, change those "
        "layers in the source model to ones that the NPU supports, and compile it again."};
    return findings_apply(profile, &rule, 1);
}

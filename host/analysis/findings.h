/* What the files of a model's findings share. docs/models.md states each rule. */
#ifndef ANALYSIS_FINDINGS_H
#define ANALYSIS_FINDINGS_H

#include "analysis/model_profile.h"

struct finding_rule {
    /* Writes evidence only if the rule applies. */
    void (*apply)(const struct model_profile *profile, struct finding *finding);
    const char *kind, *title, *advice;
};

/* Each adds the findings of one subject, and has a file and a line in findings_make(). These and
 * the next two give false when memory runs out. */
bool findings_of_npu(struct model_profile *profile);
bool findings_of_kernels(struct model_profile *profile);
bool findings_of_graph(struct model_profile *profile);
bool findings_of_arena(struct model_profile *profile);
bool findings_of_preemption(struct model_profile *profile);

bool findings_apply(struct model_profile *profile, const struct finding_rule *rules, size_t count);

/* Takes the finding, and keeps it if it has evidence. */
bool findings_keep(struct model_profile *profile, struct finding finding);

void finding_add_layer(struct finding *finding, uint32_t layer);

/* "Layers 1 (ADD), 2 (MUL), with 3.0% of the time," */
void finding_name_layers(const struct model_profile *profile, struct finding *finding);

bool profile_computes_in(const struct model_profile *profile, const struct profile_layer *layer,
                         const char *kind_of_type);
bool profile_is_quantized(const struct model_profile *profile);
bool profile_is_for_tflite_micro(const struct model_profile *profile);

#endif

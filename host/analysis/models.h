/* The sites and the arenas of each model. The sites' figures are in analysis/sites.h. */
#ifndef ANALYSIS_MODELS_H
#define ANALYSIS_MODELS_H

#include "analysis/arenas.h"
#include "analysis/sites.h"
#include "base/out.h"

struct model_layer {
    uint32_t subgraph, index, site;
    int64_t own;  /* cpu time, with its functions and scopes, less the model's layers inside it */
    int64_t cost; /* the same, but wall time on an NPU, as the CPU may sleep meanwhile */
    double share; /* of that time in whole inferences, or with none of those, in all */
};

struct model_figures {
    uint32_t inference;             /* its site, or NO_INDEX if the filter allows no run of it */
    VEC(struct model_layer) layers; /* those with spans, by subgraph and then index */
    int64_t layers_own;             /* their costs, in all */
    bool has_unknown_cpu;           /* in one of them */
    VEC(uint32_t) arenas;           /* its rows of the arenas, in their order */
    int32_t allocation_status;      /* of one that failed, or 0 */
};

struct layer_times {
    int64_t nested; /* cpu time of the model's layers inside it */
    int64_t weight; /* its own time in whole inferences */
    bool is_on_npu;
};

struct model_analysis {
    VEC(struct model_figures) rows; /* by model */
    struct arena_analysis arenas;

    VEC(struct layer_times) layer_times; /* by site */
    VEC(uint32_t) pending;               /* layers inside an inference or a layer that is open */
    size_t next_span;
};

bool models_update(struct model_analysis *models, const struct trace *trace,
                   const struct site_analysis *sites, const struct filter *filter);
void models_free(struct model_analysis *models);

bool site_is_on_npu(const struct trace *trace, uint32_t site);

/* Each is false, and writes nothing, if there was no such failure. */
bool model_describe_failed_inferences(const struct model_figures *model,
                                      const struct site_analysis *sites, struct out *out);
bool model_describe_failed_allocation(const struct model_figures *model, struct out *out);

#endif

/* The sites that make up each model. Their figures are in analysis/sites.h. */
#ifndef ANALYSIS_MODELS_H
#define ANALYSIS_MODELS_H

#include "analysis/sites.h"

struct model_layer {
    uint32_t subgraph, index, site;
};

struct model_figures {
    uint32_t inference;             /* its site, or NO_INDEX if the filter allows no span of it */
    VEC(struct model_layer) layers; /* those with spans, by subgraph and then index */
    int64_t layers_self;            /* their self time in all */
};

struct model_analysis {
    VEC(struct model_figures) rows; /* by model */
};

bool models_update(struct model_analysis *models, const struct trace *trace,
                   const struct site_analysis *sites);
void models_free(struct model_analysis *models);

#endif

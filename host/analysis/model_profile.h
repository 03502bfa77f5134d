/* All that is known of one model: its description and its traced figures, joined layer by layer.
 * Either may be missing. It points into the trace and the analysis, and is made when asked for. */
#ifndef ANALYSIS_MODEL_PROFILE_H
#define ANALYSIS_MODEL_PROFILE_H

#include "analysis/analysis.h"
#include "analysis/delays.h"
#include "analysis/layer_kernel.h"
#include "base/out.h"
#include "model/npu.h"

#define LATENCY_BINS 24
#define LAYERS_LISTED 6

struct profile_layer {
    uint32_t subgraph, index;
    const char *name, *type;
    const struct model_op *op;          /* NULL with no description */
    uint32_t site;                      /* NO_INDEX if it was not traced */
    const struct site_figures *figures; /* then zeroed */
    int64_t own;                        /* the cost in struct model_layer */
    double share, ns_per_mac;           /* NaN when unknown */
    struct hot_code code;               /* empty with no samples */
    struct layer_kernel kernel;
};

struct operator_total {
    const char *type;
    uint32_t layers;
    uint64_t count;
    int64_t self, own, macs, weight_bytes; /* the last two may be MODEL_UNKNOWN */
    double share;
    bool has_unknown_cpu;
};

struct finding {
    const char *kind, *title, *advice;
    struct out evidence;
    VEC(uint32_t) layers;
};

struct latency {
    int64_t p50, p90, p95, p99;
    uint64_t histogram[LATENCY_BINS];
};

/* What threads and interrupts took from the inferences. The recorder is no part of the product,
 * and a wait is the model's own. */
struct preemption {
    int64_t lost, recorder, wall;
    struct delay longest; /* of any one inference */
    int64_t longest_of;   /* that inference's wall time */
};

/* It needs no description, but for the totals. */
struct profile_npu {
    uint32_t layers; /* with none, the rest is empty */
    VEC(uint32_t) cpu_layers;
    double cpu_share; /* NaN when unknown */
    struct npu_totals totals;
};

struct model_profile {
    const struct trace *trace;
    const struct analysis *analysis;
    const struct trace_model *facts;
    const struct model_figures *traced;
    const struct model *model; /* NULL with no description */
    uint32_t site;             /* of its inferences, or NO_INDEX */
    const struct site_figures *inferences;
    double cycles_per_ns;             /* NaN unless the trace states the CPU's rate */
    VEC(struct profile_layer) layers; /* by subgraph, then index */
    VEC(uint32_t) layers_by_op;       /* NO_INDEX for an operator that has no row */
    VEC(struct operator_total) operators;
    struct hot_code code; /* of its inferences */
    struct profile_npu npu;
    struct latency latency;
    uint32_t worst; /* the longest inference's span, or NO_INDEX */
    struct delays delays;
    struct preemption preemption; /* empty where it is too little for a finding */
    VEC(struct finding) findings;
};

/* False when memory runs out. Call model_profile_free() either way. */
bool model_profile_make(struct model_profile *profile, const struct trace *trace,
                        const struct analysis *analysis, uint32_t model);
void model_profile_free(struct model_profile *profile);

bool findings_make(struct model_profile *profile); /* findings.c; part of model_profile_make() */

/* The first input that is no constant, or NULL. */
const struct model_tensor *profile_layer_data(const struct model_profile *profile,
                                              const struct profile_layer *layer);

/* "3", or "1:3" in a model with several subgraphs. */
void profile_layer_number(const struct model_profile *profile, uint32_t layer, struct out *out);

/* "2, 4, 6 and 3 more". It reads at most the first LAYERS_LISTED. */
void profile_list_layers(const struct model_profile *profile, const uint32_t *layers, size_t count,
                         struct out *out);

/* "a, b and 2 more": the models that share the arena with its own. */
void profile_name_sharers(const struct model_profile *profile, const struct arena_use *arena,
                          struct out *out);

static inline const struct arena_use *profile_arena(const struct model_profile *profile,
                                                    uint32_t row)
{
    return &profile->analysis->models.arenas.rows.items[row];
}

static inline bool profile_has_tensors(const struct model_profile *profile,
                                       const struct profile_layer *layer)
{
    return layer->op && profile->model->format != MODEL_TVM_FUNCTIONS;
}

static inline uint32_t profile_layer_of(const struct model_profile *profile, uint32_t op)
{
    return op < profile->layers_by_op.count ? profile->layers_by_op.items[op] : NO_INDEX;
}

#endif

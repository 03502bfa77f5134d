#include "analysis/model_profile.h"

#include <math.h>

#include "base/search.h"
#include "trace/names.h"
#include "trace/sources.h"

enum {
    SHARERS_NAMED = 4
};

static const struct site_figures untraced;

static bool add_layer(struct model_profile *profile, struct profile_layer layer)
{
    const struct model_op *op = layer.op;
    if (op) {
        layer.name = model_text(profile->model, op->name);
        layer.type = model_text(profile->model, op->type);
    }
    const struct site_figures *figures = layer.figures;
    int64_t time = op && op->npu_stream ? figures->wall : figures->cpu;
    layer.ns_per_mac = op && op->macs > 0 && figures->count && !figures->has_unknown_cpu
                           ? (double)time / (double)figures->count / (double)op->macs
                           : NAN;
    if (!VEC_PUSH(&profile->layers))
        return false;
    *VEC_LAST(&profile->layers) = layer;
    return true;
}

static int compare_layers(const void *left, const void *right)
{
    const struct profile_layer *a = left;
    const struct profile_layer *b = right;
    int order = COMPARE(map_pair(a->subgraph, a->index), map_pair(b->subgraph, b->index));
    return order ? order : COMPARE(a->site, b->site);
}

static bool index_layers(struct model_profile *profile)
{
    VEC_SORT(&profile->layers, compare_layers);
    if (!VEC_EXTEND(&profile->layers_by_op, profile->model->ops.count))
        return false;
    VEC_EACH (layer, &profile->layers_by_op)
        *layer = NO_INDEX;
    for (uint32_t i = 0; i < profile->layers.count; i++) {
        const struct model_op *op = profile->layers.items[i].op;
        if (op)
            profile->layers_by_op.items[op - profile->model->ops.items] = i;
    }
    return true;
}

static bool add_untraced_layers(struct model_profile *profile)
{
    if (!index_layers(profile))
        return false;
    if (profile->model->format == MODEL_TVM_FUNCTIONS && profile->layers.count)
        return true; /* their places are unknown */
    for (uint32_t i = 0; i < profile->model->ops.count; i++) {
        const struct model_op *op = &profile->model->ops.items[i];
        if (!op->is_view && profile_layer_of(profile, i) == NO_INDEX &&
            !add_layer(profile, (struct profile_layer){op->subgraph, op->index, .op = op,
                                                       .site = NO_INDEX, .figures = &untraced}))
            return false;
    }
    return index_layers(profile);
}

static bool join_layers(struct model_profile *profile)
{
    const struct site_analysis *sites = &profile->analysis->sites;
    const struct trace *trace = profile->trace;
    VEC_EACH (row, &profile->traced->layers) {
        const char *name = trace_text(trace, trace->sites.items[row->site].key.name);
        struct profile_layer layer = {row->subgraph,
                                      row->index,
                                      name,
                                      name,
                                      .site = row->site,
                                      .figures = &sites->rows.items[row->site],
                                      .own = row->cost,
                                      .share = row->share};
        if (profile->model)
            layer.op = model_find_op(profile->model, row->subgraph, row->index, name);
        if (!add_layer(profile, layer))
            return false;
    }
    return !profile->model || add_untraced_layers(profile);
}

static bool find_hot_code(struct model_profile *profile, uint32_t model)
{
    const struct placed_samples *placed = &profile->analysis->placed;
    VEC_EACH (layer, &profile->layers) {
        if (!hot_code_of_site(&layer->code, placed, profile->trace, layer->site))
            return false;
        layer->kernel =
            layer_kernel_find(profile->trace, model, layer->op, layer->name, &layer->code);
    }
    return hot_code_of_model(&profile->code, placed, profile->trace, profile->traced);
}

static int compare_totals(const void *left, const void *right)
{
    const struct operator_total *a = left;
    const struct operator_total *b = right;
    int order =
        islessgreater(a->share, b->share) ? COMPARE(b->share, a->share) : COMPARE(b->macs, a->macs);
    return order ? order : strcmp(a->type, b->type);
}

static void add_known(int64_t *total, int64_t value)
{
    if (*total < 0 || value < 0)
        *total = MODEL_UNKNOWN;
    else
        add_time(total, value);
}

static bool total_operators(struct model_profile *profile)
{
    struct pool types = {0};
    bool done = true;
    VEC_EACH (layer, &profile->layers) {
        /* With its NUL, so that an unnamed type gets an id too. */
        uint32_t id = pool_intern(&types, layer->type, strlen(layer->type) + 1);
        done = id != NO_INDEX && VEC_EXTEND(&profile->operators, id);
        if (!done)
            break;
        struct operator_total *total = &profile->operators.items[id - 1];
        total->type = layer->type;
        total->layers++;
        total->count += layer->figures->count;
        total->share += layer->share;
        total->has_unknown_cpu |= layer->figures->has_unknown_cpu;
        add_time(&total->self, layer->figures->self);
        add_time(&total->own, layer->own);
        add_known(&total->macs, layer->op ? layer->op->macs : MODEL_UNKNOWN);
        add_known(&total->weight_bytes,
                  profile_has_tensors(profile, layer) ? layer->op->weight_bytes : MODEL_UNKNOWN);
    }
    VEC_SORT(&profile->operators, compare_totals);
    pool_free(&types);
    return done;
}

static bool find_npu_layers(struct model_profile *profile)
{
    struct profile_npu *npu = &profile->npu;
    VEC_EACH (layer, &profile->layers)
        npu->layers += npu_runs(layer->type);
    npu->cpu_share = profile->traced->layers_own && !profile->traced->has_unknown_cpu ? 0 : NAN;
    for (uint32_t i = 0; npu->layers && i < profile->layers.count; i++) {
        if (npu_runs(profile->layers.items[i].type))
            continue;
        if (!VEC_PUSH(&npu->cpu_layers))
            return false;
        *VEC_LAST(&npu->cpu_layers) = i;
        npu->cpu_share += profile->layers.items[i].share;
    }
    return !profile->model || !profile->model->npu || npu_total(&npu->totals, profile->model->npu);
}

static bool measure_latency(struct model_profile *profile)
{
    const struct distribution *walls = &profile->inferences->each_wall;
    struct distribution copy = {0}; /* since finding a percentile reorders the values */
    struct latency *latency = &profile->latency;
    double step = ((double)(walls->max - walls->min) + 1) / LATENCY_BINS;
    bool done = true;
    VEC_EACH (wall, &walls->values) {
        done = done && distribution_add(&copy, *wall, 0);
        latency->histogram[MIN((size_t)((double)(*wall - walls->min) / step), LATENCY_BINS - 1)]++;
    }
    latency->p50 = walls->median;
    latency->p90 = distribution_percentile(&copy, 90);
    latency->p95 = distribution_percentile(&copy, 95);
    latency->p99 = walls->p99;
    distribution_free(&copy);
    return done;
}

static bool explain_worst(struct model_profile *profile)
{
    const struct trace *trace = profile->trace;
    const struct distribution *walls = &profile->inferences->each_wall;
    size_t end = walls->values.count ? ROWS_UNTIL(&trace->spans, start, walls->worst_at) : 0;
    for (size_t i = ROWS_UNTIL(&trace->spans, start, walls->worst_at - 1); i < end; i++) {
        const struct trace_span *span = &trace->spans.items[i];
        if (span->site == profile->site && !span->flags && span->end - span->start == walls->max &&
            filter_has_thread(&profile->analysis->filter, span->thread)) {
            profile->worst = (uint32_t)i;
            return delays_find(&profile->delays, trace, profile->worst);
        }
    }
    return true;
}

static double cycles_per_ns(const struct trace *trace, uint32_t model)
{
    uint64_t hz = trace_cpu_hz(trace, trace->models.items[model].source);
    return hz ? (double)hz / 1e9 : NAN;
}

bool model_profile_make(struct model_profile *profile, const struct trace *trace,
                        const struct analysis *analysis, uint32_t model)
{
    const struct model_figures *traced = &analysis->models.rows.items[model];
    uint32_t site = traced->inference;
    *profile = (struct model_profile){
        .trace = trace,
        .analysis = analysis,
        .facts = &trace->models.items[model],
        .traced = traced,
        .model = trace->models.items[model].description,
        .site = site,
        .inferences = site == NO_INDEX ? &untraced : &analysis->sites.rows.items[site],
        .cycles_per_ns = cycles_per_ns(trace, model),
        .worst = NO_INDEX};
    return join_layers(profile) && find_hot_code(profile, model) && total_operators(profile) &&
           find_npu_layers(profile) && measure_latency(profile) && explain_worst(profile) &&
           findings_make(profile);
}

void model_profile_free(struct model_profile *profile)
{
    VEC_EACH (finding, &profile->findings) {
        out_free(&finding->evidence);
        VEC_FREE(&finding->layers);
    }
    VEC_FREE(&profile->findings);
    VEC_EACH (layer, &profile->layers)
        hot_code_free(&layer->code);
    hot_code_free(&profile->code);
    VEC_FREE(&profile->layers);
    VEC_FREE(&profile->layers_by_op);
    VEC_FREE(&profile->operators);
    VEC_FREE(&profile->npu.cpu_layers);
    VEC_FREE(&profile->npu.totals.sources);
    delays_free(&profile->delays);
}

void profile_layer_number(const struct model_profile *profile, uint32_t layer, struct out *out)
{
    if (VEC_LAST(&profile->layers)->subgraph)
        out_printf(out, "%u:", (unsigned)profile->layers.items[layer].subgraph);
    out_u64(out, profile->layers.items[layer].index);
}

void profile_list_layers(const struct model_profile *profile, const uint32_t *layers, size_t count,
                         struct out *out)
{
    for (size_t i = 0; i < MIN(count, LAYERS_LISTED); i++) {
        out_text(out, i ? ", " : "");
        profile_layer_number(profile, layers[i], out);
    }
    if (count > LAYERS_LISTED)
        out_printf(out, " and %zu more", count - LAYERS_LISTED);
}

void profile_name_sharers(const struct model_profile *profile, const struct arena_use *arena,
                          struct out *out)
{
    uint32_t others = arena->users - 1;
    uint32_t named = 0;
    for (uint32_t row = arena->first_user; named < MIN(others, SHARERS_NAMED); row++) {
        if (profile_arena(profile, row) == arena)
            continue;
        out_text(out, named++ ? ", " : "");
        trace_model_name(profile->trace, profile_arena(profile, row)->facts.model, out);
    }
    if (named < others)
        out_printf(out, " and %u more", (unsigned)(others - named));
}

const struct model_tensor *profile_layer_data(const struct model_profile *profile,
                                              const struct profile_layer *layer)
{
    return layer->op ? model_op_data(profile->model, layer->op) : NULL;
}

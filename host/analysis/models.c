#include "analysis/models.h"

#include <inttypes.h>
#include <math.h>

#include "analysis/call_tree.h"
#include "base/units.h"
#include "model/npu.h"

static int compare_layers(const void *left, const void *right)
{
    const struct model_layer *a = left;
    const struct model_layer *b = right;
    int order = COMPARE(map_pair(a->subgraph, a->index), map_pair(b->subgraph, b->index));
    return order ? order : COMPARE(a->site, b->site);
}

/* The nearest of each around a layer, of its own model, or NULL. */
struct enclosure {
    const struct trace_span *layer, *inference;
};

static struct enclosure find_enclosure(const struct trace *trace, const struct trace_span *span)
{
    uint32_t model = trace->sites.items[span->site].key.model;
    struct enclosure around = {0};
    while (!around.inference && !call_tree_is_top(trace, span)) {
        span = &trace->spans.items[span->parent];
        const struct site_key *key = &trace->sites.items[span->site].key;
        if (key->kind == SITE_INFERENCE && key->model == model)
            around.inference = span;
        else if (key->kind == SITE_LAYER && key->model == model && !around.layer)
            around.layer = span;
    }
    return around;
}

static bool is_open(const struct trace_span *span)
{
    return span && span->flags & SPAN_OPEN;
}

static bool is_whole(const struct trace_span *span, struct window window)
{
    return span && !span->flags && window_holds(window, span->start, span->end);
}

bool site_is_on_npu(const struct trace *trace, uint32_t site)
{
    const struct site_key *key = &trace->sites.items[site].key;
    if (key->kind != SITE_LAYER)
        return false;
    const char *name = trace_text(trace, key->name);
    const struct model *model = trace->models.items[key->model].description;
    const struct model_op *op =
        model && model->npu ? model_find_op(model, key->subgraph, key->index, name) : NULL;
    return op ? op->npu_stream != 0 : npu_runs(name);
}

static bool take_layer(struct model_analysis *models, const struct trace *trace, uint32_t index,
                       struct window window)
{
    const struct trace_span *span = &trace->spans.items[index];
    struct enclosure around = find_enclosure(trace, span);
    if (is_open(around.inference) || is_open(around.layer)) {
        if (!VEC_PUSH(&models->pending))
            return false;
        *VEC_LAST(&models->pending) = index;
        return true;
    }
    struct layer_times *times = models->layer_times.items;
    bool counts = is_whole(around.inference, window) && !span->flags;
    int64_t cost = times[span->site].is_on_npu ? span->end - span->start : span->cpu;
    add_time(&times[span->site].weight, counts ? cost : 0);
    if (is_whole(around.layer, window)) {
        add_time(&times[around.layer->site].nested, span->cpu);
        add_time(&times[around.layer->site].weight, counts ? -span->cpu : 0);
    }
    return true;
}

static bool take_layers(struct model_analysis *models, const struct trace *trace,
                        const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    size_t waiting = models->pending.count;
    models->pending.count = 0; /* it refills no faster than it is read */
    bool done = VEC_EXTEND(&models->layer_times, trace->sites.count);
    for (uint32_t site = 0; done && site < trace->sites.count; site++)
        models->layer_times.items[site].is_on_npu = site_is_on_npu(trace, site);
    for (size_t i = 0; done && i < waiting; i++)
        done = take_layer(models, trace, models->pending.items[i], window);
    for (; done && models->next_span < trace->spans.count; models->next_span++) {
        const struct trace_span *span = &trace->spans.items[models->next_span];
        if (span->start > window.to)
            break;
        if (trace->sites.items[span->site].key.kind == SITE_LAYER &&
            filter_has_thread(filter, span->thread))
            done = take_layer(models, trace, (uint32_t)models->next_span, window);
    }
    return done;
}

/* An inference that failed or was cut ran only some layers, which would weigh too much. */
static void share_out(struct model_figures *model, const struct layer_times *times)
{
    int64_t whole = 0;
    VEC_EACH (layer, &model->layers)
        add_time(&whole, MAX(times[layer->site].weight, 0));
    VEC_EACH (layer, &model->layers) {
        int64_t weight = whole ? times[layer->site].weight : layer->cost;
        layer->share =
            weight > 0 ? (double)weight / (double)(whole ? whole : model->layers_own) : 0;
        if (model->has_unknown_cpu)
            layer->share = NAN;
    }
}

static bool list_sites(struct model_analysis *models, const struct trace *trace,
                       const struct site_analysis *sites)
{
    VEC_EACH (model, &models->rows)
        model->inference = NO_INDEX;
    for (uint32_t site = 0; site < trace->sites.count; site++) {
        const struct site_key *key = &trace->sites.items[site].key;
        const struct site_figures *figures = &sites->rows.items[site];
        if ((!site_has_spans(figures) && !figures->failures) || key->model >= models->rows.count)
            continue;
        struct model_figures *model = &models->rows.items[key->model];
        if (key->kind == SITE_INFERENCE) {
            model->inference = site;
        } else if (key->kind == SITE_LAYER) {
            if (!VEC_PUSH(&model->layers))
                return false;
            int64_t own = MAX(figures->cpu - models->layer_times.items[site].nested, 0);
            int64_t cost = models->layer_times.items[site].is_on_npu ? figures->wall : own;
            *VEC_LAST(&model->layers) =
                (struct model_layer){key->subgraph, key->index, site, .own = own, .cost = cost};
            add_time(&model->layers_own, cost);
            model->has_unknown_cpu |= figures->has_unknown_cpu;
        }
    }
    VEC_EACH (model, &models->rows) {
        VEC_SORT(&model->layers, compare_layers);
        share_out(model, models->layer_times.items);
    }
    return true;
}

static bool list_arenas(struct model_analysis *models)
{
    for (uint32_t i = 0; i < models->arenas.rows.count; i++) {
        const struct trace_arena *facts = &models->arenas.rows.items[i].facts;
        struct model_figures *model = &models->rows.items[facts->model];
        if (!VEC_PUSH(&model->arenas))
            return false;
        *VEC_LAST(&model->arenas) = i;
        if (facts->status)
            model->allocation_status = facts->status;
    }
    return true;
}

static void free_rows(struct model_analysis *models)
{
    VEC_EACH (model, &models->rows) {
        VEC_FREE(&model->layers);
        VEC_FREE(&model->arenas);
    }
    VEC_FREE(&models->rows);
}

bool models_update(struct model_analysis *models, const struct trace *trace,
                   const struct site_analysis *sites, const struct filter *filter)
{
    free_rows(models);
    return !trace->models.count ||
           (VEC_EXTEND(&models->rows, trace->models.count) && take_layers(models, trace, filter) &&
            list_sites(models, trace, sites) && arenas_update(&models->arenas, trace) &&
            list_arenas(models));
}

void models_free(struct model_analysis *models)
{
    free_rows(models);
    VEC_FREE(&models->arenas.rows);
    VEC_FREE(&models->layer_times);
    VEC_FREE(&models->pending);
}

bool model_describe_failed_inferences(const struct model_figures *model,
                                      const struct site_analysis *sites, struct out *out)
{
    const struct site_figures *row =
        model->inference == NO_INDEX ? NULL : &sites->rows.items[model->inference];
    if (!row || !row->failures)
        return false;
    out_printf(out, "%s failed, %swith status %" PRId64 " at %s",
               units_counted(row->failures, "inference").text,
               row->failures > 1 ? "the first " : "", row->failure_status,
               units_instant(row->failure_at).text);
    return true;
}

bool model_describe_failed_allocation(const struct model_figures *model, struct out *out)
{
    if (model->allocation_status)
        out_printf(out, "tensor allocation failed with status %" PRId32, model->allocation_status);
    return model->allocation_status != 0;
}

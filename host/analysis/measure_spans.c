/* The measures of spans. */
#include <math.h>

#include "analysis/layer_kernel.h"
#include "analysis/measuring.h"
#include "trace/names.h"

/* In roots of the count, either side of the middle rank. Two such intervals of one distribution
 * fail to meet about as rarely as two means differ by their noise. */
#define MEDIAN_REACH 1.1

#define SPAN_MEASURE .unit = UNIT_NS, .is_span = true

const struct measure_kind layer_measure = {"layer",      "Layers",         "mean cpu time",
                                           SPAN_MEASURE, .is_layer = true, .has_model = true},
                          npu_layer_measure = {"npu_layer", "NPU layers", "mean wall time",
                                               SPAN_MEASURE, .has_model = true},
                          inference_measure = {"inference", "Inferences", "mean cpu time",
                                               SPAN_MEASURE, .has_model = true},
                          scope_measure = {"scope", "Scopes", "mean cpu time", SPAN_MEASURE},
                          function_measure = {"function", "Functions", "mean self time",
                                              SPAN_MEASURE},
                          caller_measure = {"caller", "Callers", "mean cpu time, with callees",
                                            SPAN_MEASURE},
                          work_measure = {"work", "Work items", "mean cpu time", SPAN_MEASURE},
                          timer_measure = {"timer", "Timer callbacks", "mean cpu time",
                                           SPAN_MEASURE},
                          interrupt_measure = {"interrupt", "Interrupts", "mean cpu time",
                                               SPAN_MEASURE};

static double tick_of(const struct trace *trace)
{
    uint64_t clock_hz = trace->boots.count ? trace->boots.items[0].clock_hz : 0;
    return clock_hz ? 1e9 / (double)clock_hz : 0;
}

static void bound_median(struct measure *row, struct distribution *set, double tick)
{
    size_t count = set->values.count;
    double place = ((double)count + 1) / 2 - MEDIAN_REACH * sqrt((double)count);
    if (place < 1)
        return;
    row->median_low = (double)distribution_at(set, (size_t)place - 1) - tick;
    row->median_high = (double)distribution_at(set, count - (size_t)place) + tick;
}

struct measure measure_of_spans(const struct trace *trace, uint64_t count, double mean,
                                double squares)
{
    struct measure row =
        measure_of_mean(&scope_measure, 0, (struct moments){(double)count, mean, squares});
    row.count = count;
    row.noise += tick_of(trace);
    row.deviation = row.unsure ? 0 : sqrt(squares / (double)(count - 1));
    return row;
}

static struct layer_facts facts_of_layer(struct measures *measures, uint32_t site)
{
    const struct trace *trace = measures->trace;
    const struct site_key *key = &trace->sites.items[site].key;
    const char *name = trace_text(trace, key->name);
    struct layer_facts facts = {.model = trace->models.items[key->model].description};
    if (facts.model)
        facts.op = model_find_op(facts.model, key->subgraph, key->index, name);
    struct hot_code code = {0};
    measures->failed |= !hot_code_of_site(&code, &measures->analysis->placed, trace, site);
    facts.kernel = layer_kernel_find(trace, key->model, facts.op, name, &code).name;
    hot_code_free(&code);
    return facts;
}

static void add_site(struct measures *measures, const struct measure_kind *kind, uint32_t site,
                     struct moments each)
{
    const struct trace *trace = measures->trace;
    const struct site_key *key = &trace->sites.items[site].key;
    struct site_figures *figures = &measures->analysis->sites.rows.items[site];
    const struct trace_function_total *total = &figures->on_target;
    bool is_wall = kind == &npu_layer_measure;
    struct measure row = measure_of_spans(trace, (uint64_t)each.count, each.mean, each.squares);
    row.kind = kind;
    row.source = site;
    row.is_leaf =
        kind == &caller_measure && figures->cpu == figures->self && total->cpu == total->self;
    if (!row.count && total->calls) {
        row.count = total->calls;
        row.value =
            (double)(kind == &caller_measure ? total->cpu : total->self) / (double)row.count;
    }
    if (figures->summed) {
        row.count = figures->count;
        row.value = (double)(is_wall ? figures->wall : figures->cpu) / (double)row.count;
    }
    if (!row.count && !figures->incomplete && !figures->longest_run)
        return;
    if (figures->has_unknown_cpu)
        row.count = 0;
    if (!figures->summed && (kind != &function_measure || figures->cpu == figures->self))
        bound_median(&row, is_wall ? &figures->each_wall : &figures->each_cpu, tick_of(trace));
    const struct trace_symbol *symbol =
        site_kinds[key->kind].is_code ? trace_find_symbol(trace, key->address) : NULL;
    row.file = symbol ? trace_text(trace, symbol->file) : NULL;
    if (key->kind == SITE_LAYER) {
        trace_model_name(trace, key->model, &measures->name);
        row.model = measures_take_name(measures);
    }
    if (kind == &layer_measure) {
        row.op = trace_text(trace, key->name);
        row.facts = facts_of_layer(measures, site);
    }
    trace_site_short_name(trace, site, &measures->name);
    measures_add(measures, row);
}

/* Namesakes pair up in this order, which the order of events does not move. */
struct place {
    uint64_t address;
    uint32_t index;
};

static int compare_places(const void *left, const void *right)
{
    const struct place *a = left;
    const struct place *b = right;
    return a->address != b->address ? COMPARE(a->address, b->address) : COMPARE(a->index, b->index);
}

void measure_spans(struct measures *measures)
{
    static const struct measure_kind *const kinds[SITE_KIND_COUNT] = {
        [SITE_SCOPE] = &scope_measure,         [SITE_FUNCTION] = &caller_measure,
        [SITE_INTERRUPT] = &interrupt_measure, [SITE_WORK] = &work_measure,
        [SITE_TIMER] = &timer_measure,         [SITE_INFERENCE] = &inference_measure,
    };
    const struct trace *trace = measures->trace;
    const struct filter *filter = &measures->analysis->filter;
    struct window window = filter_window(filter, trace);
    struct {
        struct moments cpu, self, wall;
    } *each = calloc(trace->sites.count + 1, sizeof *each);
    VEC(struct place) places = {0};
    if (!each || !VEC_EXTEND(&places, trace->sites.count)) {
        free(each);
        measures->failed = true;
        return;
    }
    VEC_EACH (span, &trace->spans) {
        if (span->flags || !window_holds(window, span->start, span->end) ||
            !filter_has_thread(filter, span->thread))
            continue;
        moments_add(&each[span->site].cpu, (double)span->cpu);
        moments_add(&each[span->site].self, (double)span->self);
        if (site_is_on_npu(trace, span->site))
            moments_add(&each[span->site].wall, (double)(span->end - span->start));
    }
    VEC_EACH (model, &measures->analysis->models.rows) {
        VEC_EACH (layer, &model->layers)
            add_site(measures, &layer_measure, layer->site, each[layer->site].cpu);
    }
    for (uint32_t site = 0; site < places.count; site++)
        places.items[site] = (struct place){trace->sites.items[site].key.address, site};
    VEC_SORT(&places, compare_places);
    VEC_EACH (place, &places) {
        uint32_t site = place->index;
        uint32_t kind = trace->sites.items[site].key.kind;
        if (kinds[kind])
            add_site(measures, kinds[kind], site, each[site].cpu);
        if (site_is_on_npu(trace, site))
            add_site(measures, &npu_layer_measure, site, each[site].wall);
        if (kind == SITE_FUNCTION)
            add_site(measures, &function_measure, site, each[site].self);
    }
    VEC_FREE(&places);
    free(each);
}

#include "analysis/measures.h"

#include <math.h>

#include "analysis/search.h"
#include "trace/names.h"

enum {
    FEWEST_INSTANCES = 3,
    SLICES = 10,      /* a thread's instances are its shares of these parts of the trace */
    SAMPLE_ERRORS = 4 /* more than for spans, as a recording has thousands of functions */
};

const struct measure_description measure_kinds[] = {
    {"layer", "Layers", "mean cpu time", UNIT_NS},
    {"inference", "Inferences", "mean cpu time", UNIT_NS},
    {"scope", "Scopes", "mean cpu time", UNIT_NS},
    {"function", "Functions", "mean self time", UNIT_NS},
    {"caller", "Callers", "mean cpu time, with callees", UNIT_NS},
    {"interrupt", "Interrupts", "mean cpu time", UNIT_NS},
    {"samples", "Sampled functions", "self, as a share of the samples", UNIT_SHARE},
    {"sampled_caller", "Sampled callers", "share, with callees", UNIT_SHARE},
    {"thread", "Threads", "share of all CPUs' time", UNIT_SHARE},
    {"cpu", "CPU", "time not idle", UNIT_SHARE},
    {"stack", "Stacks", "peak", UNIT_BYTES},
    {"heap", "Heaps", "peak", UNIT_BYTES},
    {"arena", "Arenas", "bytes used", UNIT_BYTES},
    {"ram", "RAM", "static", UNIT_BYTES},
    {"flash", "Flash", "loaded sections", UNIT_BYTES},
};

/* In roots of the count, either side of the middle rank. Two such intervals of one distribution
 * fail to meet about as rarely as two means differ by their noise. */
#define MEDIAN_REACH 1.1

struct moments {
    double count, mean, squares;
};

static void moments_add(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

/* The noise is the 99.7% interval of the mean. The factor is a fit to Student's t. */
static struct measure mean_of(enum measure_kind kind, uint32_t source, struct moments moments)
{
    struct measure row = {.kind = kind, .source = source, .value = moments.mean};
    double freedom = moments.count - 1;
    row.unsure = moments.count < FEWEST_INSTANCES;
    if (!row.unsure)
        row.noise = (3 + 7 / freedom + 40 / (freedom * freedom)) *
                    sqrt(moments.squares / freedom / moments.count);
    return row;
}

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
    struct measure row = mean_of(MEASURE_SCOPE, 0, (struct moments){(double)count, mean, squares});
    row.count = count;
    row.noise += tick_of(trace);
    row.deviation = row.unsure ? 0 : sqrt(squares / (double)(count - 1));
    return row;
}

struct measure measure_of_samples(double value, uint64_t count, bool is_share)
{
    double spread = is_share ? MAX(1 - value, 0) : 1;
    return (struct measure){.kind = MEASURE_SAMPLES,
                            .count = count,
                            .value = value,
                            .noise = SAMPLE_ERRORS * value * sqrt(spread / (double)MAX(count, 1))};
}

static const char *take_name(struct measures *measures)
{
    const char *text = out_string(&measures->name);
    uint32_t id = pool_intern(&measures->names, text, strlen(text));
    measures->name.buffer.count = 0;
    measures->failed |= id == NO_INDEX || measures->name.failed;
    return id == NO_INDEX ? "" : pool_bytes(&measures->names, id);
}

static void add_share(struct measures *measures, struct measure *sum, const struct measure *row)
{
    sum->value += row->value;
    sum->count += row->count;
    sum->is_leaf &= row->is_leaf;
    sum->noise = hypot(sum->noise, row->noise);
    if (row->kind == MEASURE_THREAD) {
        uint32_t *next = measures->next_namesake.items;
        next[row->source] = next[sum->source];
        next[sum->source] = row->source + 1;
    }
}

/* Its name is what has been written to measures->name. Shares of one name add up. */
static void add(struct measures *measures, struct measure row)
{
    row.name = take_name(measures);
    row.model = row.model ? row.model : "";
    row.op = row.op ? row.op : "";
    row.file = row.file ? row.file : "";
    if (measure_kinds[row.kind].unit == UNIT_NS && !row.count) {
        if (VEC_PUSH(&measures->cut))
            *VEC_LAST(&measures->cut) = row;
        else
            measures->failed = true;
        return;
    }
    uintptr_t key[] = {row.kind, (uintptr_t)row.name, *row.model ? (uintptr_t)row.model : 0};
    uint32_t id = pool_intern(&measures->keys, key, sizeof key);
    if (id == NO_INDEX || !VEC_EXTEND(&measures->last_by_key, (size_t)id + 1) ||
        !VEC_RESERVE(&measures->rows, measures->rows.count + 1)) {
        measures->failed = true;
        return;
    }
    uint32_t *last = &measures->last_by_key.items[id];
    if (*last) {
        struct measure *earlier = &measures->rows.items[*last - 1];
        if (measure_kinds[row.kind].unit == UNIT_SHARE) {
            add_share(measures, earlier, &row);
            return;
        }
        row.namesakes = earlier->namesakes + 1;
    }
    measures->rows.items[measures->rows.count++] = row;
    *last = (uint32_t)measures->rows.count;
}

static void add_site(struct measures *measures, enum measure_kind kind, uint32_t site,
                     struct moments each)
{
    const struct trace *trace = measures->trace;
    const struct site_key *key = &trace->sites.items[site].key;
    struct site_figures *figures = &measures->analysis->sites.rows.items[site];
    const struct trace_function_total *total = &figures->on_target;
    struct measure row = measure_of_spans(trace, (uint64_t)each.count, each.mean, each.squares);
    row.kind = kind;
    row.source = site;
    row.is_leaf =
        kind == MEASURE_CALLER && figures->cpu == figures->self && total->cpu == total->self;
    if (!row.count && total->calls) {
        row.count = total->calls;
        row.value = (double)(kind == MEASURE_CALLER ? total->cpu : total->self) / (double)row.count;
    }
    if (!row.count && !figures->incomplete)
        return;
    if (kind != MEASURE_FUNCTION || figures->cpu == figures->self)
        bound_median(&row, &figures->each_cpu, tick_of(trace));
    const struct trace_symbol *symbol =
        key->kind == SITE_FUNCTION ? trace_find_symbol(trace, key->address) : NULL;
    row.file = symbol ? trace_text(trace, symbol->file) : NULL;
    if (kind == MEASURE_LAYER) {
        trace_model_name(trace, key->model, &measures->name);
        row.model = take_name(measures);
        row.op = trace_text(trace, key->name);
    }
    trace_site_name(trace, site, &measures->name);
    add(measures, row);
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

static void add_spans(struct measures *measures)
{
    static const enum measure_kind kinds[] = {[SITE_SCOPE] = MEASURE_SCOPE,
                                              [SITE_FUNCTION] = MEASURE_CALLER,
                                              [SITE_INTERRUPT] = MEASURE_INTERRUPT,
                                              [SITE_INFERENCE] = MEASURE_INFERENCE};
    const struct trace *trace = measures->trace;
    const struct filter *filter = &measures->analysis->filter;
    struct window window = filter_window(filter, trace);
    struct {
        struct moments cpu, self;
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
    }
    VEC_EACH (model, &measures->analysis->models.rows) {
        VEC_EACH (layer, &model->layers)
            add_site(measures, MEASURE_LAYER, layer->site, each[layer->site].cpu);
    }
    for (uint32_t site = 0; site < places.count; site++)
        places.items[site] = (struct place){trace->sites.items[site].key.address, site};
    VEC_SORT(&places, compare_places);
    VEC_EACH (place, &places) {
        uint32_t site = place->index;
        uint32_t kind = trace->sites.items[site].key.kind;
        if (kind < COUNT_OF(kinds))
            add_site(measures, kinds[kind], site, each[site].cpu);
        if (kind == SITE_FUNCTION)
            add_site(measures, MEASURE_FUNCTION, site, each[site].self);
    }
    VEC_FREE(&places);
    free(each);
}

static void add_samples(struct measures *measures, enum measure_kind kind)
{
    const struct sample_analysis *samples = &measures->analysis->samples;
    bool by_total = kind == MEASURE_SAMPLED_CALLER;
    for (uint32_t site = 0; site < samples->sites.rows.count; site++) {
        const struct cost *cost = &samples->sites.rows.items[site];
        int64_t weight = by_total ? cost->total : cost->self;
        if (weight <= 0)
            continue;
        double share = (double)weight / (double)MAX(samples->all.self, weight);
        struct measure row =
            measure_of_samples(share, by_total ? cost->total_samples : cost->self_samples, true);
        row.kind = kind;
        row.source = site;
        row.is_leaf = by_total && cost->total == cost->self;
        trace_site_name(measures->trace, site, &measures->name);
        add(measures, row);
    }
}

static double capacity_of(const struct measures *measures)
{
    return (double)MAX(measures->analysis->duration, 1) *
           (double)MAX(measures->trace->cpus.count, 1);
}

static bool stands_for_all(const struct trace *trace, uint32_t thread)
{
    return strcmp(trace_text(trace, trace->threads.items[thread].name), TRACE_ALL_THREADS) == 0;
}

/* The CPU time in a window that shows nothing of any thread. */
static double hidden_in(const struct trace *trace, struct window window)
{
    double hidden = 0;
    VEC_EACH (gap, &trace->gaps) {
        if (gap->cause != GAP_FUNCTIONS)
            hidden += (double)window_overlap(window, gap->start, gap->end);
    }
    return hidden;
}

/* With no scheduler events. */
static void add_thread_estimates(struct measures *measures)
{
    const struct trace *trace = measures->trace;
    const struct sample_analysis *samples = &measures->analysis->samples;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        struct measure row = {.kind = MEASURE_THREAD, .source = i};
        row.value =
            (double)analysis_thread_cpu(measures->analysis, trace, i) / capacity_of(measures);
        if (row.value <= 0 || thread->is_idle || thread->is_interrupts)
            continue;
        row.count = i < samples->threads.count ? samples->threads.items[i].cost.self_samples : 0;
        row.unsure = !row.count;
        row.noise = row.count ? SAMPLE_ERRORS * row.value / sqrt((double)row.count) : 0;
        trace_thread_name(trace, i, &measures->name);
        add(measures, row);
    }
}

/* Nanoseconds in each slice. */
struct sliced {
    double ns[SLICES];
};

static struct measure share_of_slices(enum measure_kind kind, uint32_t source,
                                      const struct sliced *part, const struct sliced *whole)
{
    struct moments moments = {0};
    double all_parts = 0;
    double all = 0;
    for (int slice = 0; slice < SLICES; slice++) {
        if (whole->ns[slice] < 1)
            continue;
        moments_add(&moments, part->ns[slice] / whole->ns[slice]);
        all_parts += part->ns[slice];
        all += whole->ns[slice];
    }
    struct measure row = mean_of(kind, source, moments);
    row.value = all > 0 ? all_parts / all : NAN;
    return row;
}

/* `known` is the time in which a known thread ran, and `seen` all the time in which one could have
 * been known. Gives how much longer a known thread ran than switches were off. */
static double share_out(const struct measures *measures, struct sliced *own, struct sliced *known,
                        struct sliced *seen)
{
    const struct trace *trace = measures->trace;
    int64_t duration = measures->analysis->duration;
    double lead = 0;
    struct window part = {.to = filter_window(&measures->analysis->filter, trace).from};
    for (int slice = 0; slice < SLICES; slice++) {
        int64_t length = duration / SLICES + (slice < duration % SLICES);
        part = (struct window){part.to, part.to + length};
        seen->ns[slice] = (double)length * (double)trace->cpus.count - hidden_in(trace, part);
        VEC_EACH (cpu, &trace->cpus) {
            size_t end = ROWS_UNTIL(&cpu->runs, start, part.to);
            for (size_t i = ROWS_UNTIL(&cpu->runs, end, part.from); i < end; i++) {
                const struct trace_run *run = &cpu->runs.items[i];
                double overlap = (double)window_overlap(part, run->start, run->end);
                if (stands_for_all(trace, run->thread)) {
                    seen->ns[slice] -= overlap;
                    lead -= overlap;
                } else {
                    own[run->thread].ns[slice] += (double)use_of_run(run, part).own;
                    known->ns[slice] += overlap;
                    lead += overlap;
                }
            }
        }
    }
    return lead;
}

/* Returns whether an idle thread gave the CPU's load. One that never ran gives the most. */
static bool add_threads(struct measures *measures)
{
    const struct trace *trace = measures->trace;
    struct sliced *own = calloc(trace->threads.count + 1, sizeof *own);
    if (!own) {
        measures->failed = true;
        return false;
    }
    struct sliced idle = {0};
    struct sliced known = {0};
    struct sliced seen = {0};
    bool has_idle = false;
    bool is_mostly_known = share_out(measures, own, &known, &seen) > 0;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        struct measure row = share_of_slices(MEASURE_THREAD, i, &own[i], &seen);
        bool is_starved = row.value == 0 && measures->analysis->threads.rows.items[i].starved;
        if (trace->threads.items[i].is_idle) {
            has_idle = true;
            for (int slice = 0; slice < SLICES; slice++)
                idle.ns[slice] += own[i].ns[slice];
        } else if (row.value > 0 || is_starved) {
            trace_thread_name(trace, i, &measures->name);
            add(measures, row);
        }
    }
    free(own);
    struct measure load = share_of_slices(MEASURE_CPU, 0, &idle, &known);
    if (!has_idle || !is_mostly_known || isnan(load.value))
        return false;
    load.value = MAX(1 - load.value, 0);
    out_text(&measures->name, "load");
    add(measures, load);
    return true;
}

static void add_bytes(struct measures *measures, enum measure_kind kind, uint32_t source,
                      uint64_t bytes)
{
    add(measures, (struct measure){.kind = kind, .source = source, .value = (double)bytes});
}

static void add_series(struct measures *measures, bool has_load)
{
    struct moments load = {0};
    VEC(struct place) places = {0};
    measures->failed |= !VEC_EXTEND(&places, measures->trace->series.count);
    for (uint32_t i = 0; i < places.count; i++)
        places.items[i] = (struct place){measures->trace->series.items[i].address, i};
    VEC_SORT(&places, compare_places);
    VEC_EACH (place, &places) {
        uint32_t i = place->index;
        const struct trace_series *series = &measures->trace->series.items[i];
        const struct series_figures *figures = &measures->analysis->series.rows.items[i];
        if (series_is_region(series) && figures->count) {
            trace_series_name(measures->trace, i, &measures->name);
            add_bytes(measures, series->kind == SERIES_STACK ? MEASURE_STACK : MEASURE_HEAP, i,
                      figures->peak);
        } else if (series->kind == SERIES_CPU_LOAD && !has_load) {
            VEC_EACH (point, &series->points) {
                if (point->value >= 0 && point->value <= 100)
                    moments_add(&load, point->value / 100);
            }
        }
    }
    VEC_FREE(&places);
    if (load.count > 0) {
        out_text(&measures->name, "load");
        add(measures, mean_of(MEASURE_CPU, 0, load));
    }
}

static void add_total(struct measures *measures, enum measure_kind kind, const char *name,
                      uint64_t bytes)
{
    if (!bytes)
        return;
    out_text(&measures->name, name);
    add_bytes(measures, kind, 0, bytes);
}

static void add_fixed_memory(struct measures *measures)
{
    const struct trace *trace = measures->trace;
    for (uint32_t i = 0; i < trace->models.count; i++) {
        const struct trace_model *model = &trace->models.items[i];
        uint64_t used = (uint64_t)model->arena_persistent + model->arena_scratch;
        if (used) {
            trace_model_name(trace, i, &measures->name);
            add_bytes(measures, MEASURE_ARENA, i, used);
        }
    }
    add_total(measures, MEASURE_RAM, "total", trace->memory_map.total.ram);
    add_total(measures, MEASURE_RAM, "outside stacks and heaps", trace->static_ram);
    add_total(measures, MEASURE_FLASH, "total", trace->memory_map.total.flash);
}

bool measures_make(struct measures *measures, const struct trace *trace, struct analysis *analysis)
{
    *measures = (struct measures){.trace = trace, .analysis = analysis};
    if (!VEC_EXTEND(&measures->next_namesake, trace->threads.count))
        return false;
    add_spans(measures);
    add_samples(measures, MEASURE_SAMPLES);
    add_samples(measures, MEASURE_SAMPLED_CALLER);
    if (!trace->has_scheduler)
        add_thread_estimates(measures);
    add_series(measures, trace->has_scheduler && add_threads(measures));
    add_fixed_memory(measures);
    return !measures->failed;
}

void measures_free(struct measures *measures)
{
    VEC_FREE(&measures->rows);
    VEC_FREE(&measures->cut);
    VEC_FREE(&measures->next_namesake);
    VEC_FREE(&measures->last_by_key);
    pool_free(&measures->names);
    pool_free(&measures->keys);
    out_free(&measures->name);
}

struct quantity measure_amount(enum measure_unit unit, double value)
{
    if (unit == UNIT_SHARE)
        return units_percent(value);
    int64_t whole = llround(MIN(value, 0x1p62));
    if (unit == UNIT_NS)
        return units_time(whole);
    return unit == UNIT_BYTES ? units_bytes((uint64_t)whole) : units_count((uint64_t)whole);
}

const char *measure_unit_name(enum measure_unit unit)
{
    static const char *const names[] = {"ns", "share", "bytes", "count"};
    return names[unit];
}

void measure_name(const struct measure *measure, struct out *out)
{
    out_printf(out, "%s%s%s", measure->model, *measure->model ? "/" : "", measure->name);
}

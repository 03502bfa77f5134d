#include "analysis/samples.h"

uint32_t samples_event(const struct trace *trace, const struct filter *filter)
{
    const struct trace_profile *profile = &trace->profile;
    if (filter->event && filter->event <= profile->events.count)
        return filter->event - 1;
    for (uint32_t event = 0; event < profile->events.count; event++) {
        if (profile->events.items[event].samples)
            return event;
    }
    return NO_INDEX;
}

bool samples_have_waits(const struct trace *trace)
{
    bool has_waits = false;
    VEC_EACH (event, &trace->profile.events)
        has_waits |= event->unit == WEIGHT_WAIT_NS;
    return has_waits;
}

static bool is_counted(const struct trace *trace, uint32_t event)
{
    return event != NO_INDEX && trace->profile.events.items[event].unit == WEIGHT_COUNT;
}

struct quantity samples_amount(const struct trace *trace, uint32_t event, int64_t weight)
{
    return is_counted(trace, event) ? units_count((uint64_t)weight) : units_time(weight);
}

const char *samples_unit(const struct trace *trace, uint32_t event)
{
    return is_counted(trace, event) ? "count" : "ns";
}

static uint32_t binary_of(const struct trace *trace, uint32_t stack)
{
    return trace->sites.items[profile_location(&trace->profile, stack)->site].key.binary;
}

int64_t sample_weight(const struct trace *trace, const struct filter *filter, struct window window,
                      const struct trace_sample *sample)
{
    if (!filter_has_thread(filter, sample->thread) ||
        (filter->cpu && (!sample->has_cpu || sample->cpu != filter->cpu - 1)) ||
        (filter->binary && binary_of(trace, sample->stack) != filter->binary))
        return 0;
    if (trace->profile.events.items[sample->event].unit == WEIGHT_WAIT_NS)
        return window_overlap(window, sample->time - sample->weight, sample->time);
    return window_holds(window, sample->time, sample->time) ? sample->weight : 0;
}

static void add_sample(struct cost *cost, int64_t weight)
{
    add_time(&cost->self, weight);
    cost->total = cost->self;
    cost->total_samples = ++cost->self_samples;
}

static void count_samples(struct sample_analysis *analysis, const struct trace *trace,
                          const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    uint32_t clock = NO_INDEX; /* a second clock measures the same time again */
    VEC_EACH (sample, &trace->profile.samples) {
        int64_t weight = sample_weight(trace, filter, window, sample);
        if (!weight)
            continue;
        struct thread_samples *thread = &analysis->threads.items[sample->thread];
        uint8_t unit = trace->profile.events.items[sample->event].unit;
        if (unit == WEIGHT_CPU_NS && clock == NO_INDEX)
            clock = sample->event;
        if (sample->event == clock || unit == WEIGHT_WAIT_NS)
            add_time(unit == WEIGHT_WAIT_NS ? &thread->wait : &thread->cpu, weight);
        add_sample(&analysis->events.rows.items[sample->event], weight);
        if (sample->event != analysis->event)
            continue;
        add_sample(&analysis->all, weight);
        add_sample(&thread->cost, weight);
        add_sample(&analysis->stacks.rows.items[sample->stack], weight);
        analysis->endings[sample->ending]++;
    }
}

void cost_charge(struct cost *cost, const struct cost *samples, bool is_leaf)
{
    if (cost->last_stack == samples->last_stack)
        return;
    cost->last_stack = samples->last_stack;
    add_time(&cost->total, samples->self);
    cost->total_samples += samples->self_samples;
    if (is_leaf) {
        add_time(&cost->self, samples->self);
        cost->self_samples += samples->self_samples;
    }
}

static uint32_t find_place(struct source_costs *table, struct source_place place)
{
    uint32_t id = pool_intern(&table->keys, &place, sizeof place);
    if (id == NO_INDEX || !VEC_EXTEND(&table->places, id) || !VEC_EXTEND(&table->costs.rows, id))
        return NO_INDEX;
    table->places.items[id - 1] = place;
    return id - 1;
}

struct location_rows {
    uint32_t file, line;
};

static bool place_locations(struct sample_analysis *analysis, const struct trace_profile *profile,
                            struct location_rows *rows)
{
    VEC_EACH (location, &profile->locations) {
        struct location_rows *row = rows++;
        if (!location->file)
            continue;
        row->file =
            find_place(&analysis->files, (struct source_place){location->file, 0, NO_INDEX});
        row->line =
            find_place(&analysis->lines,
                       (struct source_place){location->file, location->line, location->site});
        if (row->file == NO_INDEX || row->line == NO_INDEX)
            return false;
    }
    return true;
}

uint32_t samples_owning_frame(const struct trace_profile *profile, uint32_t stack)
{
    uint32_t called = profile_called_frame(profile, stack);
    text_id file = profile_location(profile, called)->file;
    while (stack != called && (!file || profile_location(profile, stack)->file != file))
        stack = profile->stacks.items[stack].caller;
    return stack;
}

static void charge_frames(struct sample_analysis *analysis, const struct trace *trace,
                          const struct location_rows *rows, uint32_t stack)
{
    const struct trace_profile *profile = &trace->profile;
    struct cost *samples = &analysis->stacks.rows.items[stack];
    uint32_t owner = samples_owning_frame(profile, stack);
    samples->last_stack = stack + 1;
    for (uint32_t at = stack; at != NO_INDEX; at = profile->stacks.items[at].caller) {
        const struct trace_location *location = profile_location(profile, at);
        uint32_t binary = binary_of(trace, at);
        cost_charge(&analysis->sites.rows.items[location->site], samples, at == stack);
        cost_charge(&analysis->owners.rows.items[location->site], samples, at == owner);
        if (binary)
            cost_charge(&analysis->binaries.rows.items[binary - 1], samples, at == stack);
        if (!location->file)
            continue;
        const struct location_rows *row = &rows[profile->stacks.items[at].location];
        cost_charge(&analysis->files.costs.rows.items[row->file], samples, at == stack);
        cost_charge(&analysis->lines.costs.rows.items[row->line], samples, at == stack);
    }
}

bool samples_update(struct sample_analysis *analysis, const struct trace *trace,
                    const struct filter *filter)
{
    const struct trace_profile *profile = &trace->profile;
    if (analysis->counted && analysis->counted == profile->samples.count)
        return true;
    samples_free(analysis);
    analysis->counted = profile->samples.count;
    analysis->event = samples_event(trace, filter);
    if (analysis->event == NO_INDEX)
        return true;
    struct location_rows *rows = calloc(profile->locations.count + 1, sizeof *rows);
    bool ready = rows && VEC_EXTEND(&analysis->events.rows, profile->events.count) &&
                 VEC_EXTEND(&analysis->stacks.rows, profile->stacks.count) &&
                 VEC_EXTEND(&analysis->sites.rows, trace->sites.count) &&
                 VEC_EXTEND(&analysis->owners.rows, trace->sites.count) &&
                 VEC_EXTEND(&analysis->binaries.rows, profile->binaries.count) &&
                 VEC_EXTEND(&analysis->threads, trace->threads.count) &&
                 place_locations(analysis, profile, rows);
    if (ready)
        count_samples(analysis, trace, filter);
    for (uint32_t stack = 0; ready && stack < profile->stacks.count; stack++) {
        if (analysis->stacks.rows.items[stack].self_samples)
            charge_frames(analysis, trace, rows, stack);
    }
    free(rows);
    return ready;
}

static void free_source_costs(struct source_costs *table)
{
    VEC_FREE(&table->places);
    VEC_FREE(&table->costs.rows);
    pool_free(&table->keys);
}

void samples_free(struct sample_analysis *analysis)
{
    VEC_FREE(&analysis->events.rows);
    VEC_FREE(&analysis->stacks.rows);
    VEC_FREE(&analysis->sites.rows);
    VEC_FREE(&analysis->owners.rows);
    VEC_FREE(&analysis->binaries.rows);
    VEC_FREE(&analysis->threads);
    free_source_costs(&analysis->files);
    free_source_costs(&analysis->lines);
    *analysis = (struct sample_analysis){.event = NO_INDEX};
}

bool neighbours_find(struct neighbours *neighbours, const struct call_tree *tree,
                     const struct trace *trace, uint32_t site)
{
    const struct call_node *nodes = tree->nodes.items;
    if (!VEC_EXTEND(&neighbours->callers.rows, trace->sites.count) ||
        !VEC_EXTEND(&neighbours->callees.rows, trace->sites.count))
        return false;
    VEC_EACH (leaf, &tree->nodes) {
        struct cost samples = {leaf->weight.self, .self_samples = leaf->weight.self_count,
                               .last_stack = (uint32_t)(leaf - nodes) + 1};
        for (const struct call_node *at = leaf; samples.self && at->parent != NO_INDEX;
             at = &nodes[at->parent]) {
            uint32_t caller = nodes[at->parent].site;
            if (at->site == site)
                cost_charge(&neighbours->own, &samples, at == leaf);
            if (at->site == site && caller != NO_INDEX)
                cost_charge(&neighbours->callers.rows.items[caller], &samples, at == leaf);
            if (caller == site)
                cost_charge(&neighbours->callees.rows.items[at->site], &samples, at == leaf);
        }
    }
    return true;
}

void neighbours_free(struct neighbours *neighbours)
{
    VEC_FREE(&neighbours->callers.rows);
    VEC_FREE(&neighbours->callees.rows);
}

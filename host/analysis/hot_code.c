#include "analysis/hot_code.h"

#include "analysis/samples.h"

static void tally_add(struct tally *sum, struct tally part)
{
    sum->samples += part.samples;
    add_time(&sum->weight, part.weight);
}

static bool sum_places(struct placed_samples *placed)
{
    const struct sample_places *places = &placed->places;
    placed->inside.count = 0;
    if (!VEC_EXTEND(&placed->inside, places->rows.count))
        return false;
    struct tally *inside = placed->inside.items;
    for (size_t i = 0; i < places->groups.count; i++)
        tally_add(&inside[places->groups.items[i].place], placed->groups.items[i]);
    for (size_t i = places->rows.count; i-- > 0;) {
        if (places->rows.items[i].parent != NO_INDEX)
            tally_add(&inside[places->rows.items[i].parent], inside[i]);
    }
    return true;
}

bool placed_samples_update(struct placed_samples *placed, const struct trace *trace,
                           const struct filter *filter)
{
    uint32_t event = samples_event(trace, filter);
    if (event == NO_INDEX || !trace->spans.count)
        return true;
    if (event != placed->event || !sample_places_still_hold(&placed->places, trace))
        placed_samples_free(placed);
    placed->event = event;
    if (!sample_places_update(&placed->places, trace) ||
        !VEC_EXTEND(&placed->groups, placed->places.groups.count))
        return false;
    struct window window = filter_window(filter, trace);
    for (; placed->counted < trace->profile.samples.count; placed->counted++) {
        const struct trace_sample *sample = &trace->profile.samples.items[placed->counted];
        int64_t weight = sample->event == event ? sample_weight(trace, filter, window, sample) : 0;
        if (weight)
            tally_add(&placed->groups.items[placed->places.sample_groups.items[placed->counted]],
                      (struct tally){1, weight});
    }
    return sum_places(placed);
}

void placed_samples_free(struct placed_samples *placed)
{
    sample_places_free(&placed->places);
    VEC_FREE(&placed->groups);
    VEC_FREE(&placed->inside);
    placed->counted = 0;
}

struct tally placed_in_site(const struct placed_samples *placed, uint32_t site)
{
    struct tally sum = {0};
    for (uint32_t place = map_get(&placed->places.first_by_site, site); place != NO_INDEX;
         place = placed->places.rows.items[place].next_of_site)
        tally_add(&sum, placed->inside.items[place]);
    return sum;
}

struct tally placed_in_thread(const struct placed_samples *placed, uint32_t thread)
{
    uint32_t place = sample_place_of_thread(&placed->places, thread);
    return place == NO_INDEX ? (struct tally){0} : placed->inside.items[place];
}

struct gathering {
    struct hot_code *code;
    const struct placed_samples *placed;
    const struct trace_profile *profile;
    const double *scales; /* of the weights, by place; or NULL */
    struct map functions; /* by site */
    struct pool lines;
};

static struct hot_function *find_function(struct gathering *gathering, uint32_t site)
{
    struct hot_code *code = gathering->code;
    uint32_t row = MAP_ROW(&gathering->functions, site, &code->functions, .site = site);
    return row == NO_INDEX ? NULL : &code->functions.items[row];
}

static bool charge_line(struct gathering *gathering, const struct trace_location *location,
                        struct tally tally)
{
    if (!location->file)
        return true;
    struct source_place place = {location->file, location->line, location->site};
    uint32_t id = pool_intern(&gathering->lines, &place, sizeof place);
    if (id == NO_INDEX || !VEC_EXTEND(&gathering->code->lines, id))
        return false;
    struct hot_line *line = &gathering->code->lines.items[id - 1];
    *line = (struct hot_line){place.site, place.file, place.line, line->tally};
    tally_add(&line->tally, tally);
    return true;
}

static bool charge_group(struct gathering *gathering, uint32_t group)
{
    const struct trace_profile *profile = gathering->profile;
    struct tally tally = gathering->placed->groups.items[group];
    const struct sample_group *row = &gathering->placed->places.groups.items[group];
    uint32_t stack = row->stack;
    if (gathering->scales)
        tally.weight = (int64_t)MIN((double)tally.weight * gathering->scales[row->place] + 0.5,
                                    (double)TRACE_MAX_TIME);
    uint32_t owner = samples_owning_frame(profile, stack);
    tally_add(&gathering->code->all, tally);
    for (uint32_t at = stack; at != NO_INDEX; at = profile->stacks.items[at].caller) {
        struct hot_function *function =
            find_function(gathering, profile_location(profile, at)->site);
        if (!function)
            return false;
        if (at == stack)
            tally_add(&function->self, tally);
        if (at == owner)
            tally_add(&function->own, tally);
        if (function->last_group != group + 1)
            tally_add(&function->total, tally);
        function->last_group = group + 1;
    }
    return charge_line(gathering, profile_location(profile, owner), tally);
}

static bool charge_inside(struct gathering *gathering, uint32_t top)
{
    const struct sample_places *places = &gathering->placed->places;
    for (uint32_t at = top; at != NO_INDEX; at = sample_place_after(places, at, top)) {
        for (uint32_t group = places->rows.items[at].first_group; group != NO_INDEX;
             group = places->groups.items[group].next) {
            if (gathering->placed->groups.items[group].samples && !charge_group(gathering, group))
                return false;
        }
    }
    return true;
}

static int compare_lines(const void *left, const void *right)
{
    const struct hot_line *a = left;
    const struct hot_line *b = right;
    if (a->site != b->site)
        return COMPARE(a->site, b->site);
    return a->tally.weight != b->tally.weight ? COMPARE(b->tally.weight, a->tally.weight)
                                              : COMPARE(a->line, b->line);
}

static int compare_functions(const void *left, const void *right)
{
    const struct hot_function *a = left;
    const struct hot_function *b = right;
    if (a->own.weight != b->own.weight)
        return COMPARE(b->own.weight, a->own.weight);
    if (a->own.samples != b->own.samples)
        return COMPARE(b->own.samples, a->own.samples);
    return a->total.weight != b->total.weight ? COMPARE(b->total.weight, a->total.weight)
                                              : COMPARE(a->site, b->site);
}

/* `first` leads to the others through `next_of_site`. */
static bool gather(struct hot_code *code, const struct placed_samples *placed,
                   const struct trace *trace, uint32_t first, const double *scales)
{
    struct gathering gathering = {code, placed, &trace->profile, .scales = scales};
    *code = (struct hot_code){0};
    bool done = true;
    for (uint32_t top = first; done && top != NO_INDEX;
         top = placed->places.rows.items[top].next_of_site)
        done = charge_inside(&gathering, top);
    VEC_SORT(&code->lines, compare_lines);
    for (size_t i = code->lines.count; done && i-- > 0;) {
        struct hot_function *function =
            &code->functions.items[map_get(&gathering.functions, code->lines.items[i].site)];
        function->first_line = (uint32_t)i;
        function->line_count++;
    }
    VEC_SORT(&code->functions, compare_functions);
    map_free(&gathering.functions);
    pool_free(&gathering.lines);
    return done;
}

bool hot_code_of_site(struct hot_code *code, const struct placed_samples *placed,
                      const struct trace *trace, uint32_t site)
{
    return gather(code, placed, trace, map_get(&placed->places.first_by_site, site), NULL);
}

bool hot_code_of_thread(struct hot_code *code, const struct placed_samples *placed,
                        const struct trace *trace, uint32_t thread)
{
    return gather(code, placed, trace, sample_place_of_thread(&placed->places, thread), NULL);
}

/* Gives each place the innermost of the model's layers that it is in, or NO_INDEX. */
static bool find_layers(uint32_t *by_place, const struct sample_places *places,
                        const struct model_figures *model)
{
    struct map by_site = {0};
    bool done = true;
    for (uint32_t i = 0; done && i < model->layers.count; i++)
        done = map_put(&by_site, model->layers.items[i].site, i);
    for (size_t i = 0; i < places->rows.count; i++) {
        const struct sample_place *place = &places->rows.items[i];
        by_place[i] = map_get(&by_site, place->site);
        if (by_place[i] == NO_INDEX && place->parent != NO_INDEX)
            by_place[i] = by_place[place->parent];
    }
    map_free(&by_site);
    return done;
}

/* Also gives the time of the layers in which no sample fell. */
static bool scale_to_layers(double *scales, int64_t *unsampled, const struct placed_samples *placed,
                            const struct model_figures *model)
{
    const struct sample_places *places = &placed->places;
    uint32_t *layers = calloc(places->rows.count, sizeof *layers);
    int64_t *sampled = calloc(model->layers.count + 1, sizeof *sampled);
    bool done = layers && sampled && find_layers(layers, places, model);
    for (size_t i = 0; done && i < places->groups.count; i++) {
        uint32_t layer = layers[places->groups.items[i].place];
        if (layer != NO_INDEX)
            add_time(&sampled[layer], placed->groups.items[i].weight);
    }
    for (size_t i = 0; done && i < places->rows.count; i++) {
        int64_t measured = layers[i] == NO_INDEX ? 0 : model->layers.items[layers[i]].own;
        scales[i] =
            measured > 0 && sampled[layers[i]] ? (double)measured / (double)sampled[layers[i]] : 1;
    }
    for (size_t i = 0; done && i < model->layers.count; i++)
        add_time(unsampled, sampled[i] ? 0 : MAX(model->layers.items[i].own, 0));
    free(layers);
    free(sampled);
    return done;
}

bool hot_code_of_model(struct hot_code *code, const struct placed_samples *placed,
                       const struct trace *trace, const struct model_figures *model)
{
    uint32_t first = map_get(&placed->places.first_by_site, model->inference);
    if (first == NO_INDEX || model->has_unknown_cpu ||
        trace->profile.events.items[placed->event].unit != WEIGHT_CPU_NS)
        return gather(code, placed, trace, first, NULL);
    *code = (struct hot_code){0};
    int64_t unsampled = 0;
    double *scales = calloc(placed->places.rows.count, sizeof *scales);
    bool done = scales && scale_to_layers(scales, &unsampled, placed, model) &&
                gather(code, placed, trace, first, scales);
    add_time(&code->all.weight, unsampled);
    free(scales);
    return done;
}

void hot_code_free(struct hot_code *code)
{
    VEC_FREE(&code->functions);
    VEC_FREE(&code->lines);
}

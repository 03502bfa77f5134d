#include "import/zephyr/unnamed.h"

/* One pass through a model: the layers of an inference, or those that rise in number outside one.
 */
struct pass {
    uint32_t inference;    /* its span, or NO_INDEX */
    uint32_t latest_layer; /* a row of `layers`, which leads to the earlier ones */
    uint32_t last_site;    /* of its main subgraph, or NO_INDEX */
    uint32_t group;
};

struct layer {
    uint32_t span, site;
    uint32_t earlier; /* of its pass, or NO_INDEX */
};

/* A set of groups has a bit for each. */
struct layer_site {
    uint32_t first_at_place; /* the first site of the same subgraph and number */
    uint32_t groups, groups_at_place;
    uint32_t endings; /* whole inferences that end with it */
};

struct sorting {
    struct trace *trace;
    uint32_t model;
    VEC(struct pass) passes;
    VEC(struct layer) layers;
    VEC(uint32_t) pass_of_thread; /* 1 + its latest */
    VEC(struct layer_site) sites;
    uint32_t group_count, lengths[MAX_UNNAMED_MODELS]; /* 0 until an inference shows it */
};

static const struct site_key *key_of(const struct sorting *sorting, uint32_t site)
{
    return &sorting->trace->sites.items[site].key;
}

static bool is_of(const struct sorting *sorting, uint32_t site, enum site_kind kind)
{
    return key_of(sorting, site)->kind == kind && key_of(sorting, site)->model == sorting->model;
}

static bool find_places(struct sorting *sorting)
{
    struct map places = {0};
    bool done = true;
    for (uint32_t site = 0; done && site < sorting->sites.count; site++) {
        if (!is_of(sorting, site, SITE_LAYER))
            continue;
        uint64_t place = map_pair(key_of(sorting, site)->subgraph, key_of(sorting, site)->index);
        done = map_get(&places, place) != NO_INDEX || map_put(&places, place, site);
        sorting->sites.items[site].first_at_place = map_get(&places, place);
    }
    map_free(&places);
    return done;
}

static bool goes_on_with(const struct sorting *sorting, const struct pass *pass,
                         const struct trace_span *layer)
{
    const struct site_key *key = key_of(sorting, layer->site);
    if (pass->inference != NO_INDEX) {
        const struct trace_span *inference = &sorting->trace->spans.items[pass->inference];
        if (!(inference->flags & SPAN_OPEN) && layer->start > inference->end)
            return false;
    }
    return key->subgraph || pass->last_site == NO_INDEX ||
           key->index > key_of(sorting, pass->last_site)->index;
}

static bool find_passes(struct sorting *sorting)
{
    for (uint32_t index = 0; index < sorting->trace->spans.count; index++) {
        const struct trace_span *span = &sorting->trace->spans.items[index];
        bool is_inference = is_of(sorting, span->site, SITE_INFERENCE);
        if (!is_inference && !is_of(sorting, span->site, SITE_LAYER))
            continue;
        uint32_t *latest = &sorting->pass_of_thread.items[span->thread];
        if (is_inference || !*latest ||
            !goes_on_with(sorting, &sorting->passes.items[*latest - 1], span)) {
            if (!VEC_PUSH(&sorting->passes))
                return false;
            *VEC_LAST(&sorting->passes) =
                (struct pass){is_inference ? index : NO_INDEX, NO_INDEX, NO_INDEX, NO_INDEX};
            *latest = (uint32_t)sorting->passes.count;
        }
        if (is_inference)
            continue;
        struct pass *pass = &sorting->passes.items[*latest - 1];
        if (!VEC_PUSH(&sorting->layers))
            return false;
        *VEC_LAST(&sorting->layers) = (struct layer){index, span->site, pass->latest_layer};
        pass->latest_layer = (uint32_t)sorting->layers.count - 1;
        if (!key_of(sorting, span->site)->subgraph)
            pass->last_site = span->site;
    }
    return true;
}

#define EACH_LAYER(layer, sorting, pass)                             \
    for (uint32_t layer = (pass)->latest_layer; (layer) != NO_INDEX; \
         (layer) = (sorting)->layers.items[layer].earlier)

static struct layer_site *site_of(struct sorting *sorting, uint32_t layer)
{
    return &sorting->sites.items[sorting->layers.items[layer].site];
}

static bool is_whole(const struct sorting *sorting, const struct pass *pass)
{
    return pass->inference != NO_INDEX && pass->last_site != NO_INDEX &&
           !sorting->trace->spans.items[pass->inference].flags;
}

/* A lone inference that ends early may have lost its last layers. */
static bool shows_length(const struct sorting *sorting, const struct pass *pass)
{
    return is_whole(sorting, pass) && sorting->sites.items[pass->last_site].endings > 1;
}

static uint32_t length_of(const struct sorting *sorting, const struct pass *pass)
{
    return pass->last_site == NO_INDEX ? 0 : key_of(sorting, pass->last_site)->index + 1;
}

/* The first that has no other operator in any of its places. One that shares a layer is better. */
static uint32_t choose_group(struct sorting *sorting, const struct pass *pass)
{
    uint32_t at_odds = 0, sharing = 0, fitting = NO_INDEX;
    EACH_LAYER (layer, sorting, pass) {
        const struct layer_site *site = site_of(sorting, layer);
        at_odds |= sorting->sites.items[site->first_at_place].groups_at_place & ~site->groups;
        sharing |= site->groups;
    }
    for (uint32_t group = 0; group < sorting->group_count; group++) {
        uint32_t length = sorting->lengths[group];
        if (at_odds >> group & 1 || (length && length_of(sorting, pass) > length) ||
            (length_of(sorting, pass) != length && shows_length(sorting, pass)))
            continue;
        if (sharing >> group & 1)
            return group;
        fitting = MIN(fitting, group);
    }
    return is_whole(sorting, pass) ? NO_INDEX : fitting;
}

static void join_group(struct sorting *sorting, struct pass *pass)
{
    pass->group = choose_group(sorting, pass);
    if (pass->group == NO_INDEX && sorting->group_count == MAX_UNNAMED_MODELS) {
        trace_warn(sorting->trace,
                   "its inferences have more than %d different lists of layers, and the last "
                   "model holds all the rest",
                   MAX_UNNAMED_MODELS);
        pass->group = MAX_UNNAMED_MODELS - 1;
    } else if (pass->group == NO_INDEX) {
        pass->group = sorting->group_count++;
        sorting->lengths[pass->group] = shows_length(sorting, pass) ? length_of(sorting, pass) : 0;
    }
    EACH_LAYER (layer, sorting, pass) {
        struct layer_site *site = site_of(sorting, layer);
        site->groups |= 1U << pass->group;
        sorting->sites.items[site->first_at_place].groups_at_place |= 1U << pass->group;
    }
}

/* The passes that say most go first. */
static void form_groups(struct sorting *sorting)
{
    VEC_EACH (pass, &sorting->passes) {
        if (is_whole(sorting, pass))
            sorting->sites.items[pass->last_site].endings++;
    }
    VEC_EACH (pass, &sorting->passes) {
        if (shows_length(sorting, pass))
            join_group(sorting, pass);
    }
    VEC_EACH (pass, &sorting->passes) {
        if (pass->group == NO_INDEX && is_whole(sorting, pass))
            join_group(sorting, pass);
    }
    VEC_EACH (pass, &sorting->passes) {
        if (pass->group == NO_INDEX)
            join_group(sorting, pass);
    }
}

static void move_span(struct trace *trace, uint32_t span, uint32_t model)
{
    struct site_key key = trace->sites.items[trace->spans.items[span].site].key;
    if (key.model == model)
        return;
    key.model = model;
    uint32_t site = trace_site(trace, key);
    if (site == NO_INDEX)
        return;
    trace->spans.items[span].site = site;
    trace->sites.items[site].first_span = MIN(trace->sites.items[site].first_span, span);
}

static void move_groups(struct sorting *sorting)
{
    struct trace *trace = sorting->trace;
    uint32_t models[MAX_UNNAMED_MODELS] = {sorting->model};
    uint64_t id = 0;
    for (uint32_t group = 1; group < sorting->group_count; group++) {
        while (map_get(&trace->models_by_id, id) != NO_INDEX)
            id++;
        models[group] = trace_model(trace, id);
    }
    /* A site goes with the first group that uses it, so that none is left without spans. */
    for (uint32_t site = 0; site < sorting->sites.count && !trace->failed; site++) {
        uint32_t groups = sorting->sites.items[site].groups;
        if (groups)
            trace->sites.items[site].key.model = models[__builtin_ctz(groups)];
    }
    VEC_EACH (pass, &sorting->passes) {
        if (pass->inference != NO_INDEX)
            move_span(trace, pass->inference, models[pass->group]);
        EACH_LAYER (layer, sorting, pass)
            move_span(trace, sorting->layers.items[layer].span, models[pass->group]);
    }
    trace->revision++;
}

bool split_unnamed_models(struct trace *trace)
{
    struct sorting sorting = {.trace = trace, .model = map_get(&trace->models_by_id, 0)};
    if (sorting.model == NO_INDEX || trace->failed)
        return false;
    if (VEC_EXTEND(&sorting.pass_of_thread, trace->threads.count) &&
        VEC_EXTEND(&sorting.sites, trace->sites.count) && find_places(&sorting) &&
        find_passes(&sorting))
        form_groups(&sorting);
    else
        trace_no_memory(trace);
    if (sorting.group_count > 1)
        move_groups(&sorting);
    VEC_FREE(&sorting.passes);
    VEC_FREE(&sorting.layers);
    VEC_FREE(&sorting.pass_of_thread);
    VEC_FREE(&sorting.sites);
    return sorting.group_count > 1 && !trace->failed;
}

/* Pairs the points of flows by name and id. */
#include "trace/flows.h"

#include "analysis/task_search.h"

struct flow {
    uint32_t task;
    VEC(struct round) rounds;
    struct map rounds_by_id; /* the latest to have it */
};

struct pairing {
    struct task_search *search;
    VEC(struct flow) flows;
    struct map flows_by_name;
    VEC(uint32_t) sources; /* by name: a bit for each source that has points of it */
};

static struct flow *flow_of(struct pairing *pairing, uint32_t site)
{
    const struct site_key *key = &pairing->search->trace->sites.items[site].key;
    struct tasks *tasks = pairing->search->tasks;
    uint32_t row = map_get(&pairing->flows_by_name, key->name);
    if (row != NO_INDEX)
        return &pairing->flows.items[row];
    if (key->index != FLOW_BEGIN)
        return NULL;
    if (!search_add_task(pairing->search, (struct task){TASK_FLOW, NO_INDEX, .site = site}) ||
        !map_put(&pairing->flows_by_name, key->name, (uint32_t)pairing->flows.count) ||
        !VEC_PUSH(&pairing->flows)) {
        tasks->failed = true;
        return NULL;
    }
    VEC_LAST(&pairing->flows)->task = (uint32_t)tasks->rows.count - 1;
    return VEC_LAST(&pairing->flows);
}

static void find_sources(struct pairing *pairing)
{
    const struct trace *trace = pairing->search->trace;
    VEC_EACH (mark, &trace->marks) {
        const struct site_key *key = &trace->sites.items[mark->site].key;
        if (key->kind != SITE_FLOW || mark->thread == NO_INDEX)
            continue;
        if (VEC_EXTEND(&pairing->sources, (size_t)key->name + 1))
            pairing->sources.items[key->name] |= 1U << trace->threads.items[mark->thread].source;
        else
            pairing->search->tasks->failed = true;
    }
}

/* A flow's end may be missed once any source that it passes through is out of sight. */
static int64_t last_known(const struct pairing *pairing, const struct trace_mark *mark)
{
    const struct task_search *search = pairing->search;
    uint32_t sources = pairing->sources.items[search->trace->sites.items[mark->site].key.name];
    int64_t time = trace_end(search->trace);
    for (uint32_t source = 0; sources >> source; source++) {
        if (sources >> source & 1)
            time = MIN(time, windows_next(&search->breaks[source], mark->time));
    }
    return time;
}

static struct round *begin_round(struct pairing *pairing, struct flow *flow,
                                 const struct trace_mark *mark)
{
    if (!map_put(&flow->rounds_by_id, (uint64_t)mark->values[0], (uint32_t)flow->rounds.count) ||
        !VEC_PUSH(&flow->rounds))
        return NULL;
    *VEC_LAST(&flow->rounds) =
        (struct round){mark->time,      mark->time, last_known(pairing, mark),
                       mark->values[1], NO_INDEX,   .is_open = true};
    return VEC_LAST(&flow->rounds);
}

/* A point after a gap or a reset may be another round's, so it is not taken. */
static void take_point(struct pairing *pairing, struct flow *flow, uint32_t index)
{
    struct tasks *tasks = pairing->search->tasks;
    const struct trace *trace = pairing->search->trace;
    const struct trace_mark *mark = &trace->marks.items[index];
    enum flow_point point = trace->sites.items[mark->site].key.index;
    uint32_t latest = map_get(&flow->rounds_by_id, (uint64_t)mark->values[0]);
    struct round *round = latest == NO_INDEX ? NULL : &flow->rounds.items[latest];
    if (round && (!round->is_open || mark->time > round->end))
        round = NULL;
    if (round && point != FLOW_STEP) {
        round->end = mark->time;
        round->is_open = round->is_abandoned = point == FLOW_BEGIN;
    }
    if (point == FLOW_BEGIN) {
        round = begin_round(pairing, flow, mark);
        tasks->failed |= !round;
    }
    if (round && VEC_PUSH(&tasks->points)) {
        *VEC_LAST(&tasks->points) = (struct flow_link){index, round->point};
        round->point = (uint32_t)tasks->points.count - 1;
    } else {
        tasks->failed |= round != NULL;
    }
}

void find_flows(struct task_search *search)
{
    const struct trace *trace = search->trace;
    struct pairing pairing = {.search = search};
    find_sources(&pairing);
    for (uint32_t i = 0; i < trace->marks.count && !search->tasks->failed; i++) {
        const struct trace_mark *mark = &trace->marks.items[i];
        bool is_point =
            trace->sites.items[mark->site].key.kind == SITE_FLOW && mark->thread != NO_INDEX;
        struct flow *flow = is_point ? flow_of(&pairing, mark->site) : NULL;
        if (flow)
            take_point(&pairing, flow, i);
    }
    VEC_EACH (flow, &pairing.flows) {
        VEC_EACH (round, &flow->rounds)
            search_add_round(search, &search->tasks->rows.items[flow->task], *round, 0);
        VEC_FREE(&flow->rounds);
        map_free(&flow->rounds_by_id);
    }
    VEC_FREE(&pairing.flows);
    VEC_FREE(&pairing.sources);
    map_free(&pairing.flows_by_name);
}

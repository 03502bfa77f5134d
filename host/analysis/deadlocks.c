#include "analysis/deadlocks.h"

#include "analysis/doubt.h"
#include "base/search.h"
#include "base/units.h"
#include "trace/names.h"
#include "trace/sources.h"

/* A cycle whose waits may have timeouts must last this long. */
#define LEAST_UNSURE_NS INT64_C(1000000000)

enum {
    WAITS_DESCRIBED = 4
};

struct wait_watch {
    size_t next_state;
    size_t waiting; /* 1 + the state that may be its last wait, or 0 */
    int64_t born;
};

/* Each wait leads to at most one other, that of its holder. */
struct link {
    struct last_wait wait;
    uint32_t next, walk; /* `walk` is 1 + the link from which it was first reached */
    int64_t held_since;
};

struct graph {
    const struct trace *trace;
    const struct locks *locks;
    VEC(struct link) links; /* by thread id, and then by time */
};

static struct last_wait wait_of(const struct trace *trace, const struct locks *locks,
                                uint32_t thread, const struct wait_watch *watch)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    const struct trace_state *state = &row->states.items[watch->waiting - 1];
    int64_t until = watch->waiting < row->states.count ? state[1].time : trace_end(trace);
    return (struct last_wait){thread,
                              state->cause,
                              thread_address(row),
                              watch->born,
                              state->time,
                              until,
                              trace_boot_end(trace, row->source, until),
                              state->timeout,
                              locks->sites.items[state->cause].joins};
}

/* A thread that was lost sight of and then shows up in the same boot has not waited for good. */
static bool is_settled_by(const struct trace *trace, uint32_t source,
                          const struct trace_state *wait, const struct trace_state *later)
{
    if (later->state == THREAD_EXITED)
        return true;
    int64_t end = trace_boot_end(trace, source, wait[1].time);
    return later != wait + 1 && later->time >= end && end < trace_source_end(trace, source);
}

static bool watch_thread(struct deadlock_analysis *deadlocks, const struct trace *trace,
                         const struct locks *locks, uint32_t thread)
{
    struct wait_watch *watch = &deadlocks->watches.items[thread];
    const struct trace_thread *row = &trace->threads.items[thread];
    while (watch->next_state < row->states.count) {
        const struct trace_state *state = &row->states.items[watch->next_state++];
        if (state->state == THREAD_UNKNOWN || state->state == THREAD_SUSPENDED)
            continue;
        if (watch->waiting &&
            is_settled_by(trace, row->source, &row->states.items[watch->waiting - 1], state)) {
            if (!VEC_PUSH(&deadlocks->settled))
                return false;
            *VEC_LAST(&deadlocks->settled) = wait_of(trace, locks, thread, watch);
        }
        bool may_be_last = state->state == THREAD_BLOCKED && state->cause != NO_INDEX &&
                           state->timeout != TIMEOUT_LIMITED &&
                           lock_site_has_holder(locks->sites.items[state->cause]);
        watch->waiting = may_be_last ? watch->next_state : 0;
        if (state->state == THREAD_EXITED)
            watch->born = state->time;
    }
    return true;
}

static int compare_links(const void *left, const void *right)
{
    const struct last_wait *a = &((const struct link *)left)->wait;
    const struct last_wait *b = &((const struct link *)right)->wait;
    return a->thread_id != b->thread_id ? COMPARE(a->thread_id, b->thread_id)
                                        : COMPARE(a->since, b->since);
}

/* The last wait of a thread, if it overlaps that one. */
static uint32_t find_link(const struct graph *graph, uint64_t thread_id,
                          const struct last_wait *during)
{
    size_t first = ROWS_BEFORE(&graph->links, wait.thread_id, thread_id);
    struct {
        const struct link *items;
        size_t count;
    } own = {graph->links.items + first,
             ROWS_UNTIL(&graph->links, wait.thread_id, thread_id) - first};
    size_t begun = ROWS_UNTIL(&own, wait.since, during->until);
    return begun && own.items[begun - 1].wait.until >= during->since ? (uint32_t)(first + begun - 1)
                                                                     : NO_INDEX;
}

/* Whether it still went on when recording ended, or was stopped by a crash. */
static bool is_seen_to_the_end(const struct trace *trace, const struct last_wait *wait)
{
    return wait->until == wait->boot_end ||
           is_frozen_between(trace, wait->thread, wait->until, wait->boot_end);
}

/* A thread cannot release a lock while it waits, so later losses do not matter. */
static void join_to_holder(const struct graph *graph, struct link *link)
{
    const struct trace *trace = graph->trace;
    const struct last_wait *wait = &link->wait;
    struct lock_site site = graph->locks->sites.items[wait->site];
    bool is_sure = wait->timeout == TIMEOUT_NEVER;
    link->next = NO_INDEX;
    link->held_since = wait->since;
    if (!is_sure && !is_seen_to_the_end(trace, wait))
        return;
    if (site.joins) {
        link->next = find_link(graph, trace->sites.items[wait->site].key.address, wait);
        return;
    }
    const struct lock *lock = &graph->locks->rows.items[site.lock];
    struct hold hold = lock_latest_hold(graph->locks, lock, trace, wait->until);
    if (hold.thread == NO_INDEX || (!is_sure && (lock->has_failed || hold.thread == wait->thread)))
        return;
    uint32_t next = find_link(graph, thread_address(&trace->threads.items[hold.thread]), wait);
    const struct last_wait *holder = next == NO_INDEX ? NULL : &graph->links.items[next].wait;
    if (holder && holder->thread == hold.thread && holder->born <= hold.start &&
        hold.start <= holder->since &&
        !lock_may_be_missed(lock, trace, hold.start, holder->since - 1)) {
        link->next = next;
        link->held_since = hold.start;
    }
}

static bool add_cycle(struct deadlock_analysis *deadlocks, const struct graph *graph,
                      uint32_t start)
{
    const struct link *links = graph->links.items;
    struct deadlock row = {deadlocks->members.count, .began = TRACE_MAX_TIME,
                           .until = TRACE_MAX_TIME, .is_certain = true};
    uint32_t earliest = start;
    for (uint32_t i = start; !row.count || i != start; i = links[i].next, row.count++) {
        const struct last_wait *wait = &links[i].wait;
        row.began = MIN(row.began, links[i].held_since);
        row.at = MAX(row.at, wait->since);
        row.until = MIN(row.until, wait->until);
        row.is_certain &= wait->timeout == TIMEOUT_NEVER;
        earliest = wait->since < links[earliest].wait.since ? i : earliest;
    }
    if (row.until - row.at < (row.is_certain ? 0 : LEAST_UNSURE_NS))
        return true;
    if (!VEC_EXTEND(&deadlocks->members, row.first + row.count) || !VEC_PUSH(&deadlocks->rows))
        return false;
    *VEC_LAST(&deadlocks->rows) = row;
    for (size_t place = 0; place < row.count; place++, earliest = links[earliest].next)
        deadlocks->members.items[row.first + place] = links[earliest].wait;
    return true;
}

static int compare_deadlocks(const void *left, const void *right)
{
    return COMPARE(((const struct deadlock *)left)->at, ((const struct deadlock *)right)->at);
}

static bool find_cycles(struct deadlock_analysis *deadlocks, struct graph *graph)
{
    struct link *links = graph->links.items;
    VEC_SORT(&graph->links, compare_links);
    VEC_EACH (link, &graph->links)
        join_to_holder(graph, link);
    for (uint32_t start = 0; start < graph->links.count; start++) {
        uint32_t i = start;
        for (; i != NO_INDEX && !links[i].walk; i = links[i].next)
            links[i].walk = start + 1;
        if (i != NO_INDEX && links[i].walk == start + 1 && !add_cycle(deadlocks, graph, i))
            return false;
    }
    VEC_SORT(&deadlocks->rows, compare_deadlocks);
    return true;
}

static bool add_link(struct graph *graph, struct last_wait wait)
{
    if (!VEC_PUSH(&graph->links))
        return false;
    VEC_LAST(&graph->links)->wait = wait;
    return true;
}

bool deadlocks_update(struct deadlock_analysis *deadlocks, const struct trace *trace,
                      const struct locks *locks)
{
    struct graph graph = {trace, .locks = locks};
    bool done = VEC_EXTEND(&deadlocks->watches, trace->threads.count);
    deadlocks->rows.count = deadlocks->members.count = 0;
    for (uint32_t thread = 0; done && thread < trace->threads.count; thread++) {
        const struct wait_watch *watch = &deadlocks->watches.items[thread];
        done = watch_thread(deadlocks, trace, locks, thread) &&
               (!watch->waiting || add_link(&graph, wait_of(trace, locks, thread, watch)));
    }
    VEC_EACH (wait, &deadlocks->settled)
        done = done && add_link(&graph, *wait);
    done = done && find_cycles(deadlocks, &graph);
    VEC_FREE(&graph.links);
    return done;
}

void deadlocks_free(struct deadlock_analysis *deadlocks)
{
    VEC_FREE(&deadlocks->rows);
    VEC_FREE(&deadlocks->members);
    VEC_FREE(&deadlocks->settled);
    VEC_FREE(&deadlocks->watches);
}

void deadlock_describe_wait(const struct deadlock_analysis *deadlocks, const struct trace *trace,
                            const struct deadlock *row, size_t place, struct out *out)
{
    const struct last_wait *wait = deadlock_member(deadlocks, row, place);
    trace_thread_name(trace, wait->thread, out);
    out_text(out, " waits for ");
    if (!wait->joins) {
        trace_object_name(trace, wait->site, out);
        out_text(out, ", which ");
    }
    trace_thread_name(trace, deadlock_member(deadlocks, row, place + 1)->thread, out);
    out_text(out, wait->joins ? " to end" : " holds");
}

void deadlock_describe(const struct deadlock_analysis *deadlocks, const struct trace *trace,
                       const struct deadlock *row, struct out *out)
{
    out_printf(out, "deadlock at %s: ", units_instant(row->at).text);
    for (size_t place = 0; place < MIN(row->count, WAITS_DESCRIBED); place++) {
        out_text(out, place ? "; " : "");
        deadlock_describe_wait(deadlocks, trace, row, place, out);
    }
    if (row->count > WAITS_DESCRIBED)
        out_printf(out, "; and %zu more", row->count - WAITS_DESCRIBED);
}

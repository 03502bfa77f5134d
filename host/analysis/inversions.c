#include "analysis/inversions.h"

#include "base/search.h"
#include "trace/sources.h"

/* A third thread that takes less of a wait than this is not why it was long. */
#define BLAMED_SHARE 0.1

enum {
    LONGEST_CHAIN = 8 /* of holders that wait for one another */
};

struct intrusion {
    uint32_t thread;
    int64_t time;
};

/* One wait, for as long as one thread held the lock. */
struct episode {
    const struct locks *locks;
    struct inversion_key key;
    struct window time;
    int32_t priority; /* the waiter's */
    int64_t intruded;
    VEC(struct intrusion) intrusions;
    struct map intrusions_by_thread;
    bool failed;
};

/* A first priority that is stated late applies backwards. The thread must have one. */
static int32_t priority_at(const struct trace_thread *thread, int64_t time)
{
    size_t stated = ROWS_UNTIL(&thread->priorities, time, time);
    return thread->priorities.items[stated ? stated - 1 : 0].priority;
}

static bool is_less_urgent(const struct trace_thread *thread, int64_t time, int32_t priority)
{
    return !thread->is_idle && thread->priorities.count && priority_at(thread, time) > priority;
}

static void add_intrusion(struct episode *episode, uint32_t thread, int64_t time)
{
    uint32_t row =
        MAP_ROW(&episode->intrusions_by_thread, thread, &episode->intrusions, .thread = thread);
    if (row == NO_INDEX)
        episode->failed = true;
    else
        add_time(&episode->intrusions.items[row].time, time);
}

/* Intruders on several CPUs delay the holder side by side, so the CPU with the most counts. */
static void find_intruders(struct episode *episode, const struct trace *trace, struct window kept)
{
    int64_t most = 0;
    struct cpu_range cpus = trace_cpus_of(trace, trace->threads.items[episode->key.waiter].source);
    for (uint32_t index = cpus.first; index < cpus.end; index++) {
        const struct trace_cpu *cpu = &trace->cpus.items[index];
        int64_t on_cpu = 0;
        for (size_t i = ROWS_UNTIL(&cpu->runs, end, kept.from);
             i < cpu->runs.count && cpu->runs.items[i].start < kept.to; i++) {
            const struct trace_run *run = &cpu->runs.items[i];
            if (!is_less_urgent(&trace->threads.items[run->thread], MAX(run->start, kept.from),
                                episode->priority))
                continue;
            int64_t length = window_overlap(kept, run->start, run->end);
            on_cpu += length;
            add_intrusion(episode, run->thread, length);
        }
        most = MAX(most, on_cpu);
    }
    add_time(&episode->intruded, most);
}

/* The holds that a thread waited for in one blocked state, which has ended. */
struct hold_walk {
    const struct lock *lock; /* NULL if it waited for something else */
    const struct trace_state *after;
    uint32_t waiter;
    struct window time;
    size_t next;
};

static struct hold_walk walk_holds(const struct locks *locks, const struct trace *trace,
                                   uint32_t waiter, const struct trace_state *state,
                                   struct window time)
{
    uint32_t row = state->cause == NO_INDEX ? NO_INDEX : locks->sites.items[state->cause].lock;
    if (row == NO_INDEX)
        return (struct hold_walk){0};
    const struct lock *lock = &locks->rows.items[row];
    return (struct hold_walk){lock, &state[1], waiter, time,
                              lock_change_at(lock, trace, time.from)};
}

/* `part` is the time in which the hold kept the thread waiting. */
static bool next_hold(struct hold_walk *walk, const struct locks *locks, const struct trace *trace,
                      struct hold *hold, struct window *part)
{
    while (walk->lock && walk->next < walk->lock->changes.count) {
        *hold = lock_hold(locks, walk->lock, trace, walk->next++);
        if (hold->start >= walk->time.to)
            break;
        *part = (struct window){MAX(hold->start, walk->time.from), MIN(hold->end, walk->time.to)};
        if (lock_is_really_held(walk->lock, *hold, walk->after) && hold->thread != walk->waiter &&
            part->from < part->to)
            return true;
    }
    return false;
}

/* What runs while a holder sleeps delays nobody, so only its time in the ready state counts. While
 * it waits for another lock, that of the next holder does. */
static void follow_holder(struct episode *episode, const struct trace *trace, uint32_t thread,
                          struct window time, unsigned depth)
{
    const struct trace_thread *holder = &trace->threads.items[thread];
    size_t begun = ROWS_UNTIL(&holder->states, time, time.from);
    for (size_t i = begun ? begun - 1 : 0;
         i < holder->states.count && holder->states.items[i].time < time.to; i++) {
        const struct trace_state *state = &holder->states.items[i];
        bool has_ended = i + 1 < holder->states.count;
        struct window part = {MAX(state->time, time.from),
                              has_ended ? MIN(state[1].time, time.to) : time.to};
        if (state->state == THREAD_READY)
            find_intruders(episode, trace, part);
        if (state->state != THREAD_BLOCKED || !has_ended || depth == LONGEST_CHAIN)
            continue;
        struct hold_walk walk = walk_holds(episode->locks, trace, thread, state, part);
        for (struct hold hold; next_hold(&walk, episode->locks, trace, &hold, &part);)
            follow_holder(episode, trace, hold.thread, part, depth + 1);
    }
}

static uint32_t find_culprit(const struct episode *episode)
{
    struct intrusion longest = {NO_INDEX, 0};
    if ((double)episode->intruded < BLAMED_SHARE * (double)(episode->time.to - episode->time.from))
        return NO_INDEX;
    VEC_EACH (intrusion, &episode->intrusions)
        longest = intrusion->time > longest.time ? *intrusion : longest;
    return longest.thread;
}

static bool add_episode(struct inversion_analysis *inversions, const struct episode *episode)
{
    uint32_t id = pool_intern(&inversions->keys, &episode->key, sizeof episode->key);
    if (id == NO_INDEX || !VEC_EXTEND(&inversions->rows, id))
        return false;
    struct inversion *row = &inversions->rows.items[id - 1];
    int64_t blocked = episode->time.to - episode->time.from;
    row->key = episode->key;
    row->count++;
    add_time(&row->blocked, blocked);
    add_time(&row->intruded, episode->intruded);
    if (blocked > row->worst) {
        row->worst = blocked;
        row->worst_at = episode->time.from;
    }
    return true;
}

static bool take_wait(struct inversion_analysis *inversions, const struct trace *trace,
                      uint32_t waiter, const struct trace_state *state)
{
    const struct locks *locks = &inversions->locks;
    struct window time = {state[0].time, state[1].time};
    int32_t priority = priority_at(&trace->threads.items[waiter], state->time);
    bool has_woken = state[1].state == THREAD_READY || state[1].state == THREAD_RUNNING;
    struct hold_walk walk = walk_holds(locks, trace, waiter, state, time);
    for (struct hold hold; next_hold(&walk, locks, trace, &hold, &time);) {
        /* The holder is judged as it took the lock, before it could inherit a priority. */
        if (!is_less_urgent(&trace->threads.items[hold.thread], hold.start, priority))
            continue;
        struct episode episode = {
            locks, {waiter, state->cause, hold.thread, NO_INDEX}, time, .priority = priority};
        follow_holder(&episode, trace, hold.thread, time, 1);
        episode.key.intruder = find_culprit(&episode);
        VEC_FREE(&episode.intrusions);
        map_free(&episode.intrusions_by_thread);
        /* Only its end shows that a wait is bounded. */
        bool counts = episode.key.intruder != NO_INDEX || hold.end <= time.to || has_woken;
        if (episode.failed || (counts && !add_episode(inversions, &episode)))
            return false;
    }
    return true;
}

bool inversions_update(struct inversion_analysis *inversions, const struct trace *trace,
                       const struct filter *filter)
{
    if (!locks_update(&inversions->locks, trace) ||
        !VEC_EXTEND(&inversions->next_states, trace->threads.count))
        return false;
    struct window window = filter_window(filter, trace);
    for (uint32_t waiter = 0; waiter < trace->threads.count; waiter++) {
        const struct trace_thread *thread = &trace->threads.items[waiter];
        if (!filter_has_thread(filter, waiter) || !thread->priorities.count)
            continue;
        for (size_t *next = &inversions->next_states.items[waiter];
             *next + 1 < thread->states.count; ++*next) {
            const struct trace_state *state = &thread->states.items[*next];
            if (state->state == THREAD_BLOCKED &&
                window_holds(window, state[0].time, state[1].time) &&
                !take_wait(inversions, trace, waiter, state))
                return false;
        }
    }
    return true;
}

void inversions_free(struct inversion_analysis *inversions)
{
    VEC_FREE(&inversions->rows);
    VEC_FREE(&inversions->next_states);
    pool_free(&inversions->keys);
    locks_free(&inversions->locks);
}

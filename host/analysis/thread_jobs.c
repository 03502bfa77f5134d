/* Finds the threads that are released regularly, and which of their waits ends in the release. */
#include "analysis/interrupts.h"
#include "analysis/sums.h"
#include "analysis/task_search.h"
#include "analysis/threads.h"

enum {
    KINDS_TRIED = 3 /* of wait, from the one that a thread spends longest in */
};

#define SAME_PERIOD 0.05

struct ended_wait {
    size_t state;
    int64_t length, signal;
    uint32_t kind;
};

struct kind_of_wait {
    int64_t total, longest;
    uint32_t index;
};

struct waits {
    VEC(struct ended_wait) rows; /* those that ended */
    VEC(struct kind_of_wait) kinds;
    struct map kinds_by_key;
    size_t span_hint;
};

static bool is_wait(const struct trace_state *state)
{
    return state->state == THREAD_BLOCKED || state->state == THREAD_ASLEEP ||
           state->state == THREAD_SUSPENDED;
}

static bool is_runnable(const struct trace_state *state)
{
    return state->state == THREAD_READY || state->state == THREAD_RUNNING;
}

/* Waits are of one kind if they are for the same object or, where that is not known, waker. */
static bool add_wait(struct waits *waits, const struct trace *trace,
                     const struct trace_thread *thread, size_t index)
{
    const struct trace_state *state = &thread->states.items[index];
    uint32_t waker = state[1].state == THREAD_READY ? state[1].cause : NO_INDEX;
    const struct trace_span *interrupt =
        waker != NO_INDEX && trace->threads.items[waker].is_interrupts
            ? interrupt_from(trace, waker, state[1].time, &waits->span_hint)
            : NULL;
    uint64_t key = map_pair(state->state, state->cause);
    if (state->state != THREAD_ASLEEP && state->cause == NO_INDEX)
        key = interrupt ? map_pair(THREAD_STATE_COUNT, interrupt->site)
                        : map_pair(THREAD_STATE_COUNT + 1, waker);
    struct ended_wait wait = {index, state[1].time - state->time,
                              interrupt ? MAX(interrupt->start, state->time) : state[1].time,
                              MAP_ROW(&waits->kinds_by_key, key, &waits->kinds, 0)};
    if (wait.kind == NO_INDEX || !VEC_PUSH(&waits->rows))
        return false;
    struct kind_of_wait *kind = &waits->kinds.items[wait.kind];
    *kind = (struct kind_of_wait){kind->total + wait.length, MAX(kind->longest, wait.length),
                                  wait.kind};
    *VEC_LAST(&waits->rows) = wait;
    return true;
}

/* It lasts until state `end`, unless the trace loses sight of the thread. A last wait that never
 * ends is taken for the release's if it looks the same. */
static struct activation activation_after(const struct trace *trace, uint32_t thread,
                                          const struct ended_wait *wait, size_t end,
                                          size_t *run_hint)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    const struct trace_state *release = &row->states.items[wait->state];
    struct activation activation = {wait->signal,
                                    .start = -1,
                                    .end = trace_end(trace),
                                    .is_open = true,
                                    .can_queue = release->state == THREAD_BLOCKED,
                                    .is_last = true};
    for (size_t i = wait->state + 1; i < row->states.count; i++) {
        const struct trace_state *state = &row->states.items[i];
        const struct trace_run *run = run_of_state(trace, thread, state, run_hint);
        if (run && activation.start < 0)
            activation.start = state->time;
        activation.cpu += run ? trace_run_cpu(run) : 0;
        bool is_lost = !is_runnable(state) && !is_wait(state);
        bool never_ends = is_wait(state) && (i + 1 == row->states.count || !is_runnable(state + 1));
        if (i == end || is_lost ||
            (never_ends && state->state == release->state && state->cause == release->cause)) {
            activation.end = state->time;
            activation.is_open = state->state == THREAD_UNKNOWN;
            activation.is_last = i != end;
            break;
        }
    }
    activation.start = activation.start < 0 ? activation.end : activation.start;
    return activation;
}

struct candidate {
    struct activations activations;
    struct rhythm rhythm;
};

static struct candidate try_waits(struct task_search *search, uint32_t thread,
                                  const struct waits *waits, uint32_t kind, int64_t shortest)
{
    struct candidate candidate = {0};
    const struct ended_wait *previous = NULL;
    size_t run_hint = 0;
    for (size_t i = 0; i <= waits->rows.count && !search->tasks->failed; i++) {
        const struct ended_wait *wait = i < waits->rows.count ? &waits->rows.items[i] : NULL;
        if (wait && (wait->kind != kind || wait->length < shortest))
            continue;
        if (previous && VEC_PUSH(&candidate.activations.rows))
            *VEC_LAST(&candidate.activations.rows) = activation_after(
                search->trace, thread, previous, wait ? wait->state : SIZE_MAX, &run_hint);
        else
            search->tasks->failed |= previous != NULL;
        previous = wait;
    }
    candidate.rhythm = rhythm_of(search, &candidate.activations);
    return candidate;
}

/* A round may itself sleep for short whiles. */
static struct candidate try_kind(struct task_search *search, uint32_t thread,
                                 const struct waits *waits, const struct kind_of_wait *kind)
{
    struct candidate candidate = try_waits(search, thread, waits, kind->index, 0);
    if (candidate.rhythm.period)
        return candidate;
    VEC_FREE(&candidate.activations.rows);
    return try_waits(search, thread, waits, kind->index, kind->longest / 4);
}

/* What follows a release in its round is no steadier than the release. */
static bool is_better(struct rhythm rhythm, struct rhythm best)
{
    if (!best.period)
        return rhythm.period != 0;
    return (double)llabs(rhythm.period - best.period) <= SAME_PERIOD * (double)best.period &&
           rhythm.unsteadiness < best.unsteadiness / 2;
}

static int compare_kinds(const void *left, const void *right)
{
    return COMPARE(((const struct kind_of_wait *)right)->total,
                   ((const struct kind_of_wait *)left)->total);
}

static void find_job(struct task_search *search, uint32_t thread, int64_t hidden)
{
    const struct trace_thread *row = &search->trace->threads.items[thread];
    struct waits waits = {0};
    for (size_t i = 0; i + 1 < row->states.count; i++) {
        if (is_wait(&row->states.items[i]) && is_runnable(&row->states.items[i + 1]))
            search->tasks->failed |= !add_wait(&waits, search->trace, row, i);
    }
    VEC_SORT(&waits.kinds, compare_kinds);
    struct candidate best = {0};
    for (size_t i = 0; i < MIN(waits.kinds.count, KINDS_TRIED); i++) {
        struct candidate candidate = try_kind(search, thread, &waits, &waits.kinds.items[i]);
        bool wins = is_better(candidate.rhythm, best.rhythm);
        struct candidate loser = wins ? best : candidate;
        VEC_FREE(&loser.activations.rows);
        best = wins ? candidate : best;
    }
    VEC_FREE(&waits.rows);
    VEC_FREE(&waits.kinds);
    map_free(&waits.kinds_by_key);
    if (best.rhythm.period)
        search_add_job(search, (struct task){TASK_THREAD, thread, NO_INDEX, .hidden = hidden},
                       &best.activations, best.rhythm);
    VEC_FREE(&best.activations.rows);
}

static int64_t summed_time(const struct task_search *search, uint32_t source)
{
    int64_t time = 0;
    for (size_t i = 0; i < search->trace->periods.count; i++) {
        const struct trace_period *period = &search->trace->periods.items[i];
        if (sums_switches(search->trace, (struct rows_range){i, i + 1}, source))
            time += window_overlap(search->window, period->start, period->end);
    }
    return time;
}

void find_thread_jobs(struct task_search *search)
{
    const struct trace *trace = search->trace;
    int64_t summed[TRACE_MAX_SOURCES + 1] = {0};
    for (uint32_t source = 0; source <= trace->sources.count; source++)
        summed[source] = summed_time(search, source);
    for (uint32_t i = 0; i < trace->threads.count && !search->tasks->failed; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        if (!thread->is_idle && !thread->is_recorder && filter_has_thread(search->filter, i))
            find_job(search, i, summed[thread->source]);
    }
}

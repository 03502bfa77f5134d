#include "analysis/still_blocked.h"

#include "analysis/doubt.h"
#include "analysis/sums.h"

/* A thread whose state is hidden by totals is listed once it has not run for so long. */
#define LEAST_SUMMED_WAIT_NS INT64_C(1000000000)

struct survey {
    const struct trace *trace;
    const struct analysis *analysis;
    int64_t end;
    struct map living_by_id;
    VEC(struct blocked_thread) deadlocked; /* by thread; zeroed for any other */
    VEC(int64_t) summed_until; /* by thread: the end of the last period in which it ran */
};

static int64_t end_for(const struct survey *survey, uint32_t thread)
{
    const struct trace *trace = survey->trace;
    return MIN(survey->end, trace_source_end(trace, trace->threads.items[thread].source));
}

/* The state that a thread is in as recording ends, or NULL. That end makes every state unknown. */
static const struct trace_state *last_state(const struct survey *survey, uint32_t thread)
{
    const struct trace *trace = survey->trace;
    const struct trace_thread *row = &trace->threads.items[thread];
    int64_t end = end_for(survey, thread);
    size_t begun = ROWS_UNTIL(&row->states, time, end);
    if (!begun)
        return NULL;
    const struct trace_state *state = &row->states.items[begun - 1];
    bool is_cut = state->state == THREAD_UNKNOWN && begun > 1 &&
                  (state->time == end || is_frozen_between(trace, thread, state->time, end));
    return state - is_cut;
}

/* Its deadlock holds a thread also where the trace has since lost sight of it. */
static bool list_deadlocked(struct survey *survey)
{
    const struct deadlock_analysis *deadlocks = &survey->analysis->deadlocks;
    const struct trace *trace = survey->trace;
    if (!VEC_EXTEND(&survey->deadlocked, trace->threads.count))
        return false;
    VEC_EACH (row, &deadlocks->rows) {
        for (size_t place = 0; place < row->count; place++) {
            const struct last_wait *wait = deadlock_member(deadlocks, row, place);
            int64_t end = end_for(survey, wait->thread);
            const struct trace_state *state = last_state(survey, wait->thread);
            if (row->at <= end && end <= wait->boot_end && state && state->state != THREAD_EXITED &&
                state->time <= wait->until)
                survey->deadlocked.items[wait->thread] =
                    (struct blocked_thread){wait->thread,
                                            wait->site,
                                            deadlock_member(deadlocks, row, place + 1)->thread,
                                            wait->since,
                                            end,
                                            wait->timeout,
                                            .is_deadlocked = true,
                                            .has_holder = true};
        }
    }
    return true;
}

static bool list_living(struct survey *survey)
{
    for (uint32_t thread = 0; thread < survey->trace->threads.count; thread++) {
        const struct trace_state *state = last_state(survey, thread);
        if (state && state->state != THREAD_EXITED &&
            !map_put(&survey->living_by_id, thread_address(&survey->trace->threads.items[thread]),
                     thread))
            return false;
    }
    return true;
}

static bool list_summed(struct survey *survey)
{
    const struct trace *trace = survey->trace;
    if (!VEC_EXTEND(&survey->summed_until, trace->threads.count))
        return false;
    struct rows_range sums = sums_of(trace, periods_in(trace, (struct window){0, survey->end}));
    for (size_t i = sums.first; i < sums.end; i++) {
        const struct trace_sum *sum = &trace->sums.items[i];
        if (sum->thread != NO_INDEX && (sum->count || sum->cpu))
            survey->summed_until.items[sum->thread] = trace->periods.items[sum->period].end;
    }
    return true;
}

/* Whether nothing but summed switches has kept its state unknown from then on. */
static bool is_only_summed(const struct survey *survey, uint32_t thread, int64_t since)
{
    const struct trace *trace = survey->trace;
    int64_t end = end_for(survey, thread);
    uint32_t source = trace->threads.items[thread].source;
    EACH_GAP_AFTER (gap, trace, source, since - 1) {
        if (since <= gap->start && gap->start < end)
            return false;
    }
    return sums_switches(trace, periods_in(trace, (struct window){since, since}), source) &&
           trace_boot_end(trace, source, since) >= end;
}

static void find_holder(const struct survey *survey, struct blocked_thread *row)
{
    const struct trace *trace = survey->trace;
    const struct locks *locks = &survey->analysis->inversions.locks;
    struct lock_site site = locks->sites.items[row->site];
    if (site.joins)
        row->holder = map_get(&survey->living_by_id, trace->sites.items[row->site].key.address);
    if (site.lock == NO_INDEX)
        return;
    const struct lock *lock = &locks->rows.items[site.lock];
    struct hold hold = lock_latest_hold(locks, lock, trace, row->until);
    row->has_holder = !lock->is_semaphore;
    if (hold.thread == NO_INDEX || (lock->is_semaphore && hold.thread == row->thread) ||
        lock_may_be_missed(lock, trace, hold.start, row->until - 1))
        return;
    const struct trace_state *state = last_state(survey, hold.thread);
    row->holder = hold.thread;
    row->holder_has_ended = state && state->state == THREAD_EXITED;
}

static struct blocked_thread wait_in(const struct survey *survey, uint32_t thread,
                                     const struct trace_state *state, int64_t until)
{
    struct blocked_thread row = {thread,      state->cause, NO_INDEX,
                                 state->time, until,        .timeout = state->timeout};
    if (row.site != NO_INDEX)
        find_holder(survey, &row);
    return row;
}

/* Totals do not say what became of a thread, but they do say whether it ran. */
static bool find_wait(const struct survey *survey, uint32_t thread, struct blocked_thread *row)
{
    const struct trace_thread *owner = &survey->trace->threads.items[thread];
    const struct trace_state *state = last_state(survey, thread);
    int64_t end = end_for(survey, thread);
    if (!state || owner->is_recorder || owner->is_idle)
        return false;
    if (state->state == THREAD_BLOCKED) {
        bool is_last = state == VEC_LAST(&owner->states);
        *row = wait_in(survey, thread, state, is_last ? end : MIN(state[1].time, end));
        return true;
    }
    if (state->state != THREAD_UNKNOWN || !is_only_summed(survey, thread, state->time))
        return false;
    int64_t ran_until = survey->summed_until.items[thread];
    enum thread_state before = state == owner->states.items ? THREAD_UNKNOWN : state[-1].state;
    if (ran_until <= state->time && before == THREAD_BLOCKED) {
        *row = wait_in(survey, thread, state - 1, end);
        return true;
    }
    *row = (struct blocked_thread){thread, NO_INDEX,         NO_INDEX, MAX(ran_until, state->time),
                                   end,    .is_summed = true};
    return (ran_until > state->time || before == THREAD_RUNNING) &&
           end - row->since >= LEAST_SUMMED_WAIT_NS;
}

static bool add_thread(struct still_blocked *blocked, const struct survey *survey, uint32_t thread)
{
    struct blocked_thread row = survey->deadlocked.items[thread];
    if (!row.is_deadlocked && !find_wait(survey, thread, &row))
        return true;
    if (!VEC_PUSH(&blocked->rows))
        return false;
    *VEC_LAST(&blocked->rows) = row;
    return true;
}

bool still_blocked_find(struct still_blocked *blocked, const struct trace *trace,
                        const struct analysis *analysis)
{
    struct survey survey = {
        trace, analysis, .end = MIN(filter_window(&analysis->filter, trace).to, trace_end(trace))};
    bool done = list_deadlocked(&survey) && list_living(&survey) && list_summed(&survey);
    for (uint32_t thread = 0; done && thread < trace->threads.count; thread++)
        done =
            !filter_has_thread(&analysis->filter, thread) || add_thread(blocked, &survey, thread);
    map_free(&survey.living_by_id);
    VEC_FREE(&survey.deadlocked);
    VEC_FREE(&survey.summed_until);
    return done;
}

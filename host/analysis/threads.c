#include "analysis/threads.h"

#include "analysis/doubt.h"
#include "analysis/sums.h"
#include "base/search.h"

struct cpu_use use_of_run(const struct trace_run *run, struct window window)
{
    struct cpu_use use = {trace_run_cpu(run), run->interrupts, run->recorder, run->recorder_thread,
                          run->summed};
    if (window_holds(window, run->start, run->end))
        return use;
    double part = window_part(window, run->start, run->end);
    return (struct cpu_use){scaled(use.own, part), scaled(use.interrupts, part),
                            scaled(use.recorder, part), scaled(use.recorder_thread, part),
                            scaled(use.summed, part)};
}

/* A priority is left over from an earlier boot or life until the thread is seen again. */
static int64_t first_seen(const struct trace_thread *thread, struct window window)
{
    size_t begun = ROWS_UNTIL(&thread->states, time, window.from);
    uint8_t state = begun ? thread->states.items[begun - 1].state : THREAD_UNKNOWN;
    bool is_absent = state == THREAD_UNKNOWN || state == THREAD_EXITED;
    if (!is_absent || begun == thread->states.count || thread->states.items[begun].time > window.to)
        return window.from;
    return thread->states.items[begun].time;
}

const struct trace_run *run_of_state(const struct trace *trace, uint32_t thread,
                                     const struct trace_state *state, size_t *hint)
{
    if (state->state != THREAD_RUNNING || state->cpu >= trace->cpus.count)
        return NULL;
    const struct trace_cpu *cpu = &trace->cpus.items[state->cpu];
    size_t begun = ROWS_UNTIL_FROM(&cpu->runs, start, state->time, hint);
    const struct trace_run *run = begun ? &cpu->runs.items[begun - 1] : NULL;
    return run && run->thread == thread ? run : NULL;
}

struct priority_range thread_priorities(const struct trace_thread *thread, struct window window)
{
    size_t stated = ROWS_UNTIL(&thread->priorities, time, first_seen(thread, window));
    const struct trace_priority *at = &thread->priorities.items[stated ? stated - 1 : 0];
    struct priority_range range = {at->priority, at->priority};
    while (++at <= VEC_LAST(&thread->priorities) && at->time < window.to) {
        range.most_urgent = MIN(range.most_urgent, at->priority);
        range.least_urgent = MAX(range.least_urgent, at->priority);
    }
    return range;
}

static void add_use(struct cpu_use *sum, struct cpu_use use, int64_t sign)
{
    add_time(&sum->own, sign * use.own);
    add_time(&sum->interrupts, sign * use.interrupts);
    add_time(&sum->recorder, sign * use.recorder);
    add_time(&sum->recorder_thread, sign * use.recorder_thread);
}

static void take_runs(struct thread_analysis *threads, const struct trace *trace, size_t cpu,
                      const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    struct run_cursor *cursor = &threads->cursors.items[cpu];
    const struct trace_cpu *row = &trace->cpus.items[cpu];
    if (!row->runs.count)
        return;
    struct cpu_use use = cursor->provisional;
    add_use(&threads->rows.items[row->runs.items[cursor->next_run].thread].use, use, -1);
    for (size_t i = cursor->next_run; i < row->runs.count; i++) {
        const struct trace_run *run = &row->runs.items[i];
        use =
            filter_has_thread(filter, run->thread) ? use_of_run(run, window) : (struct cpu_use){0};
        add_use(&threads->rows.items[run->thread].use, use, 1);
    }
    *cursor = (struct run_cursor){row->runs.count - 1, use};
}

static void take_sums(struct thread_analysis *threads, const struct trace *trace,
                      const struct filter *filter)
{
    struct window window = filter_window(filter, trace);
    for (; threads->next_period < trace->periods.count; threads->next_period++) {
        const struct trace_period *period = &trace->periods.items[threads->next_period];
        double part = period_part(period, window);
        threads->summed_time += window_overlap(window, period->start, period->end);
        add_time(&threads->summed.interrupts, scaled(period->interrupts, part));
        add_time(&threads->summed.recorder, scaled(period->recorder, part));
    }
    for (; sum_is_settled(trace, threads->next_sum); threads->next_sum++) {
        struct trace_sum sum = sum_in_window(trace, threads->next_sum, window);
        if (sum.thread == NO_INDEX || !filter_has_thread(filter, sum.thread))
            continue;
        struct thread_figures *row = &threads->rows.items[sum.thread];
        add_time(&row->use.own, sum.cpu);
        row->switches += sum.count;
        row->summed += sum.count;
    }
}

static bool take_wait(struct wait_figures *waits, uint32_t thread, int64_t start, int64_t end)
{
    add_time(&waits->total, end - start);
    if (!distribution_add(&waits->each, end - start, start))
        return false;
    if (waits->each.worst_at == start && waits->each.max == end - start)
        waits->worst_thread = thread;
    return true;
}

/* `state` has ended, so state[1] is there. */
static bool take_state(struct thread_analysis *threads, const struct trace *trace, uint32_t thread,
                       const struct trace_state *state, struct window window)
{
    struct thread_figures *row = &threads->rows.items[thread];
    int64_t start = state[0].time;
    int64_t end = state[1].time;
    row->in_state[state->state] += window_overlap(window, start, end);
    if (start >= window.from && window_meets(window, start, end)) {
        row->switches += state->state == THREAD_RUNNING;
        row->preemptions += state->state == THREAD_READY && !state->woken;
    }
    if (!window_holds(window, start, end))
        return true;
    bool is_woken =
        state->state == THREAD_READY && state->woken && !trace->threads.items[thread].is_idle;
    if (state[1].state == THREAD_UNKNOWN) {
        int64_t starved = is_woken ? end - start - doubt_at(trace, thread, end) : 0;
        row->starved = MAX(row->starved, starved);
        return true;
    }
    if (is_woken && state[1].state == THREAD_RUNNING)
        return distribution_add(&row->latency, end - start, start);
    if (state->state == THREAD_BLOCKED && state->cause != NO_INDEX)
        return take_wait(&threads->waits.items[state->cause], thread, start, end);
    return true;
}

bool threads_update(struct thread_analysis *threads, const struct trace *trace,
                    const struct filter *filter)
{
    if (!VEC_EXTEND(&threads->rows, trace->threads.count) ||
        !VEC_EXTEND(&threads->waits, trace->sites.count) ||
        !VEC_EXTEND(&threads->cursors, trace->cpus.count))
        return false;
    for (size_t cpu = 0; cpu < trace->cpus.count; cpu++)
        take_runs(threads, trace, cpu, filter);
    take_sums(threads, trace, filter);

    struct window window = filter_window(filter, trace);
    threads->total = filter->threads ? (struct cpu_use){0} : threads->summed;
    for (uint32_t thread = 0; thread < trace->threads.count; thread++) {
        const struct trace_thread *source = &trace->threads.items[thread];
        struct thread_figures *row = &threads->rows.items[thread];
        if (!filter_has_thread(filter, thread))
            continue;
        for (; row->next_state + 1 < source->states.count; row->next_state++) {
            if (!take_state(threads, trace, thread, &source->states.items[row->next_state], window))
                return false;
        }
        distribution_settle(&row->latency);
        add_use(&threads->total, row->use, 1);
    }
    VEC_EACH (waits, &threads->waits)
        distribution_settle(&waits->each);
    return true;
}

void threads_free(struct thread_analysis *threads)
{
    VEC_EACH (row, &threads->rows)
        distribution_free(&row->latency);
    VEC_EACH (waits, &threads->waits)
        distribution_free(&waits->each);
    VEC_FREE(&threads->rows);
    VEC_FREE(&threads->waits);
    VEC_FREE(&threads->cursors);
}

/* The way that a round took. A flow's is traced back from each point to the one before it, through
 * the wake-ups that lead there: each of those is a hand-over. */
#include "analysis/interrupts.h"
#include "analysis/tasks.h"
#include "base/search.h"
#include "trace/flows.h"

enum {
    MOST_HAND_OVERS = 64 /* between two points */
};

struct tracer {
    const struct trace *trace;
    const struct locks *locks;
    struct legs *legs;
    struct leg origin;    /* where the earlier point is */
    struct map dead_ends; /* thread: how many of its first states are known to lead nowhere */
    bool failed;
};

static void add_leg(struct tracer *tracer, struct leg leg, int64_t from, int64_t to)
{
    leg.from = leg.start = from;
    leg.to = to;
    if (VEC_PUSH(&tracer->legs->rows))
        *VEC_LAST(&tracer->legs->rows) = leg;
    else
        tracer->failed = true;
}

static struct leg place_at(const struct trace *trace, uint32_t thread, int64_t time)
{
    const struct trace_span *interrupt =
        trace->threads.items[thread].is_interrupts ? interrupt_at(trace, thread, time) : NULL;
    return (struct leg){time, time, time, thread, .site = interrupt ? interrupt->site : NO_INDEX};
}

/* The end of a sleep or of a wait for a mutex hands nothing over. */
static bool is_hand_over(const struct tracer *tracer, const struct trace_state *state)
{
    if (!state->woken || state->state != THREAD_READY || state->cause == NO_INDEX ||
        state[-1].state == THREAD_ASLEEP)
        return false;
    uint32_t site = state[-1].state == THREAD_BLOCKED ? state[-1].cause : NO_INDEX;
    uint32_t lock = site == NO_INDEX ? NO_INDEX : tracer->locks->sites.items[site].lock;
    return lock == NO_INDEX || tracer->locks->rows.items[lock].is_semaphore;
}

/* Adds the legs from the origin up to `here`, if the latest wake-ups lead there. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static bool trace_back(struct tracer *tracer, struct leg here, unsigned depth)
{
    const struct trace_thread *thread = &tracer->trace->threads.items[here.thread];
    if (here.thread == tracer->origin.thread && here.site == tracer->origin.site) {
        add_leg(tracer, here, tracer->origin.from, here.to);
        return true;
    }
    size_t after = ROWS_UNTIL(&thread->states, time, here.to);
    for (size_t i = after; i > 1 && depth < MOST_HAND_OVERS; i--) {
        const struct trace_state *state = &thread->states.items[i - 1];
        uint32_t dead = map_get(&tracer->dead_ends, here.thread);
        if (state->time < tracer->origin.from || (dead != NO_INDEX && i <= dead))
            break;
        if (is_hand_over(tracer, state) &&
            trace_back(tracer, place_at(tracer->trace, state->cause, state->time), depth + 1)) {
            add_leg(tracer, here, state->time, here.to);
            return true;
        }
    }
    tracer->failed |= !map_put(&tracer->dead_ends, here.thread, (uint32_t)after);
    return false;
}

/* A thread that has taken a flow over keeps it until it waits, or takes the next round. */
static int64_t held_until(const struct tracer *tracer, const struct trace_mark *step, int64_t limit)
{
    const struct trace *trace = tracer->trace;
    const struct trace_thread *thread = &trace->threads.items[step->thread];
    for (size_t i = ROWS_UNTIL(&thread->states, time, step->time);
         i < thread->states.count && thread->states.items[i].time < limit; i++) {
        if (thread->states.items[i].state != THREAD_READY &&
            thread->states.items[i].state != THREAD_RUNNING)
            limit = thread->states.items[i].time;
    }
    for (const struct trace_mark *mark = step + 1;
         mark <= VEC_LAST(&trace->marks) && mark->time < limit; mark++) {
        if (mark->site == step->site && mark->thread == step->thread)
            limit = mark->time;
    }
    return limit;
}

static bool is_step(const struct trace *trace, const struct trace_mark *mark)
{
    return trace->sites.items[mark->site].key.index == FLOW_STEP;
}

/* With no wake-up between them, the later point's thread was busy when the flow reached it. */
static void add_legs_between(struct tracer *tracer, const struct trace_mark *earlier,
                             const struct trace_mark *later)
{
    const struct trace *trace = tracer->trace;
    struct leg here = place_at(trace, later->thread, later->time);
    tracer->origin = place_at(trace, earlier->thread, earlier->time);
    if (!trace_back(tracer, here, 0)) {
        int64_t handed_on = earlier->time;
        if (is_step(trace, earlier) && tracer->origin.site == NO_INDEX) {
            handed_on = held_until(tracer, earlier, later->time);
            add_leg(tracer, tracer->origin, earlier->time, handed_on);
        }
        add_leg(tracer, here, handed_on, later->time);
        if (!tracer->failed && is_step(trace, later))
            VEC_LAST(&tracer->legs->rows)->start = later->time;
    }
    map_free(&tracer->dead_ends);
}

static int compare_legs(const void *left, const void *right)
{
    const struct leg *a = left;
    const struct leg *b = right;
    return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->to, b->to);
}

/* Until a thread has ended the round before, it is busy with that. */
static void leave_out_previous(struct legs *legs, const struct trace_mark *previous_end)
{
    VEC_EACH (leg, &legs->rows) {
        if (leg->thread == previous_end->thread && leg->site == NO_INDEX &&
            previous_end->time <= leg->to)
            leg->start = MAX(leg->start, previous_end->time);
    }
}

bool round_legs(struct legs *legs, const struct tasks *tasks, const struct trace *trace,
                const struct task *task, uint32_t round)
{
    const struct round *row = &task->rounds.items[round];
    if (task->kind != TASK_FLOW) {
        if (!VEC_PUSH(&legs->rows))
            return false;
        *VEC_LAST(&legs->rows) =
            (struct leg){row->release, row->end, row->start, task->thread, task->site, true};
        return true;
    }
    struct tracer tracer = {trace, tasks->claims.locks, .legs = legs};
    const struct trace_mark *marks = trace->marks.items;
    const struct flow_link *points = tasks->points.items;
    for (const struct flow_link *point = &points[row->point]; point->previous != NO_INDEX;
         point = &points[point->previous])
        add_legs_between(&tracer, &marks[points[point->previous].mark], &marks[point->mark]);
    VEC_SORT(&legs->rows, compare_legs);
    if (round && !row[-1].is_open)
        leave_out_previous(legs, &marks[points[row[-1].point].mark]);
    return !tracer.failed;
}

bool round_delays(struct delays *delays, const struct tasks *tasks, const struct trace *trace,
                  const struct task *task, uint32_t round)
{
    struct legs legs = {0};
    bool done = round_legs(&legs, tasks, trace, task, round);
    VEC_EACH (leg, &legs.rows)
        done = done && delays_of_leg(delays, trace, &tasks->claims, *leg);
    VEC_FREE(&legs.rows);
    return done;
}

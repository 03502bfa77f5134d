/* Lists each task's late rounds, and names the cause of each: the delay that is furthest above what
 * it is in a usual round. */
#include "analysis/tasks.h"
#include "base/search.h"

enum {
    /* Rounds may overlap without limit, so the rows that are read to explain them have one. */
    PASSES_OVER_TRACE = 8,
    SPARE_ROWS = 1 << 20
};

struct explainer {
    struct tasks *tasks;
    const struct trace *trace;
    int64_t rows_left;
};

static int64_t rows_between(const struct trace *trace, int64_t from, int64_t to)
{
    size_t rows = ROWS_UNTIL(&trace->spans, start, to) - ROWS_BEFORE(&trace->spans, start, from);
    rows += ROWS_UNTIL(&trace->marks, time, to) - ROWS_BEFORE(&trace->marks, time, from);
    VEC_EACH (cpu, &trace->cpus)
        rows += ROWS_UNTIL(&cpu->runs, start, to) - ROWS_BEFORE(&cpu->runs, start, from);
    return (int64_t)rows;
}

static void explain(struct explainer *explainer, const struct task *task, uint32_t round,
                    struct delays *delays)
{
    const struct round *row = &task->rounds.items[round];
    int64_t rows = rows_between(explainer->trace, row->release, row->end);
    if (rows > explainer->rows_left)
        return;
    explainer->rows_left -= rows;
    explainer->tasks->failed |=
        !round_delays(delays, explainer->tasks, explainer->trace, task, round);
}

int64_t task_usual_time(const struct task *task, const struct delay *delay)
{
    uint32_t row = map_get(&task->usual.rows_by_cause, delay_cause(delay));
    return row == NO_INDEX ? 0 : task->usual.rows.items[row].time;
}

/* If no round is in time, what the usual one has in common with this one is to blame too. */
uint32_t late_round_cause(const struct task *task, const struct late_round *late)
{
    uint32_t cause = NO_INDEX;
    int64_t most = 0;
    for (uint32_t i = 0; i < late->delays.rows.count; i++) {
        const struct delay *delay = &late->delays.rows.items[i];
        int64_t excess = delay->time - (task->is_usual_late ? 0 : task_usual_time(task, delay));
        if (excess > most) {
            most = excess;
            cause = i;
        }
    }
    return cause;
}

static bool count_cause(struct task *task, const struct late_round *late)
{
    const struct delay *delay = &late->delays.rows.items[late->cause];
    size_t row = 0;
    while (row < task->causes.count &&
           delay_cause(&task->causes.items[row].delay) != delay_cause(delay))
        row++;
    if (!VEC_EXTEND(&task->causes, row + 1))
        return false;
    struct late_cause *cause = &task->causes.items[row];
    struct delay sum = *delay;
    sum.count = cause->delay.count + 1;
    add_time(&sum.time, cause->delay.time);
    cause->delay = sum;
    if (delay->time > cause->longest) {
        cause->longest = delay->time;
        cause->worst_round = late->round;
    }
    return true;
}

static int compare_late(const void *left, const void *right)
{
    return COMPARE(((const struct late_round *)right)->response,
                   ((const struct late_round *)left)->response);
}

static bool has_missed(const struct task *task, uint32_t round)
{
    return round_lateness(task, &task->rounds.items[round]) == LATENESS_MISSED;
}

/* One with the median response or, if that misses its deadline, the slowest that does not. */
static uint32_t find_usual(const struct task *task)
{
    uint32_t median = NO_INDEX;
    uint32_t in_time = NO_INDEX;
    int64_t slowest = -1;
    for (uint32_t i = 0; i < task->rounds.count; i++) {
        const struct round *round = &task->rounds.items[i];
        int64_t response = round_response(round);
        if (round->is_open || response > task->response.median)
            continue;
        if (response == task->response.median)
            median = i;
        if (!has_missed(task, i) && response >= slowest) {
            slowest = response;
            in_time = i;
        }
    }
    return in_time == NO_INDEX ? median : in_time;
}

static void keep_worst(struct task *task)
{
    VEC_SORT(&task->late, compare_late);
    task->late.count = MIN(task->late.count, MOST_LATE_ROUNDS);
}

/* The worst is listed even if it is in time. */
static void list_late(struct tasks *tasks, struct task *task)
{
    for (uint32_t i = 0; i < task->rounds.count && !tasks->failed; i++) {
        const struct round *round = &task->rounds.items[i];
        struct late_round late = {i, round_lateness(task, round), round_response(round),
                                  .cause = NO_INDEX};
        bool is_worst =
            late.response == task->response.max && round->release == task->response.worst_at;
        if (!late.lateness && (round->is_open || !is_worst))
            continue;
        if (VEC_PUSH(&task->late))
            *VEC_LAST(&task->late) = late;
        else
            tasks->failed = true;
        if (task->late.count / 4 == MOST_LATE_ROUNDS)
            keep_worst(task);
    }
    keep_worst(task);
}

void tasks_explain(struct tasks *tasks, const struct trace *trace)
{
    struct explainer explainer = {
        tasks, trace, PASSES_OVER_TRACE * rows_between(trace, 0, TRACE_MAX_TIME) + SPARE_ROWS};
    VEC_EACH (task, &tasks->rows) {
        uint32_t usual = find_usual(task);
        task->is_usual_late = usual != NO_INDEX && has_missed(task, usual);
        list_late(tasks, task);
        if (usual != NO_INDEX)
            explain(&explainer, task, usual, &task->usual);
        VEC_EACH (late, &task->late) {
            explain(&explainer, task, late->round, &late->delays);
            late->cause = late_round_cause(task, late);
            if (late->lateness && late->cause != NO_INDEX)
                tasks->failed |= !count_cause(task, late);
        }
    }
}

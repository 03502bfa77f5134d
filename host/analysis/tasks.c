#include "analysis/interrupts.h"
#include "analysis/task_search.h"
#include "base/search.h"
#include "base/units.h"
#include "trace/flows.h"
#include "trace/names.h"

void windows_add(struct task_search *search, struct windows *windows, struct window window)
{
    if (windows->rows.count && window.from <= VEC_LAST(&windows->rows)->to)
        VEC_LAST(&windows->rows)->to = MAX(VEC_LAST(&windows->rows)->to, window.to);
    else if (VEC_PUSH(&windows->rows))
        *VEC_LAST(&windows->rows) = window;
    else
        search->tasks->failed = true;
}

int64_t windows_next(const struct windows *windows, int64_t time)
{
    size_t next = ROWS_UNTIL(&windows->rows, to, time);
    return next < windows->rows.count ? MAX(windows->rows.items[next].from, time) : TRACE_MAX_TIME;
}

int64_t windows_overlap(const struct windows *windows, struct window window)
{
    int64_t overlap = 0;
    VEC_EACH (each, &windows->rows)
        overlap += window_overlap(window, each->from, each->to);
    return overlap;
}

static int compare_windows(const void *left, const void *right)
{
    return COMPARE(((const struct window *)left)->from, ((const struct window *)right)->from);
}

static void find_breaks(struct task_search *search, uint32_t source)
{
    const struct trace *trace = search->trace;
    VEC(struct window) all = {0};
    search->tasks->failed |=
        !VEC_RESERVE(&all, trace->gaps.count + trace->boots.count + trace->placements.count + 1);
    if (search->tasks->failed)
        return;
    VEC_EACH (gap, &trace->gaps) {
        if (!gap_is_partial(gap->cause) && trace_source_of_cpu(trace, gap->cpu) == source)
            all.items[all.count++] = (struct window){gap->start, gap->end};
    }
    for (size_t i = 1; !source && i < trace->boots.count; i++)
        all.items[all.count++] =
            (struct window){trace->boots.items[i - 1].end, trace->boots.items[i].start};
    int64_t recorded_until = 0;
    VEC_EACH (boot, &trace->placements) {
        if (boot->source != source)
            continue;
        all.items[all.count++] = (struct window){recorded_until, boot->start};
        recorded_until = boot->end;
    }
    if (source)
        all.items[all.count++] = (struct window){recorded_until, TRACE_MAX_TIME};
    VEC_SORT(&all, compare_windows);
    VEC_EACH (window, &all)
        windows_add(search, &search->breaks[source], *window);
    VEC_FREE(&all);
}

struct task *search_add_task(struct task_search *search, struct task task)
{
    struct task *added = VEC_PUSH(&search->tasks->rows);
    if (added)
        *added = task;
    search->tasks->failed |= !added;
    return added;
}

void search_add_round(struct task_search *search, struct task *task, struct round round,
                      int64_t cpu)
{
    if (!window_holds(search->window, round.release, round.end))
        return;
    bool done = VEC_PUSH(&task->rounds) != NULL;
    if (done)
        *VEC_LAST(&task->rounds) = round;
    if (done && !round.is_open)
        done = distribution_add(&task->response, round_response(&round), round.release) &&
               (task->kind == TASK_FLOW || distribution_add(&task->execution, cpu, round.release));
    search->tasks->failed |= !done;
}

/* A deadline holds from the round in which the code states it, and a job's first for all before.
 * `next` is the first round that has none yet. */
static void state_deadline(struct task *job, size_t *next, const struct trace_mark *mark)
{
    int64_t earlier = job->deadline ? job->deadline : mark->values[0];
    for (; *next < job->rounds.count && job->rounds.items[*next].end < mark->time; ++*next)
        job->rounds.items[*next].deadline = earlier;
    job->deadline = MAX(mark->values[0], 0);
}

static void take_stated_deadlines(struct task_search *search)
{
    const struct trace *trace = search->trace;
    struct tasks *tasks = search->tasks;
    struct map jobs = {0};
    VEC(size_t) next = {0};
    tasks->failed |= !VEC_EXTEND(&next, tasks->rows.count);
    for (uint32_t i = 0; i < tasks->rows.count; i++)
        tasks->failed |=
            !map_put(&jobs, map_pair(tasks->rows.items[i].thread, tasks->rows.items[i].site), i);
    VEC_EACH (mark, &trace->marks) {
        if (trace->sites.items[mark->site].key.kind != SITE_DEADLINE || mark->thread == NO_INDEX ||
            tasks->failed)
            continue;
        const struct trace_span *interrupt = trace->threads.items[mark->thread].is_interrupts
                                                 ? interrupt_at(trace, mark->thread, mark->time)
                                                 : NULL;
        uint32_t job =
            map_get(&jobs, map_pair(mark->thread, interrupt ? interrupt->site : NO_INDEX));
        if (job != NO_INDEX)
            state_deadline(&tasks->rows.items[job], &next.items[job], mark);
    }
    for (size_t i = 0; i < next.count; i++)
        state_deadline(&tasks->rows.items[i], &next.items[i],
                       &(struct trace_mark){.time = INT64_MAX});
    VEC_FREE(&next);
    map_free(&jobs);
}

static void judge_rounds(struct task *task, int64_t given_deadline)
{
    distribution_settle(&task->response);
    distribution_settle(&task->execution);
    task->deadline = given_deadline;
    VEC_EACH (round, &task->rounds) {
        round->deadline = given_deadline ? given_deadline : MAX(round->deadline, 0);
        if (round->deadline && (!task->deadline || round->deadline < task->deadline))
            task->deadline = round->deadline;
        task->misses += round_lateness(task, round) == LATENESS_MISSED;
        task->overruns += round->has_overrun;
        task->unfinished += round->is_open;
    }
}

void tasks_find(struct tasks *tasks, const struct trace *trace, const struct filter *filter,
                const struct locks *locks)
{
    struct task_search search = {tasks, trace, filter, .window = filter_window(filter, trace)};
    struct out name = {0};
    for (uint32_t source = 0; source <= trace->sources.count; source++)
        find_breaks(&search, source);
    find_thread_jobs(&search);
    find_interrupt_jobs(&search);
    take_stated_deadlines(&search);
    find_flows(&search);
    VEC_EACH (task, &tasks->rows) {
        name.buffer.count = 0;
        task_name(trace, task, &name);
        judge_rounds(task, trace_given_deadline(trace, out_string(&name)));
        tasks->has_deadlines |= task->deadline != 0;
    }
    tasks->failed |=
        name.failed || (tasks->rows.count && !claims_find(&tasks->claims, trace, locks));
    if (!tasks->failed)
        tasks_explain(tasks, trace);
    out_free(&name);
    for (size_t source = 0; source < COUNT_OF(search.breaks); source++)
        VEC_FREE(&search.breaks[source].rows);
}

enum lateness round_lateness(const struct task *task, const struct round *round)
{
    int64_t response = round_response(round);
    int64_t usual = task->response.median;
    if (round->deadline)
        return response > round->deadline || round->is_abandoned ? LATENESS_MISSED : LATENESS_NONE;
    if (round->has_overrun)
        return LATENESS_OVERRAN;
    bool is_slow = !round->is_open && response - usual > MAX(usual, task->period / 10);
    return is_slow ? LATENESS_SLOW : LATENESS_NONE;
}

const char *lateness_name(enum lateness lateness)
{
    static const char *const names[] = {"in time", "slow", "overran", "missed"};
    return names[lateness];
}

const char *task_kind_name(enum task_kind kind)
{
    static const char *const names[] = {"thread", "interrupt", "flow"};
    return names[kind];
}

void task_name(const struct trace *trace, const struct task *task, struct out *out)
{
    if (task->kind == TASK_THREAD)
        trace_thread_name(trace, task->thread, out);
    else if (task->kind == TASK_INTERRUPT)
        trace_site_name(trace, task->site, out);
    else
        out_text(out, trace_text(trace, trace->sites.items[task->site].key.name));
}

void task_describe_misses(const struct trace *trace, const struct task *task, struct out *out)
{
    out_printf(out, "%s of %s missed the deadline of %s",
               task->misses ? units_count(task->misses).text : "none",
               units_counted(task->rounds.count, "round").text, units_time(task->deadline).text);
    VEC_EACH (late, &task->late) {
        const struct round *round = &task->rounds.items[late->round];
        if (task->misses && late->lateness != LATENESS_MISSED)
            continue;
        out_printf(out, "; the worst, at %s, %s %s", units_instant(round->release).text,
                   round->is_open ? "had not ended after" : "took",
                   units_time(late->response).text);
        if (task->misses && late->cause != NO_INDEX) {
            out_printf(out, ", with %s for ",
                       units_time(late->delays.rows.items[late->cause].time).text);
            delay_name(trace, &late->delays.rows.items[late->cause], out);
        }
        break;
    }
}

uint32_t tasks_index_of(const struct tasks *tasks, uint32_t id)
{
    for (uint32_t i = 0; i < tasks->rows.count; i++) {
        if (task_id(&tasks->rows.items[i]) == id)
            return i;
    }
    return NO_INDEX;
}

void tasks_free(struct tasks *tasks)
{
    VEC_EACH (task, &tasks->rows) {
        VEC_EACH (late, &task->late)
            delays_free(&late->delays);
        VEC_FREE(&task->late);
        VEC_FREE(&task->causes);
        VEC_FREE(&task->rounds);
        delays_free(&task->usual);
        distribution_free(&task->response);
        distribution_free(&task->execution);
    }
    VEC_FREE(&tasks->rows);
    VEC_FREE(&tasks->points);
    claims_free(&tasks->claims);
    *tasks = (struct tasks){0};
}

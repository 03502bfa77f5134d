/* The rounds of jobs and flows: those on the screen, and all that is known of one. */
#include "base/search.h"
#include "query/answer.h"
#include "report/tasks.h"

enum {
    LANES = 2,              /* for the rounds of a flow that overlap */
    MOST_WITH_LEGS = 16,    /* on one screen */
    MOST_LOOKED_BACK = 1024 /* for rounds that began before the screen */
};

/* Rounds that were due in one column, for which the worst stands. */
struct piece_of_rounds {
    uint32_t worst, count, lane;
    int64_t start, end;
};

struct pieces {
    VEC(struct piece_of_rounds) rows;
};

static const struct tasks *all_tasks(struct query *query, struct request *request)
{
    bool done = analysis_update(&query->whole, query->trace, &request->error);
    const struct tasks *tasks =
        done ? analysis_tasks(&query->whole, query->trace) : &query->whole.tasks;
    if (!done || tasks->failed)
        request_no_memory(request);
    return tasks;
}

static bool is_worse(const struct task *task, const struct round *round, const struct round *other)
{
    int order = COMPARE(round_lateness(task, round), round_lateness(task, other));
    return order ? order > 0 : round_response(round) > round_response(other);
}

static bool gather(struct pieces *pieces, const struct task *task, const struct screen *screen)
{
    int64_t lane_ends[LANES] = {0};
    size_t first = ROWS_BEFORE(&task->rounds, release, screen->from);
    pieces->rows.count = 0;
    for (size_t i = first - MIN(first, MOST_LOOKED_BACK);
         i < task->rounds.count && task->rounds.items[i].release <= screen->to; i++) {
        const struct round *round = &task->rounds.items[i];
        struct piece_of_rounds *last = pieces->rows.count ? VEC_LAST(&pieces->rows) : NULL;
        if (round->end < screen->from)
            continue;
        if (last && round->release / screen->column == last->start / screen->column) {
            last->worst =
                is_worse(task, round, &task->rounds.items[last->worst]) ? (uint32_t)i : last->worst;
            last->end = MAX(last->end, round->end);
            last->count++;
            continue;
        }
        uint32_t lane = 0;
        for (uint32_t other = 1; other < LANES && lane_ends[lane] > round->release; other++)
            lane = lane_ends[other] < lane_ends[lane] ? other : lane;
        lane_ends[lane] = round->end;
        if (!VEC_PUSH(&pieces->rows))
            return false;
        *VEC_LAST(&pieces->rows) =
            (struct piece_of_rounds){(uint32_t)i, 1, lane, round->release, round->end};
    }
    return true;
}

static void write_legs(struct report *report, const struct tasks *tasks, const struct task *task,
                       uint32_t round)
{
    struct legs legs = {0};
    report->out->failed |=
        round < task->rounds.count && !round_legs(&legs, tasks, report->trace, task, round);
    TABLE (table, report, "legs", .viewer_type = "Leg", .count = legs.rows.count) {
        const struct leg *leg = ROW_AT(&legs.rows, table.index);
        COLUMN(report, "thread", NULL, AS_ID(leg->thread));
        COLUMN(report, "interrupt", NULL, AS_INDEX(leg->site));
        COLUMN(report, "start_ns", NULL, AS_INSTANT(leg->from));
        COLUMN(report, "end_ns", NULL, AS_INSTANT(leg->to));
    }
    VEC_FREE(&legs.rows);
}

static void write_pieces(struct report *report, const struct tasks *tasks, const struct task *task,
                         const struct pieces *pieces)
{
    bool has_legs = task->kind == TASK_FLOW && pieces->rows.count <= MOST_WITH_LEGS;
    TABLE (table, report, "rounds", .viewer_type = "RoundBox", .count = pieces->rows.count) {
        const struct piece_of_rounds *piece = ROW_AT(&pieces->rows, table.index);
        const struct round *worst = ROW_AT(&task->rounds, piece->worst);
        COLUMN(report, "start_ns", NULL, AS_INSTANT(piece->start));
        COLUMN(report, "end_ns", NULL, AS_INSTANT(piece->end));
        COLUMN(report, "count", NULL, AS_COUNT(piece->count));
        COLUMN(report, "lane", NULL, AS_ID(piece->lane));
        write_round(report, task, worst);
        write_legs(report, tasks, task, has_legs && piece->count == 1 ? piece->worst : NO_INDEX);
    }
}

void answer_rounds(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    struct screen screen = request_screen(request, trace);
    struct index_list ids = request_list(request, "tasks", task_id_limit(trace));
    const struct tasks *tasks = all_tasks(query, request);
    struct pieces pieces = {0};
    report->analysis = &query->whole;
    TABLE (table, report, "tasks", .viewer_type = "TaskRounds",
           .count = request->failed ? 0 : ids.indices.count) {
        uint32_t id = ids.indices.items[table.index];
        const struct task *task = ROW_AT(&tasks->rows, tasks_index_of(tasks, id));
        if (!gather(&pieces, task, &screen))
            request_no_memory(request);
        COLUMN(report, "task", NULL, AS_ID(id));
        write_pieces(report, tasks, task, &pieces);
    }
    VEC_FREE(&pieces.rows);
    VEC_FREE(&ids.indices);
}

void answer_round(struct query *query, struct request *request, struct report *report)
{
    uint32_t id = request_index(request, "task", task_id_limit(query->trace));
    int64_t time = request_number(request, "time", REQUIRED, TRACE_MAX_TIME);
    const struct tasks *tasks = all_tasks(query, request);
    const struct task *task = ROW_AT(&tasks->rows, tasks_index_of(tasks, id));
    if (!task->rounds.count && !report->is_blank)
        request_fail(request, "the trace has no job or flow %u", (unsigned)id);
    if (request->failed)
        return;
    uint32_t index = (uint32_t)MAX(ROWS_UNTIL(&task->rounds, release, time), 1) - 1;
    struct late_round late = {.round = index, .cause = NO_INDEX};
    if (task->rounds.count) {
        if (!round_delays(&late.delays, tasks, query->trace, task, index))
            request_no_memory(request);
        late.cause = late_round_cause(task, &late);
    }
    const struct round *round = ROW_AT(&task->rounds, index);
    report->analysis = &query->whole;
    write_round(report, task, round);
    write_round_parts(report, task, &late.delays,
                      round_lateness(task, round) ? late.cause : NO_INDEX);
    write_legs(report, tasks, task, index);
    COLUMN(report, "previous_ns", NULL, AS_INSTANT(ROW_AT(&task->rounds, index - 1)->release),
           NULL_IF(!index));
    COLUMN(report, "next_ns", NULL, AS_INSTANT(ROW_AT(&task->rounds, index + 1)->release),
           NULL_IF(index + 1 >= task->rounds.count));
    delays_free(&late.delays);
}

/* The rounds of jobs and flows that were late, and why. */
#include "report/tasks.h"

enum {
    LATE_ROUNDS_SHOWN = 5,
    PARTS_NAMED = 4
};

#define NAMED_SHARE 0.05

/* A row of one of a task's lists. */
struct entry {
    uint32_t task, row;
};

struct entries {
    VEC(struct entry) rows;
    struct ranking ranking;
};

static void add_entry(struct report *report, struct entries *entries, struct entry entry,
                      int64_t weight)
{
    if (!VEC_PUSH(&entries->rows)) {
        report->out->failed = true;
        return;
    }
    *VEC_LAST(&entries->rows) = entry;
    ranking_add(report, &entries->ranking, (uint32_t)entries->rows.count - 1, weight);
}

static void write_delay_name(struct report *report, const struct delay *delay, const char *key,
                             const char *title)
{
    report->name.buffer.count = 0;
    delay_name(report->trace, delay, &report->name);
    COLUMN(report, key, title, AS_NAME(out_string(&report->name)));
}

void write_round(struct report *report, const struct task *task, const struct round *round)
{
    bool is_flow = task->kind == TASK_FLOW;
    write_task_name(report, task, "name", "round of");
    COLUMN(report, "id", "id",
           AS_INTEGER(is_flow ? round_id(report_tasks(report), report->trace, round) : 0),
           NULL_IF(!is_flow));
    COLUMN(report, "at_ns", "due at", AS_INSTANT(round->release));
    COLUMN(report, "response_ns", "took", AS_TIME(round_response(round)),
           .shown = round->is_open ? "no end" : NULL);
    COLUMN(report, "ended", NULL, AS_FLAG(!round->is_open));
    COLUMN(report, "deadline_ns", NULL, AS_TIME(round->deadline), NULL_IF(!round->deadline));
    COLUMN(report, "verdict", "verdict", AS_TEXT(lateness_name(round_lateness(task, round))),
           .spare = 1);
}

void write_round_parts(struct report *report, const struct task *task, const struct delays *delays,
                       uint32_t cause)
{
    COLUMN(report, "estimated", NULL, AS_FLAG(delays->is_estimate));
    TABLE (table, report, "parts", .viewer_type = "RoundPart", .count = delays->rows.count) {
        const struct delay *delay = ROW_AT(&delays->rows, table.index);
        write_delay_name(report, delay, "name", NULL);
        COLUMN(report, "kind", NULL, AS_TEXT(delay_kind_name(report->trace, delay)));
        COLUMN(report, "ns", NULL, AS_TIME(delay->time));
        COLUMN(report, "usual_ns", NULL, AS_TIME(task_usual_time(task, delay)));
        COLUMN(report, "is_cause", NULL, AS_FLAG(table.index == cause));
    }
}

/* The text has a line for each of the larger parts. */
static void list_parts(struct table *table, const struct task *task, const struct late_round *late)
{
    for (uint32_t i = 0; i < late->delays.rows.count; i++) {
        const struct delay *delay = &late->delays.rows.items[i];
        if (i && i != late->cause &&
            (i >= PARTS_NAMED || (double)delay->time < NAMED_SHARE * (double)late->response))
            continue;
        if (i)
            table_end_row(table);
        table->tone = late->lateness && i == late->cause ? TONE_STRONG : TONE_PLAIN;
        write_delay_name(table->report, delay, NULL, "spent in");
        COLUMN(table->report, NULL, "time", AS_TIME(delay->time));
        COLUMN(table->report, NULL, "usually", AS_TIME(task_usual_time(task, delay)), .spare = 2);
    }
    if (late->delays.is_estimate)
        table->note = "summed interrupts count at their rates";
}

/* Once there are deadlines, the text keeps to the tasks that have one. */
static bool is_listed(const struct report *report, const struct tasks *tasks,
                      const struct task *task)
{
    return !report->style || task->deadline || !tasks->has_deadlines;
}

/* Each task's worst comes before any second worst. The text leaves out a job's that is in time. */
static void write_rounds(struct report *report, const struct tasks *tasks)
{
    struct entries entries = {0};
    for (uint32_t i = 0; i < tasks->rows.count; i++) {
        const struct task *task = &tasks->rows.items[i];
        for (uint32_t row = 0; row < task->late.count && is_listed(report, tasks, task); row++) {
            enum lateness lateness = task->late.items[row].lateness;
            if (!report->style || lateness || task->deadline || task->kind == TASK_FLOW)
                add_entry(report, &entries, (struct entry){i, row},
                          (int64_t)lateness * MOST_LATE_ROUNDS - row);
        }
    }
    TABLE (table, report, "late_rounds", "Late and worst rounds", .viewer_type = "LateRound",
           .ranking = entries.ranking, .rows_shown = LATE_ROUNDS_SHOWN) {
        struct entry entry = *ROW_AT(&entries.rows, table.index);
        const struct task *task = ROW_AT(&tasks->rows, entry.task);
        const struct late_round *late = ROW_AT(&task->late, entry.row);
        table.tone = late->lateness == LATENESS_MISSED ? TONE_BAD : TONE_PLAIN;
        write_round(report, task, ROW_AT(&task->rounds, late->round));
        if (report->style)
            list_parts(&table, task, late);
        else
            write_round_parts(report, task, &late->delays, late->cause);
    }
    VEC_FREE(&entries.rows);
}

static void write_causes(struct report *report, const struct tasks *tasks)
{
    struct entries entries = {0};
    for (uint32_t i = 0; i < tasks->rows.count; i++) {
        for (uint32_t row = 0; row < tasks->rows.items[i].causes.count &&
                               is_listed(report, tasks, &tasks->rows.items[i]);
             row++)
            add_entry(report, &entries, (struct entry){i, row},
                      tasks->rows.items[i].causes.items[row].delay.time);
    }
    TABLE (table, report, "late_causes", "Why rounds were late",
           "what took the most more than in a usual round", .ranking = entries.ranking) {
        struct entry entry = *ROW_AT(&entries.rows, table.index);
        const struct task *task = ROW_AT(&tasks->rows, entry.task);
        const struct late_cause *cause = ROW_AT(&task->causes, entry.row);
        write_task_name(report, task, "name", "rounds of");
        write_delay_name(report, &cause->delay, "cause", "cause");
        COLUMN(report, "cause_kind", "kind", AS_TEXT(delay_kind_name(report->trace, &cause->delay)),
               .spare = 2);
        COLUMN(report, "count", "rounds", AS_COUNT(cause->delay.count));
        COLUMN(report, "total_ns", "in all", AS_TIME(cause->delay.time), .spare = 3);
        COLUMN(report, "max_ns", "max", AS_TIME(cause->longest));
        COLUMN(report, "worst_at_ns", "worst at",
               AS_INSTANT(ROW_AT(&task->rounds, cause->worst_round)->release), .spare = 1);
    }
    VEC_FREE(&entries.rows);
}

void write_late_rounds(struct report *report)
{
    write_causes(report, report_tasks(report));
    write_rounds(report, report_tasks(report));
}

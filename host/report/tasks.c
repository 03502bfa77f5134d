/* Jobs and flows. */
#include "report/tasks.h"

const struct measure_kind job_measure = {"job", "Jobs", "mean response", .unit = UNIT_NS};
const struct measure_kind flow_measure = {"flow", "Flows", "mean time from begin to end",
                                          .unit = UNIT_NS};

const struct tasks *report_tasks(struct report *report)
{
    const struct tasks *tasks = analysis_tasks(report->analysis, report->trace);
    report->out->failed |= tasks->failed;
    return tasks;
}

void write_task_name(struct report *report, const struct task *task, const char *key,
                     const char *title)
{
    report->name.buffer.count = 0;
    task_name(report->trace, task, &report->name);
    COLUMN(report, key, title, AS_NAME(out_string(&report->name)));
    COLUMN(report, "task", NULL, AS_ID(task_id(task)));
    COLUMN(report, "kind", NULL, AS_TEXT(task_kind_name(task->kind)),
           .viewer_type = "\"thread\" | \"interrupt\" | \"flow\"");
}

/* Those that miss the most come first, and then the slowest. */
static struct ranking rank_tasks(struct report *report, bool wants_flows)
{
    const struct tasks *tasks = report_tasks(report);
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < tasks->rows.count; i++) {
        const struct task *task = &tasks->rows.items[i];
        if ((task->kind == TASK_FLOW) == wants_flows && task->rounds.count)
            ranking_add(report, &ranking, i,
                        task->misses ? (int64_t)task->misses : task->response.max - TRACE_MAX_TIME);
    }
    return ranking;
}

static void write_deadline(struct table *table, const struct task *task)
{
    table->tone = task->misses ? TONE_BAD : TONE_PLAIN;
    COLUMN(table->report, "deadline_ns", "deadline", AS_TIME(task->deadline),
           NULL_IF(!task->deadline), .limit = "deadline");
    COLUMN(table->report, "misses", "missed", AS_COUNT(task->misses), NULL_IF(!task->deadline),
           .limit = "misses");
}

static void write_response(struct report *report, const struct task *task)
{
    COLUMN(report, "response", "", AS_SPREAD(&task->response),
           NULL_IF(!task->response.values.count), .is_compared = true, .limit = "");
}

static void write_job(struct table *table, const struct task *job)
{
    struct report *report = table->report;
    uint32_t source = report->trace->threads.items[job->thread].source;
    double coverage =
        task_coverage(job, analysis_duration_of(report->analysis, report->trace, source));
    bool has_ended = job->execution.values.count > 0;
    write_task_name(report, job, "thread", "job");
    COLUMN(report, "period_ns", "period", AS_TIME(job->period));
    COLUMN(report, "count", "rounds", AS_COUNT(job->response.values.count), .limit = "count");
    COLUMN(report, "coverage", NULL, AS_SHARE(coverage), .limit = "coverage", .is_floor = true);
    COLUMN(report, NULL, "seen", AS_NUMERAL(units_percent(coverage).text), NULL_IF(!job->hidden));
    COLUMN(report, "jitter_ns", "jitter", AS_TIME(job->jitter), .limit = "jitter", .spare = 5);
    COLUMN(report, "execution", NULL, AS_SPREAD(&job->execution), NULL_IF(!has_ended),
           .limit = "cpu_");
    COLUMN(report, NULL, "usual cpu", AS_TIME(job->execution.median), NULL_IF(!has_ended),
           .spare = 6);
    COLUMN(report, NULL, "max cpu", AS_TIME(job->execution.max), NULL_IF(!has_ended), .spare = 7);
    COLUMN(report, "overruns", "overran", AS_COUNT(job->overruns), BLANK_IF(!job->overruns),
           .limit = "overruns");
    COLUMN(report, "skipped", "skipped", AS_COUNT(job->skipped), BLANK_IF(!job->skipped),
           .limit = "skipped", .spare = 4);
    COLUMN(report, "other_runs", "other runs", AS_COUNT(job->unreleased),
           BLANK_IF(!job->unreleased), .spare = 8);
    write_deadline(table, job);
    write_response(report, job);
}

void write_tasks(struct report *report)
{
    const struct tasks *tasks = report_tasks(report);
    TABLE (table, report, "jobs", "Jobs",
           "min to max: response, from when a round was due to its end", .viewer_type = "Job",
           .measure = &job_measure, .ranking = rank_tasks(report, false))
        write_job(&table, ROW_AT(&tasks->rows, table.index));
    TABLE (table, report, "flows", "Flows", "min to max: from begin to end", .viewer_type = "Flow",
           .measure = &flow_measure, .ranking = rank_tasks(report, true)) {
        const struct task *flow = ROW_AT(&tasks->rows, table.index);
        write_task_name(report, flow, "name", "flow");
        COLUMN(report, "count", "rounds", AS_COUNT(flow->response.values.count), .limit = "count");
        COLUMN(report, "unfinished", "unfinished", AS_COUNT(flow->unfinished),
               BLANK_IF(!flow->unfinished), .limit = "unfinished");
        write_deadline(&table, flow);
        write_response(report, flow);
    }
}

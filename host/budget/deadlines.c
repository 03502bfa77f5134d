/* Judges each job and flow that has a deadline, whether the budget, a flag or the code gave it. */
#include "budget/judge.h"
#include "trace/flows.h"

enum {
    MISSES_LISTED = 8
};

extern const struct measure_kind job_measure, flow_measure;

static struct measure measure_of_task(const struct trace *trace, const struct task *task,
                                      struct out *name)
{
    name->buffer.count = 0;
    task_name(trace, task, name);
    return (struct measure){task->kind == TASK_FLOW ? &flow_measure : &job_measure,
                            .name = out_string(name), .model = "", .stated_model = ""};
}

bool rule_is_deadline(const struct rule *rule)
{
    return rule->figure == FIGURE_COLUMN && strcmp(rule->column, "deadline") == 0;
}

/* The last that has this key. */
static const struct rule *rule_for(const struct budget *budget, const struct measure *measure,
                                   const char *column)
{
    const struct rule *found = NULL;
    VEC_EACH (rule, &budget->rules) {
        if (rule->figure == FIGURE_COLUMN && strcmp(rule->column, column) == 0 &&
            rule_covers(rule, measure))
            found = rule;
    }
    return found;
}

bool budget_give_deadlines(const struct budget *budget, struct trace *trace,
                           struct analysis *analysis, struct error *error)
{
    const struct tasks *tasks = analysis_tasks(analysis, trace);
    struct out name = {0};
    VEC_EACH (task, &tasks->rows) {
        struct measure measure = measure_of_task(trace, task, &name);
        const struct rule *rule = rule_for(budget, &measure, "deadline");
        if (rule)
            trace_give_deadline(trace, trace_intern_string(trace, measure.name),
                                MAX((int64_t)rule->limit, 1));
    }
    out_free(&name);
    return trace->failed ? error_set(error, "%s", trace->failure.message)
                         : analysis_update(analysis, trace, error);
}

bool deadline_rule_matches(const struct rule *rule, const struct measures *measures)
{
    struct out name = {0};
    bool matches = false;
    VEC_EACH (task, &analysis_tasks(measures->analysis, measures->trace)->rows) {
        struct measure measure = measure_of_task(measures->trace, task, &name);
        matches |= rule_covers(rule, &measure);
    }
    out_free(&name);
    return matches;
}

static void list_misses(const struct tasks *tasks, const struct trace *trace,
                        const struct task *task, struct out *text)
{
    uint64_t listed = 0;
    VEC_EACH (round, &task->rounds) {
        if (round_lateness(task, round) != LATENESS_MISSED || listed == MISSES_LISTED)
            continue;
        out_text(text, listed++ ? ", " : task->kind == TASK_FLOW ? "; ids " : "; due at ");
        if (task->kind == TASK_FLOW)
            out_u64(text, (uint64_t)round_id(tasks, trace, round));
        else
            out_text(text, units_instant(round->release).text);
    }
    out_text(text, listed < task->misses ? " and more" : "");
}

static void judge_deadline(struct judgement *judgement, const struct budget *budget,
                           const struct measures *measures, const struct task *task,
                           const struct measure *measure)
{
    const struct trace *trace = measures->trace;
    const struct rule *misses = rule_for(budget, measure, "misses");
    bool is_unknown = task->hidden && !rule_for(budget, measure, "coverage");
    task_describe_misses(trace, task, &judgement->text);
    list_misses(analysis_tasks(measures->analysis, trace), trace, task, &judgement->text);
    if (is_unknown)
        out_printf(&judgement->text,
                   "; rounds in the %s that the target summed cannot be seen: use a flow, or allow "
                   "it with a coverage limit",
                   units_time(task->hidden).text);
    judgement_conclude(judgement, &(struct rule){measure->kind, .key = "deadline"}, measure, NULL,
                       is_unknown || (double)task->misses > (misses ? misses->limit : 0));
}

void judge_deadlines(struct judgement *judgement, const struct budget *budget,
                     const struct measures *measures)
{
    struct out name = {0};
    VEC_EACH (task, &analysis_tasks(measures->analysis, measures->trace)->rows) {
        struct measure measure = measure_of_task(measures->trace, task, &name);
        if (task->deadline)
            judge_deadline(judgement, budget, measures, task, &measure);
    }
    judgement->out_of_memory |= name.failed;
    out_free(&name);
}

/* Holds a trace against a budget. */
#ifndef BUDGET_JUDGE_H
#define BUDGET_JUDGE_H

#include "analysis/diff.h"
#include "budget/budget.h"

/* One rule, applied to one thing. */
struct outcome {
    const char *subject; /* such as "scope filter" */
    const char *key, *message;
    bool failed;
};

/* A zeroed one is empty. */
struct judgement {
    VEC(struct outcome) outcomes;
    size_t failures;
    struct pool texts;
    struct out text;
    bool out_of_memory;
};

/* With no baseline, it is NULL and the diff is empty. False when memory runs out. */
bool judge_trace(struct judgement *judgement, const struct budget *budget,
                 const struct measures *measures, const struct trace *baseline,
                 const struct diff *diff);
void judgement_free(struct judgement *judgement);

/* A figure of the trace itself, so not growth. NaN if the trace does not give it. */
double rule_figure(const struct rule *rule, const struct measures *measures,
                   const struct measure *measure);
bool rule_covers(const struct rule *rule, const struct measure *measure);

/* What a pattern may have before a slash: a layer's model, the event of samples, or "". */
const char *rule_prefix_for(const struct measure *measure);

/* write.c */
void judgement_write_text(const struct judgement *judgement, struct out *out);
void judgement_write_junit(const struct judgement *judgement, struct out *out);

/* propose.c: a budget that this trace keeps, unless it has losses. */
void budget_propose(const struct measures *measures, struct out *out);

/* Its message is what has been written to judgement->text. `whole` may be NULL. */
void judgement_conclude(struct judgement *judgement, const struct rule *rule,
                        const struct measure *measure, const char *whole, bool failed);

/* deadlines.c. The first comes before the trace is measured, and keeps the analysis up to date. */
bool budget_give_deadlines(const struct budget *budget, struct trace *trace,
                           struct analysis *analysis, struct error *error);
bool rule_is_deadline(const struct rule *rule);
bool deadline_rule_matches(const struct rule *rule, const struct measures *measures);
void judge_deadlines(struct judgement *judgement, const struct budget *budget,
                     const struct measures *measures);

#endif

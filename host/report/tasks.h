/* What the viewer's answers share with the report's tables of jobs and flows. */
#ifndef REPORT_TASKS_H
#define REPORT_TASKS_H

#include "report/table.h"

/* They are found when they are first asked for. */
const struct tasks *report_tasks(struct report *report);

void write_task_name(struct report *report, const struct task *task, const char *key,
                     const char *title);

/* late_rounds.c. `cause` is a row of `delays`, or NO_INDEX. */
void write_round(struct report *report, const struct task *task, const struct round *round);
void write_round_parts(struct report *report, const struct task *task, const struct delays *delays,
                       uint32_t cause);

#endif

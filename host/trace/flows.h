/* How the trace holds flows and deadlines.
 *
 * A flow is only its points, which are marks. Each name has a SITE_FLOW for each kind of point, in
 * `key.index`. A mark's values are the flow's id and, at a beginning, its deadline in ns or 0.
 * A mark of SITE_DEADLINE gives the deadline of the thread's or interrupt's own rounds, in ns. */
#ifndef TRACE_FLOWS_H
#define TRACE_FLOWS_H

#include "trace/trace.h"

enum flow_point {
    FLOW_BEGIN,
    FLOW_STEP,
    FLOW_END,
    FLOW_POINT_COUNT
};

uint32_t trace_flow_site(struct trace *trace, text_id name, enum flow_point point);
uint32_t trace_deadline_site(struct trace *trace);

/* From the user, for the jobs and flows of this name. It takes the place of the firmware's own. */
void trace_give_deadline(struct trace *trace, text_id name, int64_t deadline);
int64_t trace_given_deadline(const struct trace *trace, const char *name); /* 0 for none */

#endif

/* Which interrupt was running at a moment. */
#ifndef ANALYSIS_INTERRUPTS_H
#define ANALYSIS_INTERRUPTS_H

#include "trace/trace.h"

/* The innermost interrupt's span on this thread of interrupts that holds `time`, or NULL. */
const struct trace_span *interrupt_at(const struct trace *trace, uint32_t thread, int64_t time);

/* The same for times that rise. `hint` is as for ROWS_UNTIL_FROM. */
const struct trace_span *interrupt_from(const struct trace *trace, uint32_t thread, int64_t time,
                                        size_t *hint);

#endif

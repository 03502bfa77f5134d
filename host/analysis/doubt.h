/* Each CPU sends its own packets, so at the end of a boot one CPU's last events may be missing. */
#ifndef ANALYSIS_DOUBT_H
#define ANALYSIS_DOUBT_H

#include "trace/trace.h"

/* For how long before `time` the thread may have gone on unseen. 0 unless a boot ends then. */
int64_t doubt_at(const struct trace *trace, uint32_t thread, int64_t time);

/* Whether the thread's recording was frozen at exactly `start`, and did not resume before `end`. */
bool is_frozen_between(const struct trace *trace, uint32_t thread, int64_t start, int64_t end);

#endif

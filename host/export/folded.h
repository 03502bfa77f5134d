/* Folded stacks, for flame graph tools: "thread;root;...;leaf N", with N in self nanoseconds. */
#ifndef EXPORT_FOLDED_H
#define EXPORT_FOLDED_H

#include "base/out.h"
#include "trace/trace.h"

/* A failure, of memory too, shows in `out`. */
void export_folded(const struct trace *trace, struct out *out);

#endif

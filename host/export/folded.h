/* Folded stacks, for flame graph tools: "thread;root;...;leaf N", with N in self nanoseconds,
 * or for a sampled event other than waiting, in samples. */
#ifndef EXPORT_FOLDED_H
#define EXPORT_FOLDED_H

#include "analysis/filter.h"
#include "base/out.h"

/* A failure, of memory too, shows in `out`. */
void export_folded(const struct trace *trace, const struct filter *filter, struct out *out);

#endif

/* A flame graph that stands alone. In a browser it zooms and searches. */
#ifndef EXPORT_SVG_H
#define EXPORT_SVG_H

#include "analysis/filter.h"
#include "base/out.h"

/* A failure, of memory too, shows in `out`. */
void export_svg(const struct trace *trace, const struct filter *filter, struct out *out);

#endif

#ifndef ANALYSIS_WARNINGS_H
#define ANALYSIS_WARNINGS_H

#include "analysis/analysis.h"

/* Fills analysis->warnings afresh from the figures. False when memory runs out. */
bool warnings_update(struct analysis *analysis, const struct trace *trace);

#endif

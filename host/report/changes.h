/* A comparison of two traces. docs/compare.md describes it. */
#ifndef REPORT_CHANGES_H
#define REPORT_CHANGES_H

#include "analysis/diff.h"
#include "report/report.h"

void changes_write_text(const struct diff *diff, const struct report_style *style, struct out *out);
void changes_write_markdown(const struct diff *diff, bool all, const struct pool *warnings,
                            struct out *out);
void changes_write_json(const struct diff *diff, const struct pool *warnings, struct out *out);

#endif

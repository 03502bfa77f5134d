/* Limits on a trace's figures. docs/compare.md describes the file. */
#ifndef BUDGET_BUDGET_H
#define BUDGET_BUDGET_H

#include "report/report.h"

#define BUDGET_MAX_BYTES (1024 * 1024)
#define BUDGET_MAX_RULES 2000
#define BUDGET_MAX_LINE_BYTES 199 /* beside comments; it bounds the cost of matching a name */

enum rule_figure {
    FIGURE_VALUE, /* the measure's own */
    FIGURE_COLUMN,
    FIGURE_WALL, /* a percentile, as are the next two */
    FIGURE_CPU,
    FIGURE_WAKE,
    FIGURE_GROWTH,
    FIGURE_CRASHES,
    FIGURE_DEADLOCKS,
    FIGURE_LOST_EVENTS,
    FIGURE_DAMAGED_BYTES,
};

struct rule {
    const struct measure_kind *kind; /* NULL for the section [trace] */
    const char *pattern, *key;
    unsigned line;
    enum rule_figure figure;
    const char *column; /* the `limit` of a struct figure */
    unsigned percentile;
    enum measure_unit unit;
    enum cost_period period; /* that a cost must have, if any */
    double limit;
    bool is_floor;
};

/* A zeroed one is empty. */
struct budget {
    VEC(struct rule) rules;
    struct pool texts;
};

/* Adds the rules on losses that the file leaves out. Call budget_free() either way. */
bool budget_read(struct budget *budget, const char *path, struct error *error);
void budget_free(struct budget *budget);

#endif

/* Fits one clock to another, from instants that both have read. */
#ifndef MERGE_FIT_H
#define MERGE_FIT_H

#include <stdint.h>

#include "base/vec.h"

/* No time here passes this, which is four years, so sums of a few cannot overflow. */
#define FIT_MAX_TIME (INT64_C(1) << 57)

struct clock_point {
    int64_t time;  /* on the one clock */
    double offset; /* what the other is ahead by */
};

struct clock_points {
    VEC(struct clock_point) rows; /* in time order */
};

/* Straight between its knots, and beyond the outer ones. A zeroed one changes no time. */
struct clock_fit {
    struct clock_points knots;
    uint32_t points, strays;
    double error; /* the furthest that a point lies from it, but for strays; NAN when unknown */
};

enum fit_result {
    FIT_DONE,
    FIT_IMPOSSIBLE, /* there is no point, or no clock could drift that fast */
    FIT_NO_MEMORY
};

/* `tick` is the coarser clock's, in ns. */
enum fit_result clock_fit_make(struct clock_fit *fit, const struct clock_points *points,
                               double tick);
bool clock_fit_shift(struct clock_fit *fit, double offset); /* false: out of memory */
void clock_fit_free(struct clock_fit *fit);

/* It never steps back. */
int64_t clock_fit_apply(const struct clock_fit *fit, int64_t time);

/* The error over a stretch of time, which grows beyond the points. */
double clock_fit_error(const struct clock_fit *fit, int64_t from, int64_t to);

#endif

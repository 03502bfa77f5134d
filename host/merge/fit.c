#include "merge/fit.h"

#include <math.h>

#include "base/search.h"

enum {
    POINTS_TO_CHECK = 3, /* a line goes through any two */
    POINTS_TO_FIND_STRAYS = 5,
    POINTS_OF_A_PIECE = 32,
    STRAY_SPREADS = 8, /* times the median distance from the line */
    STRAY_TICKS = 2,
    MOST_STRAYS_IN_A_ROW = 5, /* more show that the clock has jumped */
};

#define FASTEST_DRIFT 0.1 /* an RC oscillator stays well within it */

struct line {
    struct clock_point centre;
    double slope;
};

struct fitter {
    const struct clock_point *points;
    size_t count;
    double tick;
    double *scratch; /* one for each point */
    bool *is_stray;
};

static double line_at(struct line line, int64_t time)
{
    return line.centre.offset + line.slope * (double)(time - line.centre.time);
}

static double slope_between(struct clock_point a, struct clock_point b)
{
    return a.time == b.time ? 0 : (b.offset - a.offset) / (double)(b.time - a.time);
}

static int compare_reals(const void *left, const void *right)
{
    return COMPARE(*(const double *)left, *(const double *)right);
}

static double median(double *values, size_t count)
{
    sort_stably(values, count, sizeof *values, compare_reals);
    return values[count / 2];
}

/* A line of medians, which a few strays do not move. */
static struct line rough_line(const struct fitter *fitter, size_t first, size_t count)
{
    const struct clock_point *points = fitter->points + first;
    size_t pairs = count / 2;
    for (size_t i = 0; i < pairs; i++)
        fitter->scratch[i] = slope_between(points[i], points[count - pairs + i]);
    struct line line = {{points->time, 0}, median(fitter->scratch, pairs)};
    for (size_t i = 0; i < count; i++)
        fitter->scratch[i] = points[i].offset - line_at(line, points[i].time);
    line.centre.offset = median(fitter->scratch, count);
    return line;
}

static void find_strays(const struct fitter *fitter, size_t first, size_t count)
{
    const struct clock_point *points = fitter->points + first;
    struct line line = rough_line(fitter, first, count);
    for (size_t i = 0; i < count; i++)
        fitter->scratch[i] = fabs(points[i].offset - line_at(line, points[i].time));
    double spread = median(fitter->scratch, count);
    double limit = MAX(STRAY_SPREADS * spread, STRAY_TICKS * fitter->tick);
    for (size_t i = 0; i < count; i++)
        fitter->is_stray[first + i] =
            fabs(points[i].offset - line_at(line, points[i].time)) > limit;
}

/* By least squares, without the strays. */
static struct line fit_line(const struct fitter *fitter, size_t first, size_t count)
{
    if (count >= POINTS_TO_FIND_STRAYS)
        find_strays(fitter, first, count);
    const struct clock_point origin = fitter->points[first];
    double kept = 0;
    double mean_time = 0;
    double mean_offset = 0;
    double squares = 0;
    double products = 0;
    for (size_t i = first; i < first + count; i++) {
        if (fitter->is_stray[i])
            continue;
        double time = (double)(fitter->points[i].time - origin.time);
        double offset = fitter->points[i].offset - origin.offset;
        double step = time - mean_time;
        kept++;
        mean_time += step / kept;
        mean_offset += (offset - mean_offset) / kept;
        squares += step * (time - mean_time);
        products += step * (offset - mean_offset);
    }
    return (struct line){{origin.time + (int64_t)mean_time, origin.offset + mean_offset},
                         squares > 0 ? products / squares : 0};
}

/* The knot at which the stretch that holds `time` begins. There are at least two. */
static const struct clock_point *stretch_at(const struct clock_fit *fit, int64_t time)
{
    size_t until = ROWS_UNTIL(&fit->knots.rows, time, time);
    return &fit->knots.rows.items[MIN(MAX(until, 1), fit->knots.rows.count - 1) - 1];
}

static double offset_at(const struct clock_fit *fit, int64_t time)
{
    if (fit->knots.rows.count < 2)
        return fit->knots.rows.count ? fit->knots.rows.items->offset : 0;
    const struct clock_point *knot = stretch_at(fit, time);
    return line_at((struct line){knot[0], slope_between(knot[0], knot[1])}, time);
}

static void add_knot(struct clock_fit *fit, struct line line, int64_t time)
{
    if (!fit->knots.rows.count || VEC_LAST(&fit->knots.rows)->time < time)
        fit->knots.rows.items[fit->knots.rows.count++] =
            (struct clock_point){time, line_at(line, time)};
}

static void measure(struct clock_fit *fit, const struct fitter *fitter)
{
    double error = 0;
    for (size_t first = 0, end; first < fitter->count; first = end) {
        for (end = first + 1;
             end < fitter->count && fitter->is_stray[end] == fitter->is_stray[first];)
            end++;
        if (fitter->is_stray[first] && end - first <= MOST_STRAYS_IN_A_ROW) {
            fit->strays += (uint32_t)(end - first);
            continue;
        }
        for (const struct clock_point *at = fitter->points + first; at < fitter->points + end; at++)
            error = fmax(error, fabs(at->offset - offset_at(fit, at->time)));
    }
    fit->points = (uint32_t)fitter->count - fit->strays;
    fit->error = fit->points >= POINTS_TO_CHECK ? error + fitter->tick : NAN;
}

static bool is_possible(const struct clock_fit *fit)
{
    VEC_EACH (knot, &fit->knots.rows) {
        if (!(fabs(knot->offset) < (double)FIT_MAX_TIME) ||
            (knot > fit->knots.rows.items && fabs(slope_between(knot[-1], *knot)) > FASTEST_DRIFT))
            return false;
    }
    return true;
}

/* The knots are the two ends, and with several pieces the centre of each. */
static enum fit_result fit_pieces(struct clock_fit *fit, const struct fitter *fitter, size_t pieces)
{
    if (!VEC_RESERVE(&fit->knots.rows, pieces + 2))
        return FIT_NO_MEMORY;
    for (size_t piece = 0, first = 0; piece < pieces; piece++) {
        size_t count = (fitter->count - first) / (pieces - piece);
        struct line line = fit_line(fitter, first, count);
        if (!first)
            add_knot(fit, line, fitter->points[0].time);
        if (pieces > 1)
            add_knot(fit, line, line.centre.time);
        first += count;
        if (first == fitter->count)
            add_knot(fit, line, fitter->points[first - 1].time);
    }
    measure(fit, fitter);
    return is_possible(fit) ? FIT_DONE : FIT_IMPOSSIBLE;
}

/* One line averages the most jitter away. Pieces follow a rate that wanders with the temperature,
 * and are taken if they fit much better. */
static enum fit_result fit_best(struct clock_fit *fit, const struct fitter *fitter)
{
    enum fit_result result = fit_pieces(fit, fitter, 1);
    size_t pieces = fitter->count / POINTS_OF_A_PIECE;
    if (result != FIT_DONE || pieces < 2)
        return result;
    struct clock_fit bent = {0};
    result = fit_pieces(&bent, fitter, pieces);
    if (result == FIT_DONE && 2 * bent.error < fit->error) {
        clock_fit_free(fit);
        *fit = bent;
    } else {
        clock_fit_free(&bent);
    }
    return result == FIT_NO_MEMORY ? result : FIT_DONE;
}

enum fit_result clock_fit_make(struct clock_fit *fit, const struct clock_points *points,
                               double tick)
{
    size_t count = points->rows.count;
    if (!count)
        return FIT_IMPOSSIBLE;
    struct fitter fitter = {points->rows.items, count, tick, calloc(count, sizeof(double)),
                            calloc(count, sizeof(bool))};
    enum fit_result result =
        fitter.scratch && fitter.is_stray ? fit_best(fit, &fitter) : FIT_NO_MEMORY;
    free(fitter.scratch);
    free(fitter.is_stray);
    if (result != FIT_DONE)
        clock_fit_free(fit);
    return result;
}

bool clock_fit_shift(struct clock_fit *fit, double offset)
{
    if (!VEC_PUSH(&fit->knots.rows))
        return false;
    fit->knots.rows.items->offset = offset;
    return true;
}

void clock_fit_free(struct clock_fit *fit)
{
    VEC_FREE(&fit->knots.rows);
    *fit = (struct clock_fit){0};
}

int64_t clock_fit_apply(const struct clock_fit *fit, int64_t time)
{
    return time + (int64_t)floor(offset_at(fit, time) + 0.5);
}

/* The outer stretch may be tilted by the error at each of its ends. */
static double growth_at(const struct clock_fit *fit, int64_t time)
{
    const struct clock_point *knot = stretch_at(fit, time);
    int64_t beyond = MAX(MAX(knot[0].time - time, time - knot[1].time), 0);
    return 1 + 2 * (double)beyond / (double)(knot[1].time - knot[0].time);
}

double clock_fit_error(const struct clock_fit *fit, int64_t from, int64_t to)
{
    if (fit->knots.rows.count < 2)
        return NAN;
    return fit->error * fmax(growth_at(fit, from), growth_at(fit, to));
}

#include "analysis/series.h"

#include <math.h>

#include "trace/sources.h"

enum {
    GROWTH_PARTS = 6
};

#define NEARLY_FULL 0.9
#define LONGEST_START_UP_NS INT64_C(2000000000)

struct samples {
    const struct trace_point *points;
    size_t count;
};

struct growth {
    double rate;
    int64_t until;
};

static const struct trace_point *lowest_point(const struct trace_point *points, size_t count,
                                              size_t part)
{
    const struct trace_point *lowest = &points[count * part / GROWTH_PARTS];
    size_t end = count * (part + 1) / GROWTH_PARTS;
    for (const struct trace_point *point = lowest; point < points + end; point++) {
        if (point->value < lowest->value)
            lowest = point;
    }
    return lowest;
}

/* A leak raises the floor under a region's ups and downs. So the samples are cut into parts, and
 * the lowest of each must never fall, and must rise in all steps but one or until it is full. */
static struct growth steady_growth(struct samples samples, uint64_t size, int64_t least_time)
{
    static const struct growth none;
    const struct trace_point *points = samples.points;
    if (samples.count < GROWTH_PARTS || points[samples.count - 1].time - points->time < least_time)
        return none;
    const struct trace_point *first = lowest_point(points, samples.count, 0);
    const struct trace_point *top = first;
    unsigned rises = 0;
    unsigned stalls = 0;
    for (size_t part = 1; part < GROWTH_PARTS; part++) {
        const struct trace_point *lowest = lowest_point(points, samples.count, part);
        if (lowest->value < top->value)
            return none;
        if (lowest->value > top->value) {
            top = lowest;
            rises++;
        } else {
            stalls += !size || top->value < NEARLY_FULL * (double)size;
        }
    }
    if (rises < 2 || stalls > 1 || top->time == first->time)
        return none;
    return (struct growth){(top->value - first->value) * 1e9 / (double)(top->time - first->time),
                           points[samples.count - 1].time};
}

/* From the last sample on the first floor to the first on the last floor, for a leak that starts
 * late or stops. Empty if the use had been that high before and was given back. */
static struct samples find_climb(struct samples all)
{
    const struct trace_point *points = all.points;
    double first_floor = lowest_point(points, all.count, 0)->value;
    double last_floor = lowest_point(points, all.count, GROWTH_PARTS - 1)->value;
    size_t start = 0;
    size_t end = 0;
    double highest = first_floor;
    bool was_as_high = false;
    for (size_t i = 0; i + 1 < all.count; i++) {
        if (points[i].value <= first_floor) {
            start = i;
            was_as_high = highest >= last_floor;
        }
        if (points[i].value < last_floor)
            end = i + 1;
        highest = MAX(highest, points[i].value);
    }
    return (struct samples){points + start, was_as_high || end < start ? 0 : end + 1 - start};
}

static struct growth growth_in(const struct trace_series *series, struct window window)
{
    size_t skipped = ROWS_UNTIL(&series->points, time, window.from - 1);
    size_t end = ROWS_UNTIL(&series->points, time, window.to);
    if (end < skipped + GROWTH_PARTS)
        return (struct growth){0};
    struct samples all = {series->points.items + skipped, end - skipped};
    int64_t least_time = MIN((window.to - window.from) / 2, LONGEST_START_UP_NS);
    struct growth growth = steady_growth(all, series->size, least_time);
    return growth.rate > 0 ? growth : steady_growth(find_climb(all), series->size, least_time);
}

static struct growth fastest_growth(const struct trace_series *series, const struct trace *trace,
                                    struct window window)
{
    uint32_t source = trace_source_of_address(trace, series->address);
    struct growth fastest = {0};
    struct window boot;
    for (size_t next = 0;
         next < series->points.count &&
         trace_find_boot(trace, source, series->points.items[next].time, &boot.from, &boot.to);
         next = ROWS_UNTIL(&series->points, time, boot.to)) {
        struct window part = {MAX(window.from, boot.from), MIN(window.to, boot.to)};
        struct growth growth = growth_in(series, part);
        if (isfinite(growth.rate) && growth.rate > fastest.rate)
            fastest = growth;
    }
    return fastest;
}

static void take_point(struct series_figures *row, const struct trace_point *point)
{
    if (!row->count || point->value < row->min)
        row->min = point->value;
    if (!row->count || point->value > row->max) {
        row->max = point->value;
        row->max_at = point->time;
    }
    row->count++;
    row->sum += point->value;
    row->last = point->value;
}

bool series_update(struct series_analysis *series, const struct trace *trace,
                   const struct filter *filter)
{
    if (!VEC_EXTEND(&series->rows, trace->series.count))
        return false;
    struct window window = filter_window(filter, trace);
    bool all_times = window_holds(window, 0, trace_end(trace));
    for (size_t i = 0; i < trace->series.count; i++) {
        const struct trace_series *source = &trace->series.items[i];
        struct series_figures *row = &series->rows.items[i];
        if (series_kinds[source->kind].is_stack && !filter_has_thread(filter, source->thread))
            continue;
        for (; row->next_point < source->points.count; row->next_point++) {
            const struct trace_point *point = &source->points.items[row->next_point];
            if (window_holds(window, point->time, point->time) && isfinite(point->value))
                take_point(row, point);
        }
        if (!series_is_region(source) || !row->count)
            continue;
        row->peak = MAX(bytes_of(row->max), all_times ? source->peak : 0);
        if (series_kinds[source->kind].is_stack)
            continue;
        struct growth growth = fastest_growth(source, trace, window);
        row->growth = growth.rate;
        row->grew_until = growth.until;
    }
    return true;
}

void series_free(struct series_analysis *series)
{
    VEC_FREE(&series->rows);
}

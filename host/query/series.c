/* Counters and memory use, thinned to the screen's columns with every extreme kept. */
#include "query/answer.h"

struct columns {
    VEC(struct piece) pieces;
};

/* Whole numbers are the usual case, and far quicker to write. */
static void json_value(struct json *json, double value)
{
    if (fabs(value) < 1e15 && value == (double)(int64_t)value)
        json_int(json, NULL, (int64_t)value);
    else
        json_real(json, NULL, value);
}

/* A line that leaves the screen needs the point beyond the edge. */
static bool gather(struct columns *columns, const struct lane *lane, const struct trace *trace,
                   const struct screen *screen)
{
    struct lane_walk walk = lane_walk(lane, trace, screen);
    struct piece *next =
        VEC_RESERVE(&columns->pieces, screen->width + 4) ? columns->pieces.items : NULL;
    if (!next)
        return false;
    if (walk.next)
        *next++ = lane_item(lane, trace, walk.next - 1);
    for (int64_t column_end = -1; lane_step(&walk);) {
        if (walk.piece.start < column_end) {
            piece_merge(LANE_POINTS, next - 1, &walk.piece);
        } else {
            *next++ = walk.piece;
            column_end = walk.piece.start - walk.piece.start % screen->column;
            add_time(&column_end, screen->column);
        }
    }
    if (walk.end < lane_count(lane, trace))
        *next++ = lane_item(lane, trace, walk.end);
    columns->pieces.count = (size_t)(next - columns->pieces.items);
    return true;
}

static void write_points(struct json *json, const struct columns *columns,
                         const struct trace_series *series)
{
    json_begin_array(json, "time");
    VEC_EACH (piece, &columns->pieces)
        json_int(json, NULL, piece->start);
    json_end_array(json);
    json_begin_array(json, "min");
    VEC_EACH (piece, &columns->pieces)
        json_value(json, piece->min);
    json_end_array(json);
    json_begin_array(json, "max");
    VEC_EACH (piece, &columns->pieces)
        json_value(json, piece->max);
    json_end_array(json);
    json_begin_array(json, "last");
    VEC_EACH (piece, &columns->pieces)
        json_value(json, series->points.items[piece->id].value);
    json_end_array(json);
}

void answer_series(struct query *query, struct request *request, struct json *json)
{
    const struct trace *trace = query->trace;
    struct screen screen = request_screen(request, trace);
    struct index_list chosen = request_list(request, "series", trace->series.count);
    struct columns columns = {0};
    json_begin_array(json, "series");
    VEC_EACH (index, &chosen.indices) {
        if (!gather(&columns, &query->tracks.series.items[*index], trace, &screen))
            request_no_memory(request);
        json_begin_object(json, NULL);
        json_uint(json, "series", *index);
        write_points(json, &columns, &trace->series.items[*index]);
        json_end_object(json);
    }
    json_end_array(json);
    VEC_FREE(&columns.pieces);
    VEC_FREE(&chosen.indices);
}

static int64_t grid_time(const struct screen *screen, size_t index)
{
    return index < screen->width && screen->column * (int64_t)index < screen->to - screen->from
               ? screen->from + screen->column * (int64_t)index
               : screen->to;
}

/* A sample holds until the next one. The last place of the grid is the screen's edge itself. */
static void write_region(struct json *json, const struct lane *lane, const struct trace *trace,
                         const struct screen *screen, double *sums)
{
    const struct trace_point *points = trace->series.items[lane->owner].points.items;
    struct lane_walk walk = lane_walk(lane, trace, screen);
    size_t latest = walk.next; /* one past the last sample that has been passed */
    bool more = lane_step(&walk);
    json_begin_array(json, "used");
    for (size_t i = 0; i <= screen->width; i++) {
        double most = latest ? points[latest - 1].value : NAN;
        int64_t end = i < screen->width ? grid_time(screen, i + 1) : INT64_MAX;
        for (bool first = true; more && walk.piece.start < end; first = false) {
            bool replaces = first && walk.piece.start == grid_time(screen, i);
            most = replaces ? walk.piece.max : fmax(most, walk.piece.max);
            latest = walk.next;
            more = lane_step(&walk);
        }
        json_value(json, most);
        sums[i] += isfinite(most) ? most : 0;
    }
    json_end_array(json);
}

/* Every region has a value in every column, so very many get a coarser grid. */
static struct screen fit_regions(struct screen screen, const struct trace *trace)
{
    size_t regions = 0;
    VEC_EACH (series, &trace->series)
        regions += series_is_region(series);
    while (screen.width > 1 && regions > REQUEST_MAX_CELLS / screen.width) {
        screen.width = (screen.width + 1) / 2;
        screen.column *= 2;
    }
    return screen;
}

void answer_memory(struct query *query, struct request *request, struct json *json)
{
    const struct trace *trace = query->trace;
    struct screen screen = fit_regions(request_screen(request, trace), trace);
    double *sums = calloc(screen.width + 1, sizeof *sums);
    if (!sums) {
        request_no_memory(request);
        return;
    }
    uint64_t size = 0;
    json_begin_array(json, "regions");
    VEC_EACH (lane, &query->tracks.series) {
        const struct trace_series *series = &trace->series.items[lane->owner];
        if (!series_is_region(series) || !series->points.count)
            continue;
        size += series->size;
        json_begin_object(json, NULL);
        json_uint(json, "series", lane->owner);
        write_region(json, lane, trace, &screen, sums);
        json_end_object(json);
    }
    json_end_array(json);
    json_begin_array(json, "time");
    for (size_t i = 0; i <= screen.width; i++)
        json_int(json, NULL, grid_time(&screen, i));
    json_end_array(json);
    json_begin_array(json, "used");
    for (size_t i = 0; i <= screen.width; i++)
        json_value(json, sums[i]);
    json_end_array(json);
    json_uint(json, "dynamic_bytes", size);
    json_known(json, "static_bytes", trace->static_ram);
    free(sums);
}

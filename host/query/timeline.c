/* The timeline's lanes as boxes, and the minimap. */
#include "query/answer.h"

enum {
    USUAL_DEPTH = 64,
    SHADES = 4 /* of how busy a dense stretch is */
};

struct box {
    struct piece piece;
    size_t count; /* 0 for none */
};

struct drawing {
    const struct trace *trace;
    struct request *request;
    struct report *report;
    struct screen screen;
    VEC(uint32_t) incomplete;
};

/* Narrow items gather in `column`, and columns that look alike gather in `stretch`. */
struct pen {
    struct drawing *drawing;
    enum lane_kind kind;
    struct box column, stretch;
    int64_t column_end;
    int stretch_shade;
};

static void write_box(struct pen *pen, const struct box *box)
{
    struct drawing *drawing = pen->drawing;
    const struct piece *piece = &box->piece;
    if (!box->count)
        return;
    const int64_t fields[] = {piece->start, piece->end,          piece->tag,
                              piece->id,    (int64_t)box->count, piece->busy};
    json_begin_array(drawing->report->json, NULL);
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        json_int(drawing->report->json, NULL, fields[i]);
    json_end_array(drawing->report->json);
    if (pen->kind != LANE_SPANS || box->count > 1 || !drawing->trace->spans.items[piece->id].flags)
        return;
    if (VEC_PUSH(&drawing->incomplete))
        *VEC_LAST(&drawing->incomplete) = piece->id;
    else
        request_no_memory(drawing->request);
}

static void add_to_box(struct box *box, enum lane_kind kind, const struct piece *piece,
                       size_t count)
{
    if (box->count)
        piece_merge(kind, &box->piece, piece);
    else
        box->piece = *piece;
    box->count += count;
}

static void end_stretch(struct pen *pen)
{
    write_box(pen, &pen->stretch);
    pen->stretch.count = 0;
}

static void end_column(struct pen *pen)
{
    if (!pen->column.count)
        return;
    const struct piece *piece = &pen->column.piece;
    int64_t column = pen->drawing->screen.column;
    double share = (double)piece->busy / (double)MAX(piece->end - piece->start, column);
    int shade = (int)(MIN(share, 1) * (SHADES - 1) + 0.5);
    if (piece->tag != pen->stretch.piece.tag || shade != pen->stretch_shade ||
        piece->start - pen->stretch.piece.end >= column)
        end_stretch(pen);
    add_to_box(&pen->stretch, pen->kind, piece, pen->column.count);
    pen->stretch_shade = shade;
    pen->column.count = 0;
}

static void write_lane(struct drawing *drawing, const char *key, const struct lane *lane)
{
    int64_t column = drawing->screen.column;
    struct pen pen = {.drawing = drawing, .kind = lane->kind};
    struct lane_walk walk = lane_walk(lane, drawing->trace, &drawing->screen);
    if (key)
        COLUMN(drawing->report, key, NULL, AS_RAW("Box[]"));
    json_begin_array(drawing->report->json, key);
    while (lane_step(&walk)) {
        const struct piece *piece = &walk.piece;
        if (piece->longest >= column) {
            end_column(&pen);
            end_stretch(&pen);
            write_box(&pen, &(struct box){*piece, 1});
            continue;
        }
        if (piece->start >= pen.column_end) {
            end_column(&pen);
            /* Columns are counted from time 0, so that a pan does not make the boxes flicker. */
            pen.column_end = piece->start - piece->start % column;
            add_time(&pen.column_end, column);
        }
        add_to_box(&pen.column, lane->kind, piece, walk.count);
    }
    end_column(&pen);
    end_stretch(&pen);
    json_end_array(drawing->report->json);
}

static void write_thread(struct drawing *drawing, const struct thread_track *track, size_t depth)
{
    struct report *report = drawing->report;
    drawing->incomplete.count = 0;
    COLUMN(report, "spans", NULL, AS_RAW("Box[][]"));
    json_begin_array(report->json, "spans");
    for (size_t i = 0; i < MIN(depth, track->spans.count); i++)
        write_lane(drawing, NULL, &track->spans.items[i]);
    json_end_array(report->json);
    TABLE (table, report, "incomplete", .shape = SHAPE_VALUES, .count = drawing->incomplete.count)
        COLUMN(report, "", NULL, AS_ID(*ROW_AT(&drawing->incomplete, table.index)));
    write_lane(drawing, "states", &track->states);
    write_lane(drawing, "interrupted", &track->interrupted);
    write_lane(drawing, "wakeups", &track->wakeups);
    write_lane(drawing, "marks", &track->marks);
    write_lane(drawing, "samples", &track->samples);
    write_lane(drawing, "interrupts_locked", &track->lockouts[LOCKOUT_INTERRUPTS]);
    write_lane(drawing, "scheduler_locked", &track->lockouts[LOCKOUT_SCHEDULER]);
}

static void write_gap(struct table *table, const struct trace_gap *gap, size_t count)
{
    struct report *report = table->report;
    if (!count && !report->is_blank)
        return;
    COLUMN(report, "start_ns", NULL, AS_INSTANT(gap->start));
    COLUMN(report, "end_ns", NULL, AS_INSTANT(gap->end));
    COLUMN(report, "events", NULL, AS_COUNT(gap->events));
    COLUMN(report, "cause", NULL, AS_TEXT(trace_gap_cause_name(gap->cause)),
           .viewer_type = "GapCause");
    COLUMN(report, "count", NULL, AS_COUNT(count));
    table_end_row(table);
}

/* A freeze loses nothing that was wanted, so it must not hide a loss. */
static enum gap_cause graver(enum gap_cause a, enum gap_cause b)
{
    static const uint8_t gravity[GAP_CAUSE_COUNT] = {
        [GAP_FUNCTIONS] = 1, [GAP_KERNEL_CALLS] = 2, [GAP_VALUES] = 3,
        [GAP_DROPPED] = 4,   [GAP_MISSING] = 5,      [GAP_DAMAGE] = 6};
    return gravity[a] > gravity[b] ? a : b;
}

/* The gaps of several CPUs overlap, and so make no lane. */
static void write_gaps(const struct drawing *drawing)
{
    const struct screen *screen = &drawing->screen;
    struct trace_gap merged = {0};
    size_t count = 0;
    struct table table = {drawing->report, .key = "gaps"};
    table_next(&table);
    VEC_EACH (gap, &drawing->trace->gaps) {
        if (gap->end < screen->from || gap->start > screen->to)
            continue;
        if (count && gap->start - merged.end < screen->column &&
            merged.start - gap->end < screen->column) {
            merged.start = MIN(merged.start, gap->start);
            merged.end = MAX(merged.end, gap->end);
            merged.events += gap->events;
            merged.cause = graver(merged.cause, gap->cause);
            count++;
        } else {
            write_gap(&table, &merged, count);
            merged = *gap;
            count = 1;
        }
    }
    write_gap(&table, &merged, count);
    table_end(&table);
}

/* Whether an instant is on the screen, and in a later column than the last that was. */
static bool takes_column(const struct screen *screen, int64_t time, int64_t *earliest)
{
    if (time < *earliest || time > screen->to)
        return false;
    *earliest = time;
    add_time(earliest, screen->column);
    return true;
}

static void write_resets_and_crashes(struct report *report, const struct screen *screen)
{
    const struct trace *trace = report->trace;
    int64_t earliest = screen->from;
    TABLE (table, report, "resets", .shape = SHAPE_VALUES,
           .count = MAX(trace->boots.count, 1) - 1) {
        int64_t time = ROW_AT(&trace->boots, table.index + 1)->start;
        if (takes_column(screen, time, &earliest))
            COLUMN(report, "", NULL, AS_INSTANT(time));
    }
    earliest = screen->from;
    TABLE (table, report, "crashes", .count = trace->crashes.count) {
        const struct trace_crash *crash = ROW_AT(&trace->crashes, table.index);
        if (!takes_column(screen, crash->time, &earliest))
            continue;
        COLUMN(report, "at_ns", NULL, AS_INSTANT(crash->time));
        COLUMN(report, "reason", NULL, AS_TEXT(trace_text(trace, crash->reason)));
    }
}

void answer_timeline(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    struct drawing drawing = {trace, request, report, request_screen(request, trace), {0}};
    size_t depth = (size_t)request_number(request, "depth", USUAL_DEPTH, TRACE_MAX_DEPTH);
    struct index_list cpus = request_list(request, "cpus", trace->cpus.count);
    struct index_list threads = request_list(request, "threads", trace->threads.count);
    TABLE (table, report, "cpus", .count = cpus.indices.count) {
        uint32_t cpu = cpus.indices.items[table.index];
        COLUMN(report, "cpu", NULL, AS_ID(cpu));
        write_lane(&drawing, "runs", &query->tracks.cpus.items[cpu]);
    }
    TABLE (table, report, "threads", .viewer_type = "ThreadTrack", .count = threads.indices.count) {
        uint32_t thread = threads.indices.items[table.index];
        COLUMN(report, "thread", NULL, AS_ID(thread));
        write_thread(&drawing, &query->tracks.threads.items[thread], depth);
    }
    write_lane(&drawing, "log", &query->tracks.log);
    write_gaps(&drawing);
    write_resets_and_crashes(report, &drawing.screen);
    write_summed_load(report, &drawing.screen);
    VEC_FREE(&cpus.indices);
    VEC_FREE(&threads.indices);
    VEC_FREE(&drawing.incomplete);
}

/* Adds to each column the share of it that the lane keeps busy. */
static void spread_busy(const struct lane *lane, const struct trace *trace,
                        const struct screen *screen, double *columns)
{
    struct lane_walk walk = lane_walk(lane, trace, screen);
    while (lane_step(&walk)) {
        const struct piece *piece = &walk.piece;
        if (piece->busy)
            screen_spread(screen, piece->start, piece->end,
                          (double)piece->busy / (double)(piece->end - piece->start), columns);
    }
}

void answer_minimap(struct query *query, struct request *request, struct report *report)
{
    const struct trace *trace = query->trace;
    struct screen screen = request_screen(request, trace);
    double *columns = calloc(screen.width, sizeof *columns);
    if (!columns) {
        request_no_memory(request);
        return;
    }
    size_t cpus = 0;
    VEC_EACH (lane, &query->tracks.cpus) {
        cpus += lane_count(lane, trace) > 0;
        spread_busy(lane, trace, &screen, columns);
    }
    VEC_EACH (track, &query->tracks.threads) {
        if (!cpus && track->spans.count)
            spread_busy(track->spans.items, trace, &screen, columns);
    }
    spread_summed_load(trace, &screen, columns);
    TABLE (table, report, "busy", .shape = SHAPE_VALUES, .count = screen.width) {
        double share = MIN(columns[table.index] / (double)MAX(cpus, 1), 1);
        COLUMN(report, "", NULL, AS_REAL(round(share * 1000) / 1000));
    }
    free(columns);
}

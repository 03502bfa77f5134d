/* A trace's periods do not overlap, and those of two sources may. So each is cut wherever another
 * begins or ends, and its totals are shared out in proportion, as for any range that cuts one. */
#include "merge/part.h"

struct cursor {
    const struct part *part;
    size_t next_period, first_sum, end_sum;
    struct trace_period period; /* on the merged timeline */
    double factor;
    bool is_done;
};

static void advance(struct cursor *cursor)
{
    const struct trace *from = cursor->part->from;
    cursor->is_done = cursor->next_period == from->periods.count;
    if (cursor->is_done)
        return;
    cursor->period = from->periods.items[cursor->next_period];
    cursor->factor = part_move(cursor->part, &cursor->period.start, &cursor->period.end);
    cursor->first_sum = cursor->end_sum;
    while (cursor->end_sum < from->sums.count &&
           from->sums.items[cursor->end_sum].period == cursor->next_period)
        cursor->end_sum++;
    cursor->next_period++;
}

static int64_t share_until(const struct trace_period *period, int64_t amount, int64_t time)
{
    if (time >= period->end)
        return amount;
    return stretched(amount, (double)MAX(time - period->start, 0) /
                                 (double)MAX(period->end - period->start, 1));
}

/* The shares of all the pieces add up to the amount exactly. */
static int64_t share_of(const struct cursor *cursor, const struct trace_period *piece,
                        int64_t amount)
{
    const struct trace_period *period = &cursor->period;
    int64_t before = period->start < period->end ? share_until(period, amount, piece->start) : 0;
    return share_until(period, amount, piece->end) - before;
}

static int64_t time_share(const struct cursor *cursor, const struct trace_period *piece,
                          int64_t time)
{
    return share_of(cursor, piece, stretched(time, cursor->factor));
}

static void add_share(const struct cursor *cursor, struct trace_period *piece)
{
    const struct part *part = cursor->part;
    struct trace *into = part->into;
    add_time(&piece->interrupts, time_share(cursor, piece, cursor->period.interrupts));
    add_time(&piece->recorder, time_share(cursor, piece, cursor->period.recorder));
    piece->for_link |= cursor->period.for_link;
    piece->for_budget |= cursor->period.for_budget;
    piece->has_switches |= cursor->period.has_switches;
    for (size_t i = cursor->first_sum; i < cursor->end_sum; i++) {
        const struct trace_sum *own = &part->from->sums.items[i];
        if (!VEC_PUSH(&into->sums)) {
            trace_no_memory(into);
            return;
        }
        *VEC_LAST(&into->sums) = (struct trace_sum){
            (uint64_t)share_of(cursor, piece, (int64_t)MIN(own->count, (uint64_t)TRACE_MAX_TIME)),
            time_share(cursor, piece, own->cpu),
            stretched(own->longest, cursor->factor),
            (uint32_t)into->periods.count,
            part_site(part, own->site),
            part_thread(part, own->thread)};
    }
}

/* The next stretch from `now` on in which no period begins or ends. False if there is none. */
static bool next_piece(const struct cursor *cursors, size_t count, int64_t now,
                       struct trace_period *piece)
{
    *piece = (struct trace_period){.start = INT64_MAX, .end = INT64_MAX};
    for (const struct cursor *cursor = cursors; cursor < cursors + count; cursor++) {
        if (!cursor->is_done)
            piece->start = MIN(piece->start, MAX(cursor->period.start, now));
    }
    for (const struct cursor *cursor = cursors; cursor < cursors + count; cursor++) {
        const struct trace_period *period = &cursor->period;
        int64_t edge =
            period->start > piece->start ? period->start : MAX(period->end, piece->start);
        if (!cursor->is_done)
            piece->end = MIN(piece->end, edge);
    }
    return piece->start != INT64_MAX;
}

void merge_periods(struct part *parts, size_t count)
{
    struct trace *into = parts->into;
    struct cursor cursors[TRACE_MAX_SOURCES];
    for (size_t i = 0; i < count; i++) {
        cursors[i] = (struct cursor){.part = &parts[i]};
        advance(&cursors[i]);
    }
    for (struct trace_period piece = {0};
         !into->failed && next_piece(cursors, count, piece.end, &piece);) {
        for (struct cursor *cursor = cursors; cursor < cursors + count; cursor++) {
            if (cursor->is_done || cursor->period.start > piece.start)
                continue;
            add_share(cursor, &piece);
            if (cursor->period.end <= piece.end)
                advance(cursor);
        }
        if (VEC_PUSH(&into->periods))
            *VEC_LAST(&into->periods) = piece;
        else
            trace_no_memory(into);
    }
}

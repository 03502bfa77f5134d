#include "query/lane.h"

enum {
    FAN_BITS = 2,
    FAN = 1 << FAN_BITS
};

size_t lane_count(const struct lane *lane, const struct trace *trace)
{
    switch (lane->kind) {
    case LANE_STATES:
        return trace->threads.items[lane->owner].states.count;
    case LANE_RUNS:
        return trace->cpus.items[lane->owner].runs.count;
    case LANE_POINTS:
        return trace->series.items[lane->owner].points.count;
    default:
        return lane->ids.count;
    }
}

static struct piece stretch(int64_t start, int64_t end, bool busy, uint32_t tag, size_t id)
{
    return (struct piece){start, end, {{end - start, busy ? end - start : 0}}, tag, (uint32_t)id};
}

static struct piece state_item(const struct trace *trace, uint32_t thread, size_t index)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    const struct trace_state *state = &row->states.items[index];
    int64_t end = index + 1 < row->states.count ? state[1].time : trace_end(trace);
    return stretch(state->time, MAX(end, state->time), state->state == THREAD_RUNNING, state->state,
                   index);
}

static struct piece point_item(const struct trace_point *point, size_t index)
{
    bool finite = isfinite(point->value);
    return (struct piece){.start = point->time,
                          .end = point->time,
                          .min = finite ? point->value : INFINITY,
                          .max = finite ? point->value : -INFINITY,
                          .id = (uint32_t)index};
}

struct piece lane_item(const struct lane *lane, const struct trace *trace, size_t index)
{
    switch (lane->kind) {
    case LANE_SPANS: {
        uint32_t id = lane->ids.items[index];
        const struct trace_span *span = &trace->spans.items[id];
        return stretch(span->start, span_end_so_far(trace, span), true, span->site, id);
    }
    case LANE_MARKS: {
        uint32_t id = lane->ids.items[index];
        const struct trace_mark *mark = &trace->marks.items[id];
        return stretch(mark->time, mark->time, false, mark->site, id);
    }
    case LANE_SAMPLES: {
        const struct trace_sample *sample = &trace->profile.samples.items[lane->ids.items[index]];
        uint32_t site = profile_location(&trace->profile, sample->stack)->site;
        return stretch(sample->time, sample->time, false, site, lane->ids.items[index]);
    }
    case LANE_LOCKOUTS: {
        uint32_t id = lane->ids.items[index];
        const struct trace_lockout *lockout = &trace->lockouts.items[id];
        return stretch(lockout->start, lockout->end, true, lockout->site, id);
    }
    case LANE_WAKEUPS: {
        uint32_t id = lane->ids.items[index];
        const struct trace_state *state = &trace->threads.items[lane->owner].states.items[id];
        return stretch(state->time, state->time, false, state->cause, id);
    }
    case LANE_RUNS: {
        const struct trace_run *run = &trace->cpus.items[lane->owner].runs.items[index];
        bool busy = !trace->threads.items[run->thread].is_idle;
        return stretch(run->start, run->end, busy, run->thread, index);
    }
    case LANE_STATES:
        return state_item(trace, lane->owner, index);
    default:
        return point_item(&trace->series.items[lane->owner].points.items[index], index);
    }
}

size_t lane_until(const struct lane *lane, const struct trace *trace, int64_t time)
{
    size_t low = 0;
    for (size_t high = lane_count(lane, trace); low < high;) {
        size_t middle = low + (high - low) / 2;
        if (lane_item(lane, trace, middle).start <= time)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void piece_merge(enum lane_kind kind, struct piece *piece, const struct piece *later)
{
    piece->end = MAX(piece->end, later->end);
    if (kind == LANE_POINTS) {
        piece->min = MIN(piece->min, later->min);
        piece->max = MAX(piece->max, later->max);
        piece->id = later->id;
        return;
    }
    add_time(&piece->busy, later->busy);
    if (later->longest > piece->longest) {
        piece->longest = later->longest;
        piece->tag = later->tag;
        piece->id = later->id;
    }
}

static struct piece part_below(const struct lane *lane, const struct trace *trace, size_t level,
                               size_t index)
{
    return level ? lane->levels.items[level - 1].blocks.items[index]
                 : lane_item(lane, trace, index);
}

bool lane_update(struct lane *lane, const struct trace *trace)
{
    size_t count = lane_count(lane, trace);
    size_t settled = count ? count - 1 : 0; /* the last item may still grow */
    for (size_t level = 0; (settled /= FAN) > 0; level++) {
        if (!VEC_EXTEND(&lane->levels, level + 1))
            return false;
        struct lane_level *row = &lane->levels.items[level];
        if (!VEC_RESERVE(&row->blocks, settled))
            return false;
        while (row->blocks.count < settled) {
            size_t first = row->blocks.count * FAN;
            struct piece block = part_below(lane, trace, level, first);
            for (size_t i = 1; i < FAN; i++) {
                struct piece part = part_below(lane, trace, level, first + i);
                piece_merge(lane->kind, &block, &part);
            }
            row->blocks.items[row->blocks.count++] = block;
        }
    }
    return true;
}

void lane_free(struct lane *lane)
{
    VEC_EACH (level, &lane->levels)
        VEC_FREE(&level->blocks);
    VEC_FREE(&lane->levels);
    VEC_FREE(&lane->ids);
}

struct lane_walk lane_walk(const struct lane *lane, const struct trace *trace,
                           const struct screen *screen)
{
    size_t first = lane_until(lane, trace, screen->from - 1);
    if (first && lane_item(lane, trace, first - 1).end >= screen->from)
        first--;
    return (struct lane_walk){.lane = lane,
                              .trace = trace,
                              .next = first,
                              .end = lane_until(lane, trace, screen->to),
                              .column = screen->column};
}

bool lane_step(struct lane_walk *walk)
{
    const struct lane *lane = walk->lane;
    size_t at = walk->next;
    if (at >= walk->end)
        return false;
    size_t aligned = at ? (size_t)__builtin_ctzll(at) / FAN_BITS : SIZE_MAX;
    for (size_t level = MIN(aligned, lane->levels.count); level > 0; level--) {
        const struct lane_level *row = &lane->levels.items[level - 1];
        size_t size = (size_t)1 << level * FAN_BITS;
        size_t index = at >> level * FAN_BITS;
        if (index >= row->blocks.count || at + size > walk->end)
            continue;
        const struct piece *block = &row->blocks.items[index];
        if (block->end - block->start < walk->column) {
            walk->piece = *block;
            walk->count = size;
            walk->next += size;
            return true;
        }
    }
    walk->piece = lane_item(lane, walk->trace, walk->next++);
    walk->count = 1;
    return true;
}

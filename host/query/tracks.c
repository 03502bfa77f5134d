#include "query/tracks.h"

#include "base/search.h"

#define APPEND(vec, id) \
    (VEC_RESERVE(vec, (vec)->count + 1) && ((vec)->items[(vec)->count++] = (uint32_t)(id), true))

/* The thread that an outermost span of an interrupt track took the CPU from, or NO_INDEX. */
static uint32_t interrupted_thread(const struct trace *trace, const struct trace_span *span)
{
    const struct trace_thread *thread = &trace->threads.items[span->thread];
    if (span->depth || !thread->is_interrupts || thread->id >= trace->cpus.count)
        return NO_INDEX;
    const struct trace_cpu *cpu = &trace->cpus.items[thread->id];
    size_t runs = ROWS_UNTIL(&cpu->runs, start, span->start);
    return runs && cpu->runs.items[runs - 1].end >= span->start ? cpu->runs.items[runs - 1].thread
                                                                : NO_INDEX;
}

static bool sort_spans(struct tracks *tracks, const struct trace *trace)
{
    for (; tracks->next_span < trace->spans.count; tracks->next_span++) {
        size_t id = tracks->next_span;
        const struct trace_span *span = &trace->spans.items[id];
        struct thread_track *track = &tracks->threads.items[span->thread];
        uint32_t victim = interrupted_thread(trace, span);
        if (!VEC_EXTEND(&track->spans, (size_t)span->depth + 1) ||
            !APPEND(&track->spans.items[span->depth].ids, id) ||
            !APPEND(&tracks->sites.items[span->site].spans.indices, id) ||
            (victim != NO_INDEX && !APPEND(&tracks->threads.items[victim].interrupted.ids, id)))
            return false;
    }
    return true;
}

static bool sort_marks(struct tracks *tracks, const struct trace *trace)
{
    for (; tracks->next_mark < trace->marks.count; tracks->next_mark++) {
        size_t id = tracks->next_mark;
        const struct trace_mark *mark = &trace->marks.items[id];
        bool in_log =
            trace->sites.items[mark->site].key.kind == SITE_LOG || mark->thread == NO_INDEX;
        struct lane *lane = in_log ? &tracks->log : &tracks->threads.items[mark->thread].marks;
        if (!APPEND(&lane->ids, id) || !APPEND(&tracks->sites.items[mark->site].marks.indices, id))
            return false;
    }
    return true;
}

/* They are drawn under spans. With none, Activity shows them better. */
static bool sort_samples(struct tracks *tracks, const struct trace *trace)
{
    for (size_t *id = &tracks->next_sample;
         trace->spans.count && *id < trace->profile.samples.count; ++*id) {
        if (!APPEND(&tracks->threads.items[trace->profile.samples.items[*id].thread].samples.ids,
                    *id))
            return false;
    }
    return true;
}

static bool sort_lockouts(struct tracks *tracks, const struct trace *trace)
{
    for (size_t *id = &tracks->next_lockout; *id < trace->lockouts.count; ++*id) {
        const struct trace_lockout *lockout = &trace->lockouts.items[*id];
        if (!APPEND(&tracks->threads.items[lockout->thread].lockouts[lockout->kind].ids, *id))
            return false;
    }
    return true;
}

static bool update_as(struct lane *lane, const struct trace *trace, enum lane_kind kind,
                      size_t owner)
{
    lane->kind = kind;
    lane->owner = (uint32_t)owner;
    return lane_update(lane, trace);
}

static bool update_thread(struct thread_track *track, const struct trace *trace, size_t thread)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    for (; track->next_state < row->states.count; track->next_state++) {
        const struct trace_state *state = &row->states.items[track->next_state];
        if (state->woken && state->cause != NO_INDEX &&
            !APPEND(&track->wakeups.ids, track->next_state))
            return false;
    }
    VEC_EACH (lane, &track->spans) {
        if (!update_as(lane, trace, LANE_SPANS, thread))
            return false;
    }
    for (size_t kind = 0; kind < LOCKOUT_KIND_COUNT; kind++) {
        if (!update_as(&track->lockouts[kind], trace, LANE_LOCKOUTS, thread))
            return false;
    }
    return update_as(&track->states, trace, LANE_STATES, thread) &&
           update_as(&track->interrupted, trace, LANE_SPANS, thread) &&
           update_as(&track->wakeups, trace, LANE_WAKEUPS, thread) &&
           update_as(&track->samples, trace, LANE_SAMPLES, thread) &&
           update_as(&track->marks, trace, LANE_MARKS, thread);
}

bool tracks_update(struct tracks *tracks, const struct trace *trace)
{
    bool done = VEC_EXTEND(&tracks->threads, trace->threads.count) &&
                VEC_EXTEND(&tracks->cpus, trace->cpus.count) &&
                VEC_EXTEND(&tracks->series, trace->series.count) &&
                VEC_EXTEND(&tracks->sites, trace->sites.count) && sort_spans(tracks, trace) &&
                sort_marks(tracks, trace) && sort_samples(tracks, trace) &&
                sort_lockouts(tracks, trace) && update_as(&tracks->log, trace, LANE_MARKS, 0);
    for (size_t i = 0; done && i < trace->threads.count; i++)
        done = update_thread(&tracks->threads.items[i], trace, i);
    for (size_t i = 0; done && i < trace->cpus.count; i++)
        done = update_as(&tracks->cpus.items[i], trace, LANE_RUNS, i);
    for (size_t i = 0; done && i < trace->series.count; i++)
        done = update_as(&tracks->series.items[i], trace, LANE_POINTS, i);
    return done;
}

void tracks_free(struct tracks *tracks)
{
    VEC_EACH (track, &tracks->threads) {
        VEC_EACH (lane, &track->spans)
            lane_free(lane);
        VEC_FREE(&track->spans);
        lane_free(&track->states);
        lane_free(&track->interrupted);
        lane_free(&track->wakeups);
        lane_free(&track->marks);
        lane_free(&track->samples);
        for (size_t kind = 0; kind < LOCKOUT_KIND_COUNT; kind++)
            lane_free(&track->lockouts[kind]);
    }
    VEC_EACH (lane, &tracks->cpus)
        lane_free(lane);
    VEC_EACH (lane, &tracks->series)
        lane_free(lane);
    VEC_EACH (site, &tracks->sites) {
        VEC_FREE(&site->spans.indices);
        VEC_FREE(&site->marks.indices);
    }
    lane_free(&tracks->log);
    VEC_FREE(&tracks->threads);
    VEC_FREE(&tracks->cpus);
    VEC_FREE(&tracks->series);
    VEC_FREE(&tracks->sites);
    *tracks = (struct tracks){0};
}

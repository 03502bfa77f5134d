/* Carries over what has a time. A clock that drifts stretches cpu times as it does wall times. */
#include "merge/part.h"

void merge_spans(struct part *part)
{
    int64_t last_start = 0;
    if (part->into->spans.count + part->from->spans.count >= NO_INDEX) {
        trace_fail(part->into, "together the traces have too many spans; merge shorter ones");
        return;
    }
    EACH_COPY (span, part, ROW_BEGIN, &part->from->spans, &part->into->spans) {
        double factor = part_move(part, &span->start, &span->end);
        /* An empty span on the edge of two boots is the later one's if its parent is. */
        span->start = last_start = MAX(span->start, last_start);
        span->end = MAX(span->end, span->start);
        span->cpu = MIN(stretched(span->cpu, factor), span->end - span->start);
        span->self = MIN(stretched(span->self, factor), span->cpu);
        span->site = part_site(part, span->site);
        span->thread = part_thread(part, span->thread);
        span->begin_args = part_args(part, span->begin_args);
        span->end_args = part_args(part, span->end_args);
    }
}

void merge_marks(struct part *part)
{
    EACH_COPY (mark, part, ROW_MARK, &part->from->marks, &part->into->marks) {
        const struct aligned_boot *boot = part_boot(part, mark->time, mark->time);
        bool is_loose = boot_is_loose(boot);
        if (part->from->sites.items[mark->site].key.kind == SITE_LOG)
            mark->values[0] = part_text(part, (text_id)mark->values[0]);
        mark->time = aligned_time(part->alignments, boot, mark->time);
        mark->site = is_loose ? part->loose_sites.items[mark->site] : part_site(part, mark->site);
        mark->thread = part_thread(part, mark->thread);
        mark->args = part_args(part, mark->args);
    }
}

void merge_runs(struct part *part)
{
    for (size_t cpu = 0; cpu < part->from->cpus.count; cpu++) {
        struct trace_cpu *row = &part->into->cpus.items[part->first_cpu + cpu];
        int64_t last_end = 0;
        EACH_COPY (run, part, ROW_RUN, &part->from->cpus.items[cpu].runs, &row->runs) {
            double factor = part_move(part, &run->start, &run->end);
            run->start = MAX(run->start, last_end);
            run->end = last_end = MAX(run->end, run->start);
            run->interrupts = stretched(run->interrupts, factor);
            run->recorder = stretched(run->recorder, factor);
            run->recorder_thread = stretched(run->recorder_thread, factor);
            run->summed = stretched(run->summed, factor);
            run->thread = part_thread(part, run->thread);
        }
    }
}

static void merge_states_of(struct part *part, const struct trace_thread *own,
                            struct trace_thread *thread)
{
    int64_t last_time = 0;
    EACH_COPY (state, part, ROW_STATE, &own->states, &thread->states) {
        int64_t end = state_own == VEC_LAST(&own->states) ? TRACE_MAX_TIME : state_own[1].time;
        const struct aligned_boot *boot =
            part_boot(part, state->time, state->state == THREAD_UNKNOWN ? state->time : end);
        int64_t time = aligned_time(part->alignments, boot, state->time);
        state->time = last_time = MAX(time, last_time);
        state->cause =
            (state->state == THREAD_BLOCKED ? part_site : part_thread)(part, state->cause);
        state->cpu = (uint8_t)(state->cpu + part->first_cpu);
    }
}

void merge_states(struct part *part)
{
    for (uint32_t i = 0; i < part->from->threads.count; i++) {
        const struct trace_thread *own = &part->from->threads.items[i];
        struct trace_thread *thread = &part->into->threads.items[part_thread(part, i)];
        merge_states_of(part, own, thread);
        EACH_COPY (priority, part, ROW_PRIORITY, &own->priorities, &thread->priorities)
            priority->time = part_time(part, priority->time);
    }
}

void merge_lockouts(struct part *part)
{
    EACH_COPY (lockout, part, ROW_LOCKOUT, &part->from->lockouts, &part->into->lockouts) {
        part_move(part, &lockout->start, &lockout->end);
        lockout->thread = part_thread(part, lockout->thread);
        lockout->site = part_site(part, lockout->site);
        lockout->cpu = (uint8_t)(lockout->cpu + part->first_cpu);
    }
}

void merge_gaps(struct part *part)
{
    EACH_COPY (gap, part, ROW_GAP, &part->from->gaps, &part->into->gaps) {
        part_move(part, &gap->start, &gap->end);
        gap->cpu += part->first_cpu;
    }
}

void merge_crashes(struct part *part)
{
    const struct trace *from = part->from;
    struct trace *into = part->into;
    uint32_t first = (uint32_t)into->crashes.count;
    EACH_COPY (crash, part, ROW_CRASH, &from->crashes, &into->crashes) {
        crash->time = part_time(part, crash->time);
        crash->thread = part_thread(part, crash->thread);
    }
    EACH_COPY (word, part, ROW_STACK_WORD, &from->stack_words, &into->stack_words)
        word->crash += first;
    EACH_COPY (frame, part, ROW_CRASH_FRAME, &from->crash_frames, &into->crash_frames)
        frame->crash += first;
}

#define DEFINE_ORDER(name, type, member)                                             \
    static int name(const void *left, const void *right)                             \
    {                                                                                \
        return COMPARE(((const type *)left)->member, ((const type *)right)->member); \
    }

struct crash_place {
    int64_t time;
    uint32_t index;
};

DEFINE_ORDER(compare_spans, struct trace_span, start)
DEFINE_ORDER(compare_marks, struct trace_mark, time)
DEFINE_ORDER(compare_samples, struct trace_sample, time)
DEFINE_ORDER(compare_lockouts, struct trace_lockout, end)
DEFINE_ORDER(compare_gaps, struct trace_gap, end)
DEFINE_ORDER(compare_crashes, struct trace_crash, time)
DEFINE_ORDER(compare_crash_places, struct crash_place, time)
DEFINE_ORDER(compare_words, struct trace_stack_word, crash)
DEFINE_ORDER(compare_frames, struct trace_crash_frame, crash)

static bool order_crashes(struct trace *trace)
{
    size_t count = trace->crashes.count;
    struct crash_place *places = calloc(count + 1, sizeof *places);
    uint32_t *moved_to = calloc(count + 1, sizeof *moved_to);
    bool has_room = places && moved_to;
    if (has_room) {
        for (uint32_t i = 0; i < count; i++)
            places[i] = (struct crash_place){trace->crashes.items[i].time, i};
        sort_stably(places, count, sizeof *places, compare_crash_places);
        for (uint32_t i = 0; i < count; i++)
            moved_to[places[i].index] = i;
        VEC_EACH (word, &trace->stack_words)
            word->crash = moved_to[word->crash];
        VEC_EACH (frame, &trace->crash_frames)
            frame->crash = moved_to[frame->crash];
        VEC_SORT(&trace->crashes, compare_crashes);
        VEC_SORT(&trace->stack_words, compare_words);
        VEC_SORT(&trace->crash_frames, compare_frames);
    }
    free(places);
    free(moved_to);
    return has_room;
}

/* A span's parent is the latest of its thread that is less deep. */
static bool find_parents(struct trace *trace)
{
    uint32_t *latest = calloc(trace->threads.count + 1, sizeof *latest);
    struct trace_span *spans = trace->spans.items;
    for (uint32_t i = 0; latest && i < trace->spans.count; i++) {
        uint32_t parent = latest[spans[i].thread] - 1;
        while (parent != NO_INDEX && spans[parent].depth >= spans[i].depth)
            parent = spans[parent].parent;
        spans[i].parent = parent;
        latest[spans[i].thread] = i + 1;
    }
    bool had_room = latest != NULL;
    free(latest);
    return had_room;
}

/* Each table is one ordered run for each source, which the sort merges in linear time. */
void merge_order(struct trace *trace)
{
    VEC_SORT(&trace->spans, compare_spans);
    VEC_SORT(&trace->marks, compare_marks);
    VEC_SORT(&trace->profile.samples, compare_samples);
    VEC_SORT(&trace->lockouts, compare_lockouts);
    VEC_SORT(&trace->gaps, compare_gaps);
    if (!find_parents(trace) || !order_crashes(trace))
        trace_no_memory(trace);
}

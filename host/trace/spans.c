/* Pairs beginnings with ends, and works out each span's cpu and self time. */
#include "trace/builder.h"

void span_close_innermost(struct trace *trace, uint32_t thread, int64_t time, bool whole)
{
    struct activity *activity = activity_of(trace, thread);
    const struct frame *frame = &activity->frames.items[--activity->frames.count];
    struct trace_span *span = &trace->spans.items[frame->span];
    span->end = activity->last_span_time = MAX(time, activity->last_span_time);
    span->flags = whole ? 0 : SPAN_INCOMPLETE;

    double away = activity->away - frame->away_at_start;
    if (activity->switched_out && span->end > activity->switched_out_at)
        away += (double)(span->end - activity->switched_out_at);
    double cpu = (double)(span->end - span->start) - away;
    span->cpu = MIN(round_ns(cpu), span->end - span->start);
    span->self = MIN(round_ns(cpu - frame->children_cpu), span->cpu);

    if (whole && activity->estimated - frame->estimated_at_start > MAX(cpu, 0))
        trace->sites.items[span->site].has_unknown_cpu = true;

    if (frame->kind == SITE_INTERRUPT)
        activity->away += cpu; /* to an outer interrupt it is an interruption, not a child */
    else if (activity->frames.count)
        VEC_LAST(&activity->frames)->children_cpu += cpu;
}

void spans_cut(struct trace *trace, uint32_t thread, size_t floor, int64_t time)
{
    while (activity_of(trace, thread)->frames.count > floor)
        span_close_innermost(trace, thread, time, false);
}

static void close_abandoned(struct trace *trace, uint32_t thread, size_t floor, int64_t time)
{
    struct activity *activity = activity_of(trace, thread);
    while (activity->frames.count > floor && VEC_LAST(&activity->frames)->abandoned)
        span_close_innermost(trace, thread, time, false);
}

void spans_abandon(struct trace *trace, enum site_kind kind, int64_t time)
{
    VEC_EACH (thread, &trace->builder->beginners[kind]) {
        struct activity *activity = activity_of(trace, *thread);
        VEC_EACH (frame, &activity->frames)
            frame->abandoned |= frame->kind == kind;
        activity->kinds_begun &= ~(UINT64_C(1) << kind);
        close_abandoned(trace, *thread, 0, time);
    }
    trace->builder->beginners[kind].count = 0;
}

static void list_as_beginner(struct trace *trace, uint32_t thread, uint8_t kind)
{
    _Static_assert(SITE_KIND_COUNT <= 64, "kinds_begun has a bit for each");
    uint32_t *entry = VEC_PUSH(&trace->builder->beginners[kind]);
    if (entry)
        *entry = thread;
    else
        trace_no_memory(trace);
    activity_of(trace, thread)->kinds_begun |= UINT64_C(1) << kind;
}

/* Returns one more than the position of the innermost match, or 0. */
static size_t find_frame(struct trace *trace, const struct activity *activity, size_t floor,
                         uint32_t site, uint8_t kind)
{
    for (size_t above = activity->frames.count; above > floor; above--) {
        const struct frame *frame = &activity->frames.items[above - 1];
        bool matches = site != NO_INDEX ? trace->spans.items[frame->span].site == site
                                        : kind == ANY_SITE_KIND || kind == frame->kind;
        if (matches && !frame->abandoned)
            return above;
    }
    return 0;
}

void span_begin(struct trace *trace, uint32_t thread, size_t floor, const struct trace_event *event)
{
    struct activity *activity = activity_of(trace, thread);
    int64_t now = trace->builder->now;
    uint8_t kind = (uint8_t)trace->sites.items[event->subject].key.kind;

    /* A model does not recurse, so a second beginning means that the first lost its end. */
    if (site_kinds[kind].has_model) {
        size_t stale = find_frame(trace, activity, floor, event->subject, kind);
        if (stale)
            spans_cut(trace, thread, stale - 1, activity->last_span_time);
    }
    if (activity->frames.count >= TRACE_MAX_DEPTH) {
        trace_warn(trace,
                   "spans nest more than %d deep and were cut there; check that each "
                   "beginning has its end",
                   TRACE_MAX_DEPTH);
        spans_cut(trace, thread, floor, now);
    }
    if (trace->spans.count >= NO_INDEX || !VEC_RESERVE(&trace->spans, trace->spans.count + 1) ||
        !VEC_RESERVE(&activity->frames, activity->frames.count + 1)) {
        trace_no_memory(trace);
        return;
    }
    size_t depth = activity->frames.count++;
    activity->frames.items[depth] = (struct frame){.span = (uint32_t)trace->spans.count,
                                                   .kind = kind,
                                                   .away_at_start = activity->away,
                                                   .estimated_at_start = activity->estimated};
    trace->spans.items[trace->spans.count++] = (struct trace_span){
        .start = now,
        .site = event->subject,
        .thread = thread,
        .parent = depth ? activity->frames.items[depth - 1].span : NO_INDEX,
        .begin_args = event->args,
        .depth = (uint16_t)depth,
        .flags = SPAN_OPEN,
    };
    trace->sites.items[event->subject].spans_begun++;
    activity->last_span_time = now;
    if (!activity->listed)
        list_as_active(trace, thread);
    if (!(activity->kinds_begun >> kind & 1))
        list_as_beginner(trace, thread, kind);
}

/* A function may begin a scope or a layer and return. The function gives way, not the layer. */
static bool function_is_outlived(const struct activity *activity, size_t position)
{
    if (activity->frames.items[position].kind != SITE_FUNCTION)
        return false;
    for (size_t inner = position + 1; inner < activity->frames.count; inner++) {
        const struct frame *frame = &activity->frames.items[inner];
        if (frame->kind != SITE_FUNCTION && !frame->abandoned)
            return true;
    }
    return false;
}

bool span_end(struct trace *trace, uint32_t thread, size_t floor, const struct trace_event *event)
{
    struct activity *activity = activity_of(trace, thread);
    int64_t now = trace->builder->now;
    size_t found = find_frame(trace, activity, floor, event->subject, event->detail);
    if (!found)
        return false;
    struct frame *frame = &activity->frames.items[found - 1];
    if (function_is_outlived(activity, found - 1)) {
        frame->abandoned = true;
        return true;
    }
    trace->spans.items[frame->span].end_args = event->args;
    trace->spans.items[frame->span].failed = event->failed;
    spans_cut(trace, thread, found, now);
    span_close_innermost(trace, thread, now, !event->failed);
    close_abandoned(trace, thread, floor, now);
    return true;
}

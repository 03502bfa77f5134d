#include "import/tef/timeline.h"

enum {
    NAME_SEARCH_DEPTH = 64 /* keeps a file full of stray ends linear */
};

bool timeline_add(struct timeline *timeline, struct step step, int64_t duration)
{
    if (timeline->steps.count >= NO_INDEX - 1 ||
        !VEC_RESERVE(&timeline->steps, timeline->steps.count + 2))
        return false;
    step.order = (uint32_t)timeline->steps.count;
    step.is_complete = duration >= 0;
    step.length = MAX(duration, 0);
    timeline->steps.items[timeline->steps.count++] = step;
    if (step.is_complete) {
        step.action = STEP_END;
        step.time += MIN(duration, TRACE_MAX_TIME - 1);
        step.order += !duration;
        step.payload = step.dialect == DIALECT_ZEPHELIN ? step.payload : 0;
        timeline->steps.items[timeline->steps.count++] = step;
        timeline->has_complete_events = true;
    }
    return true;
}

static int by_time(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    return a->time != b->time ? COMPARE(a->time, b->time) : COMPARE(a->order, b->order);
}

/* At one time: what ends goes first, innermost first; then what begins, outermost first. */
static int by_nesting(const void *left, const void *right)
{
    const struct step *a = left, *b = right;
    bool a_ends = a->action == STEP_END && a->length;
    bool b_ends = b->action == STEP_END && b->length;
    if (a->time != b->time)
        return COMPARE(a->time, b->time);
    if (a_ends != b_ends)
        return COMPARE(b_ends, a_ends);
    int outer_first =
        a->length != b->length ? COMPARE(b->length, a->length) : COMPARE(a->order, b->order);
    return a_ends ? -outer_first : outer_first;
}

static void sort(struct timeline *timeline, int (*compare)(const void *, const void *))
{
    for (size_t i = 1; i < timeline->steps.count; i++) {
        if (compare(&timeline->steps.items[i - 1], &timeline->steps.items[i]) > 0) {
            VEC_SORT(&timeline->steps, compare);
            return;
        }
    }
}

struct open_slices {
    VEC(struct step *) begins;
};

/* An end closes the innermost slice of its name or, as in Chrome, failing that the innermost. */
static void close_slice(struct open_slices *open, struct step *end)
{
    size_t count = open->begins.count;
    if (!count)
        return;
    size_t closed = count - 1;
    for (size_t i = count; end->name && i > 0 && count - i < NAME_SEARCH_DEPTH; i--) {
        if (open->begins.items[i - 1]->name == end->name) {
            closed = i - 1;
            break;
        }
    }
    struct step *begin = open->begins.items[closed];
    open->begins.count = closed;
    end->name = begin->name;
    end->dialect = begin->dialect;
    end->length = begin->length = end->time - begin->time;
    end->order = end->length ? begin->order : end->order;
}

static bool pair_slices(struct timeline *timeline, size_t thread_count)
{
    struct open_slices *threads = calloc(thread_count + 1, sizeof *threads);
    bool has_memory = threads != NULL;
    for (size_t i = 0; has_memory && i < timeline->steps.count; i++) {
        struct step *step = &timeline->steps.items[i];
        if (step->is_complete || step->dialect == DIALECT_ZEPHELIN)
            continue;
        struct open_slices *open = &threads[step->thread];
        if (step->action == STEP_END) {
            close_slice(open, step);
        } else if (step->action == STEP_BEGIN) {
            step->length = INT64_MAX;
            has_memory = VEC_PUSH(&open->begins) != NULL;
            if (has_memory)
                *VEC_LAST(&open->begins) = step;
        }
    }
    for (size_t thread = 0; threads && thread < thread_count; thread++)
        VEC_FREE(&threads[thread].begins);
    free(threads);
    return has_memory;
}

bool timeline_sort(struct timeline *timeline, size_t thread_count)
{
    sort(timeline, by_time);
    if (!pair_slices(timeline, thread_count))
        return false;
    if (timeline->has_complete_events)
        sort(timeline, by_nesting);
    return true;
}

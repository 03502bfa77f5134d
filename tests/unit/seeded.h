/* Seeded timelines with threads, recursion, locks, samples and gaps. */
#ifndef SEEDED_H
#define SEEDED_H

#include "trace/append.h"

static uint64_t seed;

static uint32_t below(uint32_t limit)
{
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(seed >> 33) % limit;
}

static uint32_t site(struct trace *trace, enum site_kind kind, const char *name)
{
    return trace_site(trace,
                      (struct site_key){.kind = kind, .name = trace_intern_string(trace, name)});
}

static void add_random_event(struct trace *trace, int64_t time)
{
    static const char *const names[] = {"a", "b", "c"};
    uint32_t scope = site(trace, SITE_SCOPE, names[below(3)]);
    uint32_t thread = trace_thread(trace, 0, below(4));
    uint32_t lock = site(trace, SITE_KERNEL, "mutex_lock");
    uint32_t unlock = site(trace, SITE_KERNEL, "mutex_unlock");
    uint32_t heap = trace_series(trace, SERIES_HEAP, 0, 0);
    const struct trace_event choices[] = {
        {.type = EVENT_BEGIN, .subject = scope},
        {.type = EVENT_END, .subject = NO_INDEX, .detail = ANY_SITE_KIND},
        {.type = EVENT_SWITCH_IN, .subject = thread, .detail = THREAD_READY},
        {.type = EVENT_SWITCH_IN, .subject = thread, .detail = THREAD_BLOCKED},
        {.type = EVENT_READY, .subject = thread},
        {.type = EVENT_WAIT, .subject = lock, .detail = THREAD_BLOCKED},
        {.type = EVENT_MARK, .subject = below(2) ? lock : unlock},
        {.type = EVENT_POINT, .subject = heap, .real = below(100)},
        {.type = below(200) ? EVENT_NOTHING : EVENT_GAP, .detail = GAP_DROPPED},
    };
    struct trace_event event = choices[below(COUNT_OF(choices))];
    event.time = time;
    event.thread = NO_INDEX;
    trace_append(trace, &event);
}

#endif

#include "analysis/locks.h"

#include "trace/sources.h"

static const struct {
    const char *name;
    bool is_semaphore, acquires;
} operations[] = {
    {"mutex_lock", false, true},      {"mutex_unlock", false, false},
    {"semaphore_take", true, true},   {"semaphore_give", true, false},
    {"semaphore_reset", true, false},
};

static bool classify_site(struct locks *locks, const struct trace *trace,
                          const struct site_key *key, struct lock_site *site)
{
    site->lock = NO_INDEX;
    site->joins =
        key->kind == SITE_KERNEL && strcmp(trace_text(trace, key->name), "thread_join") == 0;
    for (size_t i = 0; key->kind == SITE_KERNEL && i < COUNT_OF(operations); i++) {
        if (strcmp(trace_text(trace, key->name), operations[i].name) != 0)
            continue;
        site->acquires = operations[i].acquires;
        site->lock = MAP_ROW(&locks->rows_by_address, key->address, &locks->rows,
                             .source = key->source, .is_semaphore = operations[i].is_semaphore);
        return site->lock != NO_INDEX;
    }
    return true;
}

static const struct trace_mark *mark_of(const struct lock *lock, const struct trace *trace,
                                        size_t change)
{
    return &trace->marks.items[lock->changes.items[change]];
}

bool lock_may_be_missed(const struct lock *lock, const struct trace *trace, int64_t start,
                        int64_t end)
{
    EACH_GAP_AFTER (gap, trace, lock->source, start) {
        if (gap->end > end)
            break;
        if (gap->cause != GAP_FUNCTIONS)
            return true;
    }
    return trace_boots_between(trace, lock->source, start, end);
}

static bool changes_holder(struct lock *lock, const struct trace *trace,
                           const struct trace_mark *mark, bool acquires)
{
    const struct trace_mark *last =
        lock->depth ? mark_of(lock, trace, lock->changes.count - 1) : NULL;
    bool nested = last && !lock->is_semaphore && last->thread == mark->thread &&
                  (acquires || lock->depth > 1) &&
                  !lock_may_be_missed(lock, trace, last->time, mark->time);
    bool is_given_back = !acquires && last && last->thread == mark->thread;
    lock->was_given_back |= is_given_back;
    lock->is_signal |= acquires ? last != NULL : !is_given_back && lock->changes.count;
    if (nested)
        lock->depth = acquires ? lock->depth + 1 : lock->depth - 1;
    else
        lock->depth = acquires;
    return !nested && (acquires || last);
}

bool locks_update(struct locks *locks, const struct trace *trace)
{
    while (locks->sites.count < trace->sites.count) {
        const struct site_key *key = &trace->sites.items[locks->sites.count].key;
        if (!VEC_PUSH(&locks->sites) || !classify_site(locks, trace, key, VEC_LAST(&locks->sites)))
            return false;
    }
    for (; locks->next_mark < trace->marks.count; locks->next_mark++) {
        const struct trace_mark *mark = &trace->marks.items[locks->next_mark];
        struct lock_site site = locks->sites.items[mark->site];
        if (site.lock == NO_INDEX)
            continue;
        struct lock *lock = &locks->rows.items[site.lock];
        lock->has_failed |= mark->values[0] < 0;
        if (mark->values[0] < 0 || !changes_holder(lock, trace, mark, site.acquires))
            continue;
        if (!VEC_PUSH(&lock->changes))
            return false;
        *VEC_LAST(&lock->changes) = (uint32_t)locks->next_mark;
    }
    return true;
}

/* Or the first, if all are later. */
static size_t latest_change(const struct lock *lock, const struct trace *trace, int64_t time)
{
    size_t low = 0;
    for (size_t high = lock->changes.count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (mark_of(lock, trace, middle)->time <= time)
            low = middle;
        else
            high = middle;
    }
    return low;
}

size_t lock_change_at(const struct lock *lock, const struct trace *trace, int64_t time)
{
    size_t low = latest_change(lock, trace, time);
    bool stale = lock->changes.count &&
                 lock_may_be_missed(lock, trace, mark_of(lock, trace, low)->time, time);
    return low + stale;
}

struct hold lock_hold(const struct locks *locks, const struct lock *lock, const struct trace *trace,
                      size_t change)
{
    const struct trace_mark *mark = mark_of(lock, trace, change);
    struct hold hold = {mark->time, TRACE_MAX_TIME, NO_INDEX, false};
    if (locks->sites.items[mark->site].acquires)
        hold.thread = mark->thread;
    if (change + 1 < lock->changes.count)
        hold.end = mark_of(lock, trace, change + 1)->time;
    if (change >= 2) {
        const struct trace_mark *before = mark_of(lock, trace, change - 1);
        hold.after_own_release = !locks->sites.items[before->site].acquires &&
                                 before->thread == mark_of(lock, trace, change - 2)->thread;
    }
    return hold;
}

struct hold lock_latest_hold(const struct locks *locks, const struct lock *lock,
                             const struct trace *trace, int64_t time)
{
    const struct hold none = {.thread = NO_INDEX};
    if (!lock->changes.count || (lock->is_semaphore && (lock->is_signal || !lock->was_given_back)))
        return none;
    struct hold hold = lock_hold(locks, lock, trace, latest_change(lock, trace, time));
    return hold.start <= time ? hold : none;
}

bool lock_is_really_held(const struct lock *lock, struct hold hold, const struct trace_state *after)
{
    bool woken_by_holder = after->state == THREAD_READY && after->cause == hold.thread;
    return hold.thread != NO_INDEX &&
           (!lock->is_semaphore || woken_by_holder || hold.after_own_release);
}

void locks_free(struct locks *locks)
{
    VEC_EACH (lock, &locks->rows)
        VEC_FREE(&lock->changes);
    VEC_FREE(&locks->rows);
    VEC_FREE(&locks->sites);
    map_free(&locks->rows_by_address);
}

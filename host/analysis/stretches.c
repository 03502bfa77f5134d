#include "analysis/stretches.h"

#include "analysis/threads.h"
#include "base/search.h"
#include "trace/sources.h"

enum {
    LONGEST_CHAIN = 8 /* of threads that each wait for the next */
};

struct walk {
    struct stretches *stretches;
    const struct trace *trace;
    const struct claims *claims;
    const struct leg *leg;
    uint32_t thread;    /* the leg's, or one that it waits for */
    struct delay waits; /* in that case, the cause of all that the thread does itself */
    unsigned depth;
};

static void add(const struct walk *walk, struct stretch stretch)
{
    if (stretch.start >= stretch.end)
        return;
    if (VEC_PUSH(&walk->stretches->rows))
        *VEC_LAST(&walk->stretches->rows) = stretch;
    else
        walk->stretches->failed = true;
}

/* Takes the part before `time` off the front of `rest`. */
static struct stretch cut(struct stretch *rest, int64_t time)
{
    struct stretch front = *rest;
    rest->start = front.end = MIN(MAX(time, rest->start), rest->end);
    return front;
}

static struct delay cause_of(enum delay_kind kind, unsigned detail, uint32_t site, uint32_t thread)
{
    return (struct delay){kind, detail, site, thread, .count = 1};
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void split_by_claims(const struct walk *walk, struct stretch rest, unsigned layer)
{
    if (!walk->claims || layer == CLAIM_LAYERS) {
        add(walk, rest);
        return;
    }
    const struct claim_list *list =
        &walk->claims->lists.items[(size_t)rest.run->thread * CLAIM_LAYERS + layer];
    for (size_t i = ROWS_UNTIL(&list->rows, end, rest.start);
         i < list->rows.count && list->rows.items[i].start < rest.end; i++) {
        const struct claim *claim = &list->rows.items[i];
        split_by_claims(walk, cut(&rest, claim->start), layer + 1);
        struct stretch claimed = cut(&rest, claim->end);
        claimed.cause = layer < LOCKOUT_KIND_COUNT
                            ? cause_of(DELAY_LOCKOUT, layer, claim->site, NO_INDEX)
                            : cause_of(DELAY_HANDLER, 0, claim->site, NO_INDEX);
        add(walk, claimed);
    }
    split_by_claims(walk, rest, layer + 1);
}

/* A more urgent thread would have run just the same with nothing locked. */
static void add_rival(const struct walk *walk, struct stretch stretch)
{
    const struct trace_thread *threads = walk->trace->threads.items;
    const struct trace_thread *rival = &threads[stretch.run->thread];
    struct window now = {stretch.start, stretch.start};
    bool outranks = walk->claims && rival->priorities.count &&
                    threads[walk->thread].priorities.count &&
                    thread_priorities(rival, now).least_urgent <
                        thread_priorities(&threads[walk->thread], now).least_urgent;
    stretch.cause = cause_of(DELAY_THREAD, 0, NO_INDEX, stretch.run->thread);
    split_by_claims(walk, stretch, outranks ? LOCKOUT_KIND_COUNT : 0);
}

/* A thread that runs has only runs of its own to look for, and one that does not only others'. */
static void split_by_runs(const struct walk *walk, struct stretch rest, bool is_running)
{
    static const struct trace_cpu none;
    const struct trace *trace = walk->trace;
    const struct trace_cpu *cpu =
        rest.cpu < trace->cpus.count ? &trace->cpus.items[rest.cpu] : &none;
    for (size_t i = ROWS_UNTIL_FROM(&cpu->runs, end, rest.start, &walk->stretches->run_hint);
         i < cpu->runs.count && cpu->runs.items[i].start < rest.end; i++) {
        const struct trace_run *run = &cpu->runs.items[i];
        if ((run->thread == walk->thread) != is_running ||
            (!is_running && trace->threads.items[run->thread].is_idle))
            continue;
        add(walk, cut(&rest, run->start));
        struct stretch during = cut(&rest, run->end);
        during.run = run;
        if (is_running)
            split_by_claims(walk, during,
                            during.cause.kind == DELAY_EARLIER ? LOCKOUT_KIND_COUNT : CLAIM_LAYERS);
        else
            add_rival(walk, during);
    }
    add(walk, rest);
}

static void take_running(const struct walk *walk, struct stretch rest)
{
    struct stretch earlier = cut(&rest, walk->depth ? rest.start : walk->leg->start);
    earlier.cause = cause_of(DELAY_EARLIER, 0, NO_INDEX, walk->thread);
    rest.cause = walk->depth ? walk->waits : cause_of(DELAY_OWN, 0, NO_INDEX, walk->thread);
    if (earlier.start < earlier.end)
        split_by_runs(walk, earlier, true);
    split_by_runs(walk, rest, true);
}

static void follow(const struct walk *walk, struct window time);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void follow_blocker(const struct walk *walk, struct stretch stretch, enum delay_kind kind,
                           uint32_t blocker)
{
    struct walk next = *walk;
    next.thread = blocker;
    next.depth++;
    if (!walk->depth || kind == DELAY_HOLDER)
        next.waits = cause_of(kind, stretch.cause.detail, stretch.cause.site, blocker);
    follow(&next, (struct window){stretch.start, stretch.end});
}

/* Leaves in `rest` what follows the last hold. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void split_by_holders(const struct walk *walk, struct stretch *rest, const struct lock *lock,
                             const struct trace_state *after)
{
    for (size_t i = lock_change_at(lock, walk->trace, rest->start); i < lock->changes.count; i++) {
        struct hold hold = lock_hold(walk->claims->locks, lock, walk->trace, i);
        if (hold.start >= rest->end)
            break;
        if (hold.thread == walk->thread || !lock_is_really_held(lock, hold, after))
            continue;
        add(walk, cut(rest, hold.start));
        follow_blocker(walk, cut(rest, hold.end), DELAY_HOLDER, hold.thread);
    }
}

/* NOLINTNEXTLINE(misc-no-recursion) */
static void take_wait(const struct walk *walk, struct stretch rest, const struct trace_state *next)
{
    const struct trace *trace = walk->trace;
    bool is_followed =
        walk->claims && rest.cause.detail == THREAD_BLOCKED && walk->depth < LONGEST_CHAIN;
    uint32_t lock = is_followed && rest.cause.site != NO_INDEX
                        ? walk->claims->locks->sites.items[rest.cause.site].lock
                        : NO_INDEX;
    uint32_t waker = is_followed && next && next->state == THREAD_READY ? next->cause : NO_INDEX;
    rest.cpu = NO_INDEX;
    if (lock != NO_INDEX)
        split_by_holders(walk, &rest, &walk->claims->locks->rows.items[lock],
                         next ? next : &(struct trace_state){0});
    if (waker != NO_INDEX && waker != walk->thread && !trace->threads.items[waker].is_interrupts) {
        follow_blocker(walk, rest, DELAY_WAKER, waker);
        return;
    }
    if (walk->depth)
        rest.cause = walk->waits;
    add(walk, rest);
}

/* The wait that the leg's own work comes out of. Once the leg is released, it is a delay. */
static const struct trace_state *overdue_wait(const struct walk *walk)
{
    const struct trace_thread *thread = &walk->trace->threads.items[walk->thread];
    if (walk->depth || !walk->leg->is_released)
        return NULL;
    size_t after = ROWS_UNTIL(&thread->states, time, walk->leg->start);
    while (after && thread->states.items[after - 1].time > walk->leg->from &&
           !thread->states.items[after - 1].woken)
        after--;
    return after > 1 && thread->states.items[after - 1].woken ? &thread->states.items[after - 2]
                                                              : NULL;
}

/* A thread that is displaced is kept from the CPU that it left; one that wakes, from its next.
 * A span begins while its thread runs, whether or not a state says so. */
/* NOLINTNEXTLINE(misc-no-recursion) */
static void follow(const struct walk *walk, struct window time)
{
    const struct trace_thread *thread = &walk->trace->threads.items[walk->thread];
    const struct trace_state first = {
        .state = walk->claims && thread->states.count ? THREAD_UNKNOWN : THREAD_RUNNING,
        .cpu = (uint8_t)(thread->is_interrupts ? thread->id
                                               : trace_cpus_of(walk->trace, thread->source).first)};
    const struct trace_state *overdue = overdue_wait(walk);
    struct stretch rest = {.start = time.from, .end = time.to};
    for (size_t after =
             ROWS_UNTIL_FROM(&thread->states, time, time.from, &walk->stretches->state_hint);
         rest.start < rest.end; after++) {
        const struct trace_state *state = after ? &thread->states.items[after - 1] : &first;
        const struct trace_state *next =
            after < thread->states.count ? &thread->states.items[after] : NULL;
        enum thread_state now = state->state == THREAD_EXITED ? THREAD_UNKNOWN : state->state;
        struct stretch stretch = cut(&rest, next ? next->time : rest.end);
        stretch.cpu = state->woken && next ? next->cpu : state->cpu;
        stretch.cause =
            cause_of(DELAY_WAIT, now, now == THREAD_BLOCKED ? state->cause : NO_INDEX, NO_INDEX);
        if (now == THREAD_RUNNING)
            take_running(walk, stretch);
        else if (now == THREAD_READY || now == THREAD_UNKNOWN || state == overdue)
            split_by_runs(walk, stretch, false);
        else
            take_wait(walk, stretch, next);
    }
}

/* Until it starts, an interrupt wants the CPU. From then on it has it, or waits to come again. */
static void take_interrupt(const struct walk *walk)
{
    const struct leg *leg = walk->leg;
    struct stretch rest = {leg->from, leg->to, cause_of(DELAY_OTHER, 0, NO_INDEX, NO_INDEX),
                           .cpu = (uint32_t)walk->trace->threads.items[leg->thread].id};
    split_by_runs(walk, cut(&rest, leg->start), false);
    rest.cause = cause_of(DELAY_WAIT, THREAD_BLOCKED, leg->site, NO_INDEX);
    add(walk, rest);
}

void stretches_find(struct stretches *stretches, const struct trace *trace,
                    const struct claims *claims, const struct leg *leg)
{
    struct walk walk = {stretches, trace, claims, leg, .thread = leg->thread};
    stretches->rows.count = 0;
    if (leg->site != NO_INDEX)
        take_interrupt(&walk);
    else
        follow(&walk, (struct window){leg->from, leg->to});
}

#include "analysis/delays.h"

#include "analysis/interrupts.h"
#include "analysis/stretches.h"
#include "analysis/sums.h"
#include "analysis/threads.h"

struct finder {
    const struct trace *trace;
    const struct claims *claims; /* NULL for a span */
    struct leg leg;
    struct window window;
    struct delays *delays;
    struct stretches *stretches;
    int64_t total;
    bool has_summed_switches;
    bool failed;
};

static bool has_known_cpu(const struct trace *trace, const struct trace_span *span)
{
    return !span->flags && !trace->sites.items[span->site].has_unknown_cpu;
}

static inline void add(struct finder *finder, struct delay delay)
{
    struct delays *delays = finder->delays;
    if (delay.time <= 0 || (delay.kind == DELAY_OWN && !finder->claims))
        return;
    if (finder->leg.is_released && (delay.kind == DELAY_OWN || delay.kind == DELAY_EARLIER))
        delay.thread = delay.site = NO_INDEX; /* a job has only one place */
    add_time(&finder->total, delay.time);
    uint32_t row = MAP_ROW(&delays->rows_by_cause, delay_cause(&delay), &delays->rows, delay.kind,
                           delay.detail, delay.site, .thread = delay.thread);
    if (row == NO_INDEX) {
        finder->failed = true;
        return;
    }
    delays->rows.items[row].count += delay.count;
    add_time(&delays->rows.items[row].time, delay.time);
}

/* The part of an interrupt that falls in the stretches on its CPU, which `is_charged` adds to them.
 */
static int64_t meet_stretches(struct finder *finder, const struct trace_span *span, uint32_t cpu,
                              bool is_charged)
{
    struct window time = {span->start, span->end};
    int64_t inside = 0;
    for (size_t i = ROWS_UNTIL(&finder->stretches->rows, end, span->start);
         i < finder->stretches->rows.count && finder->stretches->rows.items[i].start < span->end;
         i++) {
        struct stretch *stretch = &finder->stretches->rows.items[i];
        int64_t part = stretch->cpu == cpu ? window_overlap(time, stretch->start, stretch->end) : 0;
        inside += part;
        if (is_charged)
            add_time(&stretch->interrupted, part);
    }
    return inside;
}

/* A whole span counts with its cpu time, as in the report, so its hooks are the recorder's. Of any
 * other, the part is measured without the interrupts that are nested in it. */
static int64_t share_of_span(struct finder *finder, const struct trace_span *span, uint32_t cpu)
{
    const struct trace *trace = finder->trace;
    int64_t inside = meet_stretches(finder, span, cpu, !span->depth);
    int64_t wall = span->end - span->start;
    int64_t nested_until = span->start;
    for (const struct trace_span *inner = span + 1;
         inside > 0 && inside < wall && inner <= VEC_LAST(&trace->spans) &&
         inner->start < span->end;
         inner++) {
        if (inner->thread != span->thread || inner->start < nested_until ||
            inner->flags & SPAN_OPEN || trace->sites.items[inner->site].key.kind != SITE_INTERRUPT)
            continue;
        inside -= meet_stretches(finder, inner, cpu, false);
        wall -= inner->end - inner->start;
        nested_until = inner->end;
    }
    return inside >= wall
               ? span->cpu
               : (int64_t)((double)span->cpu * (double)MAX(inside, 0) / (double)MAX(wall, 1));
}

/* Gives the time that it added for the timer callbacks that this interrupt ran. */
static int64_t take_callbacks(struct finder *finder, const struct trace_span *span, uint32_t cpu)
{
    const struct trace *trace = finder->trace;
    int64_t before = finder->total;
    for (const struct trace_span *inner = span + 1;
         inner <= VEC_LAST(&trace->spans) && inner->start < MIN(span->end, finder->window.to);
         inner++) {
        if (inner->parent == (size_t)(span - trace->spans.items) && !(inner->flags & SPAN_OPEN) &&
            trace->sites.items[inner->site].key.kind == SITE_TIMER)
            add(finder, (struct delay){DELAY_HANDLER, 0, inner->site, NO_INDEX, 1,
                                       share_of_span(finder, inner, cpu)});
    }
    return finder->total - before;
}

static void take_interrupt(struct finder *finder, const struct trace_span *span, uint32_t cpu)
{
    struct delay delay = {DELAY_INTERRUPT, 0, span->site,
                          NO_INDEX,        1, share_of_span(finder, span, cpu)};
    if (span->site == finder->leg.site && span->end > finder->leg.start)
        delay.kind = DELAY_OWN;
    else if (finder->claims)
        delay.time -= take_callbacks(finder, span, cpu);
    add(finder, delay);
}

static void take_interrupts(struct finder *finder, size_t first_span)
{
    const struct trace *trace = finder->trace;
    for (size_t i = first_span;
         i < trace->spans.count && trace->spans.items[i].start < finder->window.to; i++) {
        const struct trace_span *span = &trace->spans.items[i];
        const struct trace_thread *thread = &trace->threads.items[span->thread];
        if (thread->is_interrupts && !(span->flags & SPAN_OPEN) &&
            span->end > finder->window.from &&
            trace->sites.items[span->site].key.kind == SITE_INTERRUPT)
            take_interrupt(finder, span, (uint32_t)thread->id);
    }
}

static int64_t time_of_stretch(const struct stretch *stretch)
{
    struct window time = {stretch->start, stretch->end};
    int64_t uninterrupted = stretch->end - stretch->start - stretch->interrupted;
    if (!stretch->run)
        return uninterrupted;
    struct cpu_use use = use_of_run(stretch->run, time);
    return window_holds(time, stretch->run->start, stretch->run->end)
               ? use.own
               : MAX(uninterrupted - use.recorder, 0) - use.recorder_thread - use.summed;
}

static void take_stretch(struct finder *finder, const struct stretch *stretch)
{
    struct delay delay = stretch->cause;
    delay.time = time_of_stretch(stretch);
    if (delay.kind != DELAY_WAIT || delay.detail != THREAD_UNKNOWN || !finder->has_summed_switches)
        add(finder, delay);
}

static int64_t own_time_seen(const struct finder *finder, struct window time)
{
    int64_t seen = 0;
    for (size_t i = ROWS_UNTIL(&finder->stretches->rows, end, time.from);
         i < finder->stretches->rows.count && finder->stretches->rows.items[i].start < time.to;
         i++) {
        const struct stretch *stretch = &finder->stretches->rows.items[i];
        double part = (double)window_overlap(time, stretch->start, stretch->end) /
                      (double)(stretch->end - stretch->start);
        if (stretch->cause.kind == DELAY_OWN)
            add_time(&seen, scaled(time_of_stretch(stretch), part));
    }
    return seen;
}

/* While switches are summed, most of a thread's runs are unseen, but its spans have their cpu time.
 */
static void take_unseen_own_work(struct finder *finder, size_t first_span)
{
    const struct trace *trace = finder->trace;
    struct window rest = {MAX(finder->leg.from, finder->leg.start), finder->leg.to};
    for (size_t i = first_span; i < trace->spans.count && trace->spans.items[i].start < rest.to;
         i++) {
        const struct trace_span *span = &trace->spans.items[i];
        if (span->thread != finder->leg.thread || !window_holds(rest, span->start, span->end) ||
            !has_known_cpu(trace, span))
            continue;
        int64_t unseen = span->cpu - own_time_seen(finder, (struct window){span->start, span->end});
        add(finder, (struct delay){DELAY_OWN, 0, NO_INDEX, span->thread, 0, unseen});
        rest.from = span->end;
    }
}

/* The target does not say what became of a thread while switches are summed. */
static struct delay delay_of_sum(const struct trace *trace, uint32_t delayed, struct trace_sum sum)
{
    struct delay delay = {sum.thread == NO_INDEX ? DELAY_INTERRUPT : DELAY_THREAD,
                          0,
                          sum.site,
                          sum.thread,
                          sum.count,
                          sum.cpu};
    if (sum.thread == NO_INDEX)
        return delay;
    const struct trace_thread *rival = &trace->threads.items[sum.thread];
    int32_t own = trace_own_priority(&trace->threads.items[delayed]);
    if (rival->is_idle || (own != INT32_MIN && trace_own_priority(rival) > own))
        return (struct delay){DELAY_WAIT, THREAD_UNKNOWN, NO_INDEX, NO_INDEX, 0, sum.cpu};
    return delay;
}

/* The span knows how much summed time was taken from it, and only the periods know by whom. So
 * that time goes to each rival at its rate in the period, and what that leaves to a wait.
 * A late round is late because the threads did not keep to their rates, so it names none of them.
 */
static void take_sums(struct finder *finder, struct rows_range periods, int64_t taken)
{
    const struct trace *trace = finder->trace;
    struct rows_range sums = sums_of(trace, periods);
    double rivals = 0;
    int64_t waits = 0;
    for (size_t i = periods.first; i < periods.end; i++) {
        const struct trace_period *period = &trace->periods.items[i];
        rivals += (double)period->recorder * period_part(period, finder->window);
    }
    for (int pass = 0; pass < 2; pass++) {
        double part = rivals > (double)taken ? (double)taken / rivals : 1;
        for (size_t i = sums.first; i < sums.end; i++) {
            struct trace_sum sum = sum_in_window(trace, i, finder->window);
            if ((finder->claims ? sum.thread != NO_INDEX : sum.thread == finder->leg.thread) ||
                sum_source(trace, &sum) != trace->threads.items[finder->leg.thread].source)
                continue;
            struct delay delay = delay_of_sum(trace, finder->leg.thread, sum);
            if (!pass && delay.kind == DELAY_WAIT) {
                add_time(&waits, delay.time);
            } else if (!pass) {
                rivals += (double)delay.time;
            } else if (delay.kind != DELAY_WAIT) {
                delay.time = scaled(delay.time, part);
                add(finder, delay);
            }
        }
    }
    if ((double)taken > rivals && finder->claims && finder->has_summed_switches)
        add(finder,
            (struct delay){DELAY_SUMMED, 0, NO_INDEX, NO_INDEX, 0, taken - (int64_t)rivals});
    else if ((double)taken > rivals)
        add(finder, (struct delay){DELAY_WAIT, THREAD_UNKNOWN, NO_INDEX, NO_INDEX, 0,
                                   MIN(taken - (int64_t)rivals, waits)});
    finder->delays->is_estimate |= sums.first < sums.end;
}

static int compare_delays(const void *left, const void *right)
{
    const struct delay *a = left;
    const struct delay *b = right;
    int order = COMPARE(b->time, a->time);
    return order ? order : COMPARE(delay_cause(a), delay_cause(b));
}

static void sort_delays(struct finder *finder)
{
    struct delays *delays = finder->delays;
    VEC_SORT(&delays->rows, compare_delays);
    for (uint32_t i = 0; i < delays->rows.count; i++)
        finder->failed |= !map_put(&delays->rows_by_cause, delay_cause(&delays->rows.items[i]), i);
}

/* `whole` is what the delays must add up to, or negative if that is not known. */
static bool find(struct finder *finder, size_t first_span, int64_t whole)
{
    const struct trace *trace = finder->trace;
    finder->window = (struct window){finder->leg.from, finder->leg.to};
    struct rows_range periods = periods_in(trace, finder->window);
    finder->has_summed_switches =
        sums_switches(trace, periods, trace->threads.items[finder->leg.thread].source);
    stretches_find(finder->stretches, trace, finder->claims, &finder->leg);
    take_interrupts(finder, first_span);
    VEC_EACH (stretch, &finder->stretches->rows)
        take_stretch(finder, stretch);
    bool is_thread = !trace->threads.items[finder->leg.thread].is_interrupts;
    if (is_thread && finder->claims && finder->has_summed_switches)
        take_unseen_own_work(finder, first_span);
    if (is_thread && whole >= 0)
        take_sums(finder, periods, MAX(whole - finder->total, 0));
    if (whole >= 0)
        add(finder, (struct delay){DELAY_OTHER, 0, NO_INDEX, NO_INDEX, 0, whole - finder->total});
    sort_delays(finder);
    return !finder->failed && !finder->stretches->failed;
}

bool delays_find_next(struct delays *delays, struct stretches *room, const struct trace *trace,
                      uint32_t span)
{
    delays->rows.count = 0;
    delays->is_estimate = false;
    map_clear(&delays->rows_by_cause);
    const struct trace_span *row = &trace->spans.items[span];
    int64_t end = row->flags & SPAN_OPEN ? trace_end(trace) : row->end;
    struct finder finder = {.trace = trace,
                            .leg = {row->start, end, row->start, row->thread, .site = NO_INDEX},
                            .delays = delays,
                            .stretches = room};
    return find(&finder, (size_t)span + 1,
                has_known_cpu(trace, row) ? end - row->start - row->cpu : -1);
}

bool delays_find(struct delays *delays, const struct trace *trace, uint32_t span)
{
    struct stretches room = {0};
    bool done = delays_find_next(delays, &room, trace, span);
    VEC_FREE(&room.rows);
    return done;
}

/* It may begin inside an interrupt. */
static size_t first_span_of_leg(const struct trace *trace, const struct leg *leg)
{
    size_t first = ROWS_BEFORE(&trace->spans, start, leg->from);
    VEC_EACH (cpu, &trace->cpus) {
        const struct trace_span *span =
            cpu->interrupts == NO_INDEX ? NULL : interrupt_at(trace, cpu->interrupts, leg->from);
        while (span && span->parent != NO_INDEX)
            span = &trace->spans.items[span->parent];
        first = span ? MIN(first, (size_t)(span - trace->spans.items)) : first;
    }
    return first;
}

bool delays_of_leg(struct delays *delays, const struct trace *trace, const struct claims *claims,
                   struct leg leg)
{
    struct stretches room = {0};
    struct finder finder = {
        .trace = trace, .claims = claims, .leg = leg, .delays = delays, .stretches = &room};
    bool done = find(&finder, first_span_of_leg(trace, &leg), leg.to - leg.from);
    VEC_FREE(&room.rows);
    return done;
}

void delays_free(struct delays *delays)
{
    VEC_FREE(&delays->rows);
    map_free(&delays->rows_by_cause);
}

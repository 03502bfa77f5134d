/* Works out when each round of a job was due, which the target does not say.
 *
 * A signal is steady if it is one period from the one before or after. If two steady signals are a
 * whole number of periods apart, the job keeps to a grid, and all between them was due on that
 * grid. Otherwise, as after k_sleep() for a fixed time, each round was due when it was signalled.
 */
#include <math.h>

#include "analysis/task_search.h"
#include "analysis/threads.h"
#include "base/search.h"

enum {
    FEWEST_INTERVALS = 5,
    MOST_ROUNDS_AT_ONCE = 100 /* that are taken to have run with no event between them */
};

#define REGULAR_SPREAD 0.25 /* of the period, by which an interval may differ... */
#define REGULAR_SHARE 0.6   /* ...for this much of the time */
#define LEAST_TOLERANCE 0.002
#define MOST_TOLERANCE 0.125
#define GRID_SLACK 0.02 /* of the period, beyond the tolerance */

static int64_t interval_after(const struct activation *activation)
{
    return activation[1].signal - activation->signal;
}

/* A round that overruns passes releases by, but another must come within a period of its end. */
static bool keeps_to(const struct activation *activation, int64_t period)
{
    double spread = REGULAR_SPREAD * (double)period;
    if (activation->end - activation->signal > period)
        return (double)(activation[1].signal - activation->end - period) <= spread;
    return (double)llabs(interval_after(activation) - period) <= spread;
}

static struct rhythm fit(struct distribution *set, const struct activations *activations)
{
    int64_t median = distribution_percentile(set, 50);
    double all = 0;
    double regular = 0;
    double distance = 0;
    set->values.count = 0;
    VEC_EACH (each, &activations->rows) {
        if (each->is_last)
            continue;
        int64_t off = llabs(interval_after(each) - median);
        all += (double)interval_after(each);
        regular += keeps_to(each, median) ? (double)interval_after(each) : 0;
        distance += (double)off;
        distribution_add(set, off, 0); /* it has the room */
    }
    if (!median || regular < REGULAR_SHARE * all)
        return (struct rhythm){0};
    double tolerance = 3 * (double)distribution_percentile(set, 75);
    tolerance =
        fmin(fmax(tolerance, LEAST_TOLERANCE * (double)median), MOST_TOLERANCE * (double)median);
    return (struct rhythm){median, (int64_t)tolerance, distance / (double)set->values.count};
}

/* The mean of the steady intervals, as a coarse timer gives two lengths in turn. Where late signals
 * are made up for, that of all the intervals is close to it, and better. */
static int64_t mean_period(const struct activations *activations, struct rhythm rhythm)
{
    double steady_time = 0;
    double steady_periods = 0;
    double time = 0;
    double periods = 0;
    VEC_EACH (each, &activations->rows) {
        if (each->is_last)
            continue;
        bool is_steady = llabs(interval_after(each) - rhythm.period) <= rhythm.tolerance;
        steady_time += is_steady ? (double)interval_after(each) : 0;
        steady_periods += is_steady;
        time += (double)interval_after(each);
        periods += round((double)interval_after(each) / (double)rhythm.period);
    }
    double steady = steady_time / steady_periods;
    bool is_close = fabs(time / periods - steady) <= (double)rhythm.tolerance / 2;
    return MAX(llround(is_close ? time / periods : steady), 1);
}

struct rhythm rhythm_of(struct task_search *search, const struct activations *activations)
{
    struct distribution set = {0};
    VEC_EACH (each, &activations->rows)
        search->tasks->failed |= !each->is_last && !distribution_add(&set, interval_after(each), 0);
    struct rhythm rhythm = {0};
    if (set.values.count >= FEWEST_INTERVALS && !search->tasks->failed)
        rhythm = fit(&set, activations);
    if (rhythm.period)
        rhythm.period = mean_period(activations, rhythm);
    distribution_free(&set);
    return rhythm;
}

struct dealer {
    struct task_search *search;
    struct task *job;
    struct rhythm rhythm;
    int64_t usual_cpu;
    int64_t expected_start; /* of the next round, or 0 */
    int64_t origin, count;  /* of the grid in hand */
    double step;
};

static void add_round(struct dealer *dealer, struct round round, int64_t cpu, int64_t next_due)
{
    struct task *job = dealer->job;
    round.has_overrun = round.end > next_due;
    round.release = MIN(round.release, round.start);
    if (dealer->expected_start && window_holds(dealer->search->window, round.release, round.end))
        job->jitter = MAX(job->jitter, llabs(round.start - dealer->expected_start));
    dealer->expected_start = round.start;
    add_time(&dealer->expected_start, job->period);
    search_add_round(dealer->search, job, round, cpu);
}

static int64_t release_at(const struct dealer *dealer, int64_t index)
{
    return dealer->origin + llround(dealer->step * (double)index);
}

/* How many of the grid's releases have come by then. */
static int64_t releases_by(const struct dealer *dealer, int64_t time)
{
    return (int64_t)fmin(floor((double)(time - dealer->origin) / dealer->step) + 1,
                         (double)dealer->count);
}

/* When the thread has had so much cpu time since `from`, at which it runs. */
static int64_t time_after_cpu(const struct trace *trace, uint32_t thread, int64_t from, int64_t cpu)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    size_t run_hint = 0;
    for (size_t i = MAX(ROWS_UNTIL(&row->states, time, from), 1) - 1; i < row->states.count; i++) {
        const struct trace_run *run = run_of_state(trace, thread, &row->states.items[i], &run_hint);
        if (!run || !trace_run_cpu(run) || run->end <= from)
            continue;
        double pace = (double)(run->end - run->start) / (double)trace_run_cpu(run);
        int64_t start = MAX(run->start, from);
        if ((double)cpu * pace <= (double)(run->end - start))
            return start + (int64_t)((double)cpu * pace);
        cpu -= (int64_t)((double)(run->end - start) / pace);
    }
    return TRACE_MAX_TIME;
}

/* A thread that overruns goes straight on with the next round, which leaves no event. The later
 * rounds are taken to have needed the usual cpu time, and the first the rest. */
static void deal_rounds(struct dealer *dealer, const struct activation *activation, int64_t first,
                        int64_t count)
{
    int64_t each = MIN(dealer->usual_cpu, activation->cpu / count);
    struct round round = {.end = activation->start};
    for (int64_t i = 0; i < count; i++) {
        int64_t cpu = i ? each : activation->cpu - each * (count - 1);
        int64_t end = activation->end;
        if (i + 1 < count) {
            end = time_after_cpu(dealer->search->trace, dealer->job->thread, round.end, cpu);
            end = MIN(MAX(end, release_at(dealer, first + i + 1)), activation->end);
        }
        round = (struct round){release_at(dealer, first + i), round.end, .end = end};
        add_round(dealer, round, cpu, release_at(dealer, first + i + 1));
    }
}

static int64_t rounds_by_cpu(const struct dealer *dealer, const struct activation *activation)
{
    int64_t rounds = llround((double)activation->cpu / (double)MAX(dealer->usual_cpu, 1));
    return MIN(MAX(rounds, 1), MOST_ROUNDS_AT_ONCE);
}

/* No more than its cpu time suggests, than were due before it ended, or than leave one for an
 * activation that follows before the next is due. */
static int64_t rounds_in(const struct dealer *dealer, const struct activation *activation,
                         int64_t first)
{
    if (dealer->job->kind == TASK_INTERRUPT)
        return 1;
    int64_t due = releases_by(dealer, activation->end) - first;
    int64_t next_signal = activation[1].signal + dealer->rhythm.tolerance;
    bool leaves_one = next_signal < release_at(dealer, first + due);
    return MAX(MIN(rounds_by_cpu(dealer, activation), due - leaves_one), 1);
}

static void skip_releases(struct dealer *dealer, int64_t first, int64_t end)
{
    if (window_holds(dealer->search->window, release_at(dealer, first), release_at(dealer, end)))
        dealer->job->skipped += (uint64_t)(end - first);
    add_time(&dealer->expected_start, release_at(dealer, end) - release_at(dealer, first));
}

/* It began with no release pending. If one came before it ended, that round is its last part. */
static bool deal_other_run(struct dealer *dealer, const struct activation *run, int64_t next)
{
    dealer->job->unreleased += window_holds(dealer->search->window, run->start, run->end);
    if (dealer->job->kind == TASK_INTERRUPT || releases_by(dealer, run->end) <= next)
        return false;
    int64_t cpu = MIN(dealer->usual_cpu, run->cpu);
    int64_t release = release_at(dealer, next);
    int64_t start =
        time_after_cpu(dealer->search->trace, dealer->job->thread, run->start, run->cpu - cpu);
    add_round(dealer, (struct round){release, MIN(MAX(start, release), run->end), .end = run->end},
              cpu, release_at(dealer, next + 1));
    return true;
}

static void deal_grid(struct dealer *dealer, const struct activation *first,
                      const struct activation *end)
{
    int64_t tolerance = dealer->rhythm.tolerance;
    int64_t next = 0;
    for (const struct activation *each = first; each < end; each++) {
        int64_t due = releases_by(dealer, each->start + tolerance);
        if (due <= next) {
            next += deal_other_run(dealer, each, next);
            continue;
        }
        int64_t latest = releases_by(dealer, each->signal + tolerance) - 1;
        if (latest > next && each->signal - release_at(dealer, latest) <= tolerance) {
            skip_releases(dealer, next, latest);
            next = latest;
        }
        int64_t count = rounds_in(dealer, each, next);
        deal_rounds(dealer, each, next, count);
        next += count;
    }
    skip_releases(dealer, next, dealer->count);
}

static bool find_grid(struct dealer *dealer, const struct activation *first,
                      const struct activation *end)
{
    double length = (double)(end->signal - first->signal);
    double period = (double)dealer->rhythm.period;
    dealer->origin = first->signal;
    dealer->count = MAX(llround(length / period), 1);
    dealer->step = length / (double)dealer->count;
    return dealer->step >= 1 && fabs(length - period * (double)dealer->count) <=
                                    (double)dealer->rhythm.tolerance + GRID_SLACK * period;
}

static bool is_one_period(const struct dealer *dealer, const struct activation *activation)
{
    return !activation->is_last &&
           llabs(interval_after(activation) - dealer->rhythm.period) <= dealer->rhythm.tolerance;
}

/* A thread that others release unevenly has no grid, but can still work off a backlog. That shows
 * as several rounds' cpu time in as many periods. */
static void deal_as_signalled(struct dealer *dealer, const struct activation *activation)
{
    double period = (double)dealer->rhythm.period;
    dealer->origin = activation->signal;
    dealer->count =
        activation->can_queue && !activation->is_open ? rounds_by_cpu(dealer, activation) : 1;
    dealer->step =
        activation->is_last ? period : (double)interval_after(activation) / (double)dealer->count;
    if (dealer->count > 1 &&
        fabs(dealer->step - period) * (double)dealer->count < (1 - REGULAR_SPREAD) * period &&
        releases_by(dealer, activation->end) == dealer->count) {
        deal_rounds(dealer, activation, 0, dealer->count);
        return;
    }
    /* After a sleep for a fixed time, the next is due only once this has ended. */
    bool sets_own_pace =
        dealer->job->kind == TASK_THREAD && !activation->can_queue && !activation->is_open;
    add_round(dealer,
              (struct round){activation->signal, activation->start, activation->end,
                             .is_open = activation->is_open},
              activation->cpu,
              sets_own_pace ? activation->end : activation->signal + dealer->rhythm.period);
}

static void deal(struct dealer *dealer, const struct activations *activations)
{
    const struct activation *all = activations->rows.items;
    for (const struct activation *first = all, *end; first <= VEC_LAST(&activations->rows);
         first = end) {
        bool is_steady =
            is_one_period(dealer, first) || (first > all && is_one_period(dealer, first - 1));
        end = first + 1;
        while (!end[-1].is_last && !is_one_period(dealer, end - 1) && !is_one_period(dealer, end))
            end++;
        end -=
            end[-1].is_last && end - 1 > first; /* with none after it, it may yet be on the grid */
        if (is_steady && !end[-1].is_last && find_grid(dealer, first, end)) {
            deal_grid(dealer, first, end);
            continue;
        }
        for (const struct activation *each = first; each < end; each++)
            deal_as_signalled(dealer, each);
        dealer->expected_start = end[-1].is_last ? 0 : dealer->expected_start;
    }
}

void search_add_job(struct task_search *search, struct task job,
                    const struct activations *activations, struct rhythm rhythm)
{
    struct distribution cpu = {0};
    VEC_EACH (each, &activations->rows)
        search->tasks->failed |= !distribution_add(&cpu, each->cpu, 0);
    job.period = rhythm.period;
    struct dealer dealer = {search, search_add_task(search, job), rhythm,
                            .usual_cpu = distribution_percentile(&cpu, 50)};
    distribution_free(&cpu);
    if (dealer.job)
        deal(&dealer, activations);
}

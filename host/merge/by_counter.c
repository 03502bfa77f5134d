/* The first step of align.h: boots go onto the time of a counter that they share. */
#include <math.h>

#include "merge/align.h"

#define WRAP_TICKS 4294967296.0
#define LONGEST_READING_NS 1e6 /* from reading the counter to the record's stamp */

/* No stream states the counter's rate, so the first clock that shows it is taken to be right. */
struct counter {
    double tick; /* in ns; 0 when unknown */
    uint64_t zero;
};

static int64_t device_time(const struct aligned_boot *boot, int64_t time)
{
    return time - boot->own->start + boot->own->device_start;
}

/* What the counter is ahead of the boot's stamps by, which is some wraps of their 32 bits. NAN if
 * the two are not the same clock after all. */
static double lead_of_counter(const struct alignments *all, const struct aligned_boot *boot)
{
    double tick = boot_tick(boot->own);
    VEC_EACH (reading, &boot->own_counts.rows) {
        double wraps =
            ((double)reading->value - (double)device_time(boot, reading->time) / tick) / WRAP_TICKS;
        double lead = fmax(round(wraps), 0) * WRAP_TICKS * tick;
        if (fabs(wraps - round(wraps)) * WRAP_TICKS * tick < LONGEST_READING_NS + tick &&
            lead < (double)FIT_MAX_TIME)
            return lead;
    }
    return all->inputs->has_same_clock ? 0 : NAN;
}

static const struct sync_readings *counts_of(const struct aligned_boot *boot)
{
    return boot->counts.rows.count ? &boot->counts : &boot->own_counts;
}

static bool fit_to_counter(struct alignments *all, const struct aligned_boot *boot,
                           struct counter counter, struct clock_fit *fit)
{
    struct clock_points points = {0};
    VEC_EACH (reading, &counts_of(boot)->rows) {
        double time = (double)(int64_t)(reading->value - counter.zero) * counter.tick;
        align_add_point(all, &points, reading->time, time - (double)reading->time);
    }
    bool fits =
        counter.tick > 0 && align_fit(all, fit, &points, fmax(counter.tick, boot_tick(boot->own)));
    VEC_FREE(&points.rows);
    return fits;
}

/* The first and last readings give a rough rate, and a fit corrects it, as either may be late. */
static struct counter measure_counter(struct alignments *all, const struct aligned_boot *boot)
{
    const struct sync_readings *counts = counts_of(boot);
    if (!counts->rows.count)
        return (struct counter){0};
    const struct sync_reading *first = counts->rows.items;
    const struct sync_reading *last = VEC_LAST(&counts->rows);
    if (last->value <= first->value)
        return (struct counter){0};
    double length = (double)(last->time - first->time);
    struct counter counter = {length / (double)(last->value - first->value), first->value};
    struct clock_fit fit = {0};
    if (!fit_to_counter(all, boot, counter, &fit))
        return (struct counter){0};
    struct stretch fitted = stretch_fitted(&fit, (struct stretch){first->time, last->time});
    counter.tick *= length / (double)MAX(fitted.end - fitted.start, 1);
    clock_fit_free(&fit);
    return counter;
}

static struct counter find_counter(struct alignments *all)
{
    VEC_EACH (boot, &all->boots) {
        if (boot->own->clock_hz && !isnan(lead_of_counter(all, boot)))
            return (struct counter){boot_tick(boot->own), 0};
    }
    struct counter counter = {0};
    for (size_t i = 0; i < all->boots.count && counter.tick <= 0; i++)
        counter = measure_counter(all, &all->boots.items[i]);
    return counter;
}

static bool take_own_clock(struct alignments *all, struct aligned_boot *boot)
{
    double lead = lead_of_counter(all, boot);
    if (isnan(lead))
        return false;
    if (!clock_fit_shift(&boot->to_group, lead + (double)device_time(boot, 0)))
        trace_no_memory(all->merged);
    boot->placement.alignment = ALIGNED_BY_CLOCK;
    boot->error = boot_tick(boot->own);
    return true;
}

static bool fit_counts(struct alignments *all, struct aligned_boot *boot, struct counter counter)
{
    if (!fit_to_counter(all, boot, counter, &boot->to_group))
        return false;
    boot->placement.alignment = ALIGNED_BY_COUNTER;
    boot->error = clock_fit_error(&boot->to_group, boot->own->start, boot->own->end);
    return true;
}

/* A boot that begins before the one before it ended shows that the counter started over, as when
 * the whole chip is reset. Each such time makes a group. */
void align_by_counter(struct alignments *all)
{
    struct counter counter = find_counter(all);
    const struct aligned_boot *last = NULL;
    VEC_EACH (boot, &all->boots) {
        if (!take_own_clock(all, boot) && !fit_counts(all, boot, counter))
            continue;
        bool is_first = !last || last->placement.source != boot->placement.source;
        align_join_group(
            all, boot,
            is_first ? 0 : last->group + (boot_in_group(boot).start < boot_in_group(last).end));
        last = boot;
    }
    VEC_EACH (group, &all->groups) {
        if (group->sources != all->groups.items->sources)
            trace_warn(
                all->merged,
                "the shared counter starts over more often in some traces than in others; "
                "they are paired from the first boot, so check that all began in the same one");
    }
    VEC_EACH (boot, &all->boots) {
        if (boot->group == NO_INDEX)
            align_join_group(all, boot, (uint32_t)all->groups.count);
    }
}

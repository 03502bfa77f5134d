#include "merge/align.h"

#include <math.h>

#include "base/search.h"
#include "base/units.h"

bool align_fit(struct alignments *all, struct clock_fit *fit, const struct clock_points *points,
               double tick)
{
    enum fit_result result = clock_fit_make(fit, points, tick);
    if (result == FIT_NO_MEMORY)
        trace_no_memory(all->merged);
    return result == FIT_DONE;
}

void align_add_point(struct alignments *all, struct clock_points *points, int64_t time,
                     double offset)
{
    if (VEC_PUSH(&points->rows))
        *VEC_LAST(&points->rows) = (struct clock_point){time, offset};
    else
        trace_no_memory(all->merged);
}

void align_join_group(struct alignments *all, struct aligned_boot *boot, uint32_t group)
{
    if (group == all->groups.count) { /* there is room for one for each boot */
        all->groups.items[all->groups.count++] =
            (struct aligned_group){boot_in_group(boot), .set = NO_INDEX};
    }
    struct aligned_group *row = &all->groups.items[group];
    row->extent = stretch_union(row->extent, boot_in_group(boot));
    row->tick = fmax(row->tick, boot_tick(boot->own));
    row->sources |= 1U << boot->placement.source;
    boot->group = group;
}

int64_t aligned_time(const struct alignments *all, const struct aligned_boot *boot, int64_t time)
{
    if (boot_is_loose(boot))
        return time + boot->shift;
    const struct clock_fit *to_set = &all->groups.items[boot->group].to_set;
    return clock_fit_apply(to_set, clock_fit_apply(&boot->to_group, time)) + boot->shift;
}

static struct sync_reading reading_of(const struct trace *trace, const struct trace_mark *mark,
                                      int64_t boot_start)
{
    const char *second = trace_text(trace, trace->sites.items[mark->site].value_names[1]);
    int64_t delay = strcmp(second, SYNC_DELAY) == 0 ? MAX(mark->values[1], 0) : 0;
    return (struct sync_reading){MAX(mark->time - delay, boot_start), (uint64_t)mark->values[0]};
}

static bool take_readings(struct aligned_boot *boots, const struct trace *trace)
{
    text_id names[] = {pool_find(&trace->texts, SYNC_MARK, strlen(SYNC_MARK)),
                       pool_find(&trace->texts, SYNC_COUNTER, strlen(SYNC_COUNTER)),
                       pool_find(&trace->texts, SYNC_CLOCK, strlen(SYNC_CLOCK))};
    VEC_EACH (mark, &trace->marks) {
        const struct site_key *key = &trace->sites.items[mark->site].key;
        for (size_t i = 0; key->kind == SITE_EVENT && i < COUNT_OF(names); i++) {
            if (key->name != names[i])
                continue;
            struct aligned_boot *boot = &boots[ROWS_BEFORE(&trace->boots, end, mark->time)];
            struct sync_readings *lists[] = {&boot->marks, &boot->counts, &boot->own_counts};
            if (!VEC_PUSH(&lists[i]->rows))
                return false;
            *VEC_LAST(&lists[i]->rows) = reading_of(trace, mark, boot->own->start);
        }
    }
    return true;
}

static bool take_source(struct alignments *all, uint32_t source)
{
    const struct trace *trace = all->inputs->items[source - 1].trace;
    size_t first = all->boots.count;
    if (!VEC_EXTEND(&all->boots, first + trace->boots.count))
        return false;
    for (size_t i = 0; i < trace->boots.count; i++) {
        const struct trace_boot *own = &trace->boots.items[i];
        all->boots.items[first + i] =
            (struct aligned_boot){own, .group = NO_INDEX,
                                  .placement = {.device_start = own->device_start,
                                                .clock_hz = own->clock_hz,
                                                .cpu_hz = own->cpu_hz,
                                                .source = source}};
    }
    return take_readings(all->boots.items + first, trace);
}

static void warn_of_source(const struct alignments *all, uint32_t source)
{
    const struct merge_input *input = &all->inputs->items[source - 1];
    size_t loose = 0;
    bool has_readings = false;
    bool has_unknown_error = false;
    bool has_discord = false;
    int64_t error = 0;
    VEC_EACH (boot, &all->boots) {
        if (boot->placement.source != source)
            continue;
        bool is_loose = boot_is_loose(boot);
        loose += is_loose;
        has_readings |=
            boot->marks.rows.count || boot->counts.rows.count || boot->own_counts.rows.count;
        has_unknown_error |= !is_loose && boot->placement.error < 0;
        has_discord |= all->groups.items[boot->group].discord > 0;
        error = MAX(error, boot->placement.error);
    }
    if (loose == input->trace->boots.count)
        trace_warn(all->merged,
                   "%s is not aligned, as %s; its own times are right, but not their place among "
                   "the others'. Call anemo_sync() or anemo_sync_counter() on every core, or give "
                   "--same-clock if they stamp with one counter",
                   input->name,
                   has_readings ? "its sync marks or counts fit no other trace's"
                                : "it has nothing to align by");
    else if (loose)
        trace_warn(all->merged,
                   "%zu of the %zu boots of %s had nothing to align by, and only lie next to its "
                   "others; record a sync mark or a count early in each boot",
                   loose, input->trace->boots.count, input->name);
    if (has_unknown_error)
        trace_warn(
            all->merged,
            "a boot of %s shares under three sync marks or counts with the others, so the "
            "error of its alignment is unknown; record one a second, and capture all at once",
            input->name);
    if (has_discord)
        trace_warn(all->merged,
                   "the traces on the shared counter see the same sync marks at different times, "
                   "so their alignment is wrong; record only a counter that all of them can read, "
                   "and align the other cores by sync marks");
    else if (error > DOUBTFUL_ERROR_NS)
        trace_warn(all->merged,
                   "%s is aligned only to within %s; record sync marks all through the run and in "
                   "an urgent interrupt, and check that no clock stops in sleep",
                   input->name, units_time(error).text);
}

/* A bit for each source that a chain of sets ties to this one, and for itself. */
static uint32_t sources_tied_to(const struct alignments *all, uint32_t source)
{
    uint32_t tied = 1U << source;
    for (uint32_t before = 0; before != tied;) {
        before = tied;
        VEC_EACH (set, &all->sets)
            tied |= set->sources & tied ? set->sources : 0;
    }
    return tied;
}

/* Each of two pairs may be aligned in itself, and then no row of the report shows the break. */
static void warn_of_islands(const struct alignments *all)
{
    const char *first = NULL;
    uint32_t seen = 0;
    for (uint32_t source = 1; source <= all->inputs->count; source++) {
        const char *name = all->inputs->items[source - 1].name;
        uint32_t tied = sources_tied_to(all, source);
        if (tied & seen || tied == 1U << source)
            continue;
        if (first)
            trace_warn(all->merged,
                       "%s and the traces aligned with it share no sync mark or count with %s, "
                       "and are only laid next to it; take all the sync numbers from one sender",
                       name, first);
        first = first ? first : name;
        seen |= tied;
    }
}

bool align_sources(struct alignments *all)
{
    bool has_room = true;
    for (uint32_t source = 1; has_room && source <= all->inputs->count; source++)
        has_room = take_source(all, source);
    if (!has_room || !VEC_RESERVE(&all->groups, all->boots.count) ||
        !VEC_RESERVE(&all->sets, all->boots.count))
        trace_no_memory(all->merged);
    void (*const steps[])(struct alignments *) = {align_by_counter, align_by_marks, align_lay_out};
    for (size_t i = 0; i < COUNT_OF(steps) && !all->merged->failed; i++)
        steps[i](all);
    for (uint32_t source = 1; !all->merged->failed && source <= all->inputs->count; source++)
        warn_of_source(all, source);
    warn_of_islands(all);
    return !all->merged->failed;
}

void alignments_free(struct alignments *all)
{
    VEC_EACH (boot, &all->boots) {
        VEC_FREE(&boot->marks.rows);
        VEC_FREE(&boot->counts.rows);
        VEC_FREE(&boot->own_counts.rows);
        clock_fit_free(&boot->to_group);
    }
    VEC_EACH (group, &all->groups)
        clock_fit_free(&group->to_set);
    VEC_FREE(&all->boots);
    VEC_FREE(&all->groups);
    VEC_FREE(&all->sets);
}

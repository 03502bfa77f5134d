/* The last step of align.h: the sets go end to end. A loose boot, which is aligned with no other
 * source, goes next to its own source's others. */
#include <math.h>

#include "merge/align.h"

struct set_place {
    int64_t room_before; /* for loose boots */
    int64_t shift;
    bool is_placed;
};

static uint32_t set_of(const struct alignments *all, const struct aligned_boot *boot)
{
    return all->groups.items[boot->group].set;
}

static bool begins_source(const struct alignments *all, const struct aligned_boot *boot)
{
    return boot == all->boots.items || boot[-1].placement.source != boot->placement.source;
}

static int64_t own_length(const struct aligned_boot *boot)
{
    return boot->own->end - boot->own->start;
}

static void settle_alignment(const struct alignments *all, struct aligned_boot *boot)
{
    const struct aligned_group *group = &all->groups.items[boot->group];
    struct trace_placement *placement = &boot->placement;
    const struct clock_fit *fit = group->to_set.points ? &group->to_set : &boot->to_group;
    if (__builtin_popcount(all->sets.items[group->set].sources) < 2)
        placement->alignment = ALIGNED_BY_NOTHING;
    else if (group->to_set.points)
        placement->alignment = ALIGNED_BY_MARKS;
    else if (boot_is_loose(boot))
        placement->alignment = ALIGNED_AS_REFERENCE;
    double error = boot->error + group->error + group->discord;
    placement->error = error < (double)FIT_MAX_TIME ? (int64_t)ceil(error) : -1;
    placement->points = fit->points;
    placement->strays = fit->strays;
}

static void find_room(const struct alignments *all, struct set_place *places)
{
    int64_t loose = 0;
    uint32_t last_set = NO_INDEX;
    VEC_EACH (boot, &all->boots) {
        if (begins_source(all, boot)) {
            loose = 0;
            last_set = NO_INDEX;
        }
        if (boot_is_loose(boot)) {
            loose += own_length(boot);
            continue;
        }
        struct set_place *place = &places[set_of(all, boot)];
        if (set_of(all, boot) != last_set)
            place->room_before = MAX(place->room_before, loose);
        last_set = set_of(all, boot);
        loose = 0;
    }
}

static void place_sets(struct alignments *all, struct set_place *places)
{
    int64_t end = 0;
    VEC_EACH (boot, &all->boots) {
        if (boot_is_loose(boot))
            continue;
        struct set_place *place = &places[set_of(all, boot)];
        struct stretch extent = all->sets.items[set_of(all, boot)].extent;
        if (!place->is_placed) {
            place->shift = end + place->room_before - extent.start;
            place->is_placed = true;
            end = extent.end + place->shift;
        }
        if (end > FIT_MAX_TIME) {
            trace_fail(all->merged,
                       "aligned, the traces span over four years; check their sync marks");
            return;
        }
        boot->shift = place->shift;
    }
}

static void put_loose(struct aligned_boot *boot, int64_t start)
{
    boot->placement.alignment = ALIGNED_BY_NOTHING;
    boot->placement.error = -1;
    boot->placement.points = boot->placement.strays = 0;
    boot->shift = start - boot->own->start;
}

/* Where the source's first boot starts, if the loose ones lead up to the first that is aligned. */
static int64_t start_of_source(const struct alignments *all, const struct aligned_boot *boot,
                               int64_t otherwise)
{
    int64_t loose = 0;
    for (uint32_t source = boot->placement.source;
         boot <= VEC_LAST(&all->boots) && boot->placement.source == source; boot++) {
        if (!boot_is_loose(boot))
            return aligned_time(all, boot, boot->own->start) - loose;
        loose += own_length(boot);
    }
    return otherwise;
}

static void place_boots(struct alignments *all)
{
    int64_t zero = INT64_MAX;
    VEC_EACH (boot, &all->boots) {
        int64_t start = begins_source(all, boot) ? start_of_source(all, boot, zero) : zero;
        zero = MIN(zero, start);
    }
    VEC_EACH (boot, &all->boots) {
        if (!boot_is_loose(boot))
            boot->shift -= zero;
    }
    int64_t end = 0;
    VEC_EACH (boot, &all->boots) {
        if (begins_source(all, boot))
            end = start_of_source(all, boot, 0);
        /* One that would begin inside the boot before it was aligned by the wrong marks. */
        if (boot_is_loose(boot) || aligned_time(all, boot, boot->own->start) < end)
            put_loose(boot, end);
        struct trace_placement *placement = &boot->placement;
        placement->start = aligned_time(all, boot, boot->own->start);
        placement->end = end = aligned_time(all, boot, boot->own->end);
        double length = (double)(placement->end - placement->start);
        placement->drift_ppb =
            length > 0 ? llround(((double)own_length(boot) / length - 1) * 1e9) : 0;
    }
}

void align_lay_out(struct alignments *all)
{
    struct set_place *places = calloc(all->sets.count + 1, sizeof *places);
    if (!places) {
        trace_no_memory(all->merged);
        return;
    }
    VEC_EACH (boot, &all->boots)
        settle_alignment(all, boot);
    find_room(all, places);
    place_sets(all, places);
    if (!all->merged->failed)
        place_boots(all);
    free(places);
}

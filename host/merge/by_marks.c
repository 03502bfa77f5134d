/* The second step of align.h: groups are fitted to each other by the sync marks that they share.
 *
 * The numbers start over when their sender is reset, so a mark is known by its number and by its
 * round: how often they had started over before it. */
#include <math.h>

#include "merge/align.h"

enum {
    MOST_MISSED_ROUNDS = 8, /* by a capture that began late */
    RANKS = 32
};

/* What all the marks with one number and round stand for. */
struct instant {
    uint32_t last_sighting;
    uint32_t set; /* NO_INDEX until `time` is known */
    int64_t time;
};

struct sighting {
    int64_t time; /* the group's */
    uint32_t round, number;
    uint32_t group, instant;
    uint32_t earlier_of_group, earlier_of_instant;
};

struct group_state {
    uint32_t last_sighting;
    uint32_t timed_marks; /* whose instants have a time */
    bool was_tried;
};

struct matcher {
    struct alignments *all;
    VEC(struct sighting) sightings;
    VEC(struct instant) instants;
    struct map instants_by_key;
    VEC(struct group_state) groups;
    VEC(uint32_t) waiting[RANKS]; /* groups, by the logarithm of their timed marks */
    uint32_t rounds;              /* of the first source that has marks */
};

/* A number that comes twice in a row in one boot is taken the first time. Gives the rounds. */
static uint32_t list_sightings(struct matcher *matcher, uint32_t source)
{
    uint32_t rounds = 0;
    uint32_t last = 0;
    VEC_EACH (boot, &matcher->all->boots) {
        if (boot->placement.source != source)
            continue;
        VEC_EACH (mark, &boot->marks.rows) {
            uint32_t number = (uint32_t)mark->value;
            if (number == last && mark != boot->marks.rows.items)
                continue;
            rounds += !rounds || number <= last;
            last = number;
            matcher->sightings.items[matcher->sightings.count++] = (struct sighting){
                clock_fit_apply(&boot->to_group, mark->time), rounds, number, .group = boot->group};
        }
    }
    return rounds;
}

static uint64_t key_of(const struct sighting *sighting, int32_t missed_rounds)
{
    return map_pair(sighting->round + (uint32_t)missed_rounds, sighting->number);
}

/* How many rounds the source missed, by which it has the most marks in common with those before. */
static int32_t find_missed_rounds(const struct matcher *matcher, size_t first)
{
    int32_t best = 0;
    size_t most = 0;
    for (int32_t i = 0; i <= 2 * MOST_MISSED_ROUNDS; i++) {
        int32_t missed = i % 2 ? (i + 1) / 2 : -i / 2;
        size_t common = 0;
        for (size_t row = first; row < matcher->sightings.count; row++)
            common += map_get(&matcher->instants_by_key,
                              key_of(&matcher->sightings.items[row], missed)) != NO_INDEX;
        if (common > most) {
            most = common;
            best = missed;
        }
    }
    return best;
}

static bool link_sighting(struct matcher *matcher, uint32_t index, int32_t missed_rounds)
{
    struct sighting *sighting = &matcher->sightings.items[index];
    uint64_t key = key_of(sighting, missed_rounds);
    sighting->instant = map_get(&matcher->instants_by_key, key);
    if (sighting->instant == NO_INDEX) {
        sighting->instant = (uint32_t)matcher->instants.count;
        if (!VEC_PUSH(&matcher->instants) ||
            !map_put(&matcher->instants_by_key, key, sighting->instant))
            return false;
        *VEC_LAST(&matcher->instants) = (struct instant){NO_INDEX, .set = NO_INDEX};
    }
    struct instant *instant = &matcher->instants.items[sighting->instant];
    struct group_state *group = &matcher->groups.items[sighting->group];
    sighting->earlier_of_instant = instant->last_sighting;
    sighting->earlier_of_group = group->last_sighting;
    instant->last_sighting = group->last_sighting = index;
    return true;
}

static bool take_source(struct matcher *matcher, uint32_t source)
{
    size_t first = matcher->sightings.count;
    uint32_t rounds = list_sightings(matcher, source);
    matcher->rounds = matcher->rounds ? matcher->rounds : rounds;
    int32_t missed = 0;
    if (rounds && rounds != matcher->rounds) {
        missed = find_missed_rounds(matcher, first);
        trace_warn(matcher->all->merged,
                   "the sync numbers of %s start over more or less often than the others', so its "
                   "marks may be paired wrongly; take the numbers from one sender, and let them go "
                   "on across a reset",
                   matcher->all->inputs->items[source - 1].name);
    }
    for (size_t i = first; i < matcher->sightings.count; i++) {
        if (!link_sighting(matcher, (uint32_t)i, missed))
            return false;
    }
    return true;
}

#define EACH_SIGHTING(each, matcher, last, link)                         \
    for (const struct sighting *each = sighting_at(matcher, last); each; \
         (each) = sighting_at(matcher, (each)->link))

static const struct sighting *sighting_at(const struct matcher *matcher, uint32_t index)
{
    return index == NO_INDEX ? NULL : &matcher->sightings.items[index];
}

/* Boots on one counter saw each mark at one time. If they mostly did not, there are two counters.
 */
static void measure_discord(const struct matcher *matcher, uint32_t index)
{
    struct aligned_group *group = &matcher->all->groups.items[index];
    int64_t votes = 0;
    double furthest = 0;
    EACH_SIGHTING (own, matcher, matcher->groups.items[index].last_sighting, earlier_of_group) {
        double distance = NAN;
        uint32_t last = matcher->instants.items[own->instant].last_sighting;
        EACH_SIGHTING (other, matcher, last, earlier_of_instant) {
            if (other != own && other->group == index)
                distance = fmax(distance, fabs((double)(other->time - own->time)));
        }
        if (!isnan(distance))
            votes += distance > DOUBTFUL_ERROR_NS + group->tick ? 1 : -1;
        furthest = fmax(furthest, distance);
    }
    group->discord = votes > 0 ? furthest : 0;
}

static void count_timed_mark(struct matcher *matcher, uint32_t group)
{
    struct group_state *state = &matcher->groups.items[group];
    if (state->was_tried || __builtin_popcount(++state->timed_marks) > 1)
        return;
    int rank = __builtin_ctz(state->timed_marks);
    if (VEC_PUSH(&matcher->waiting[rank]))
        *VEC_LAST(&matcher->waiting[rank]) = group;
    else
        trace_no_memory(matcher->all->merged);
}

/* The one with about the most timed marks, as one with few may get more from it. Or NO_INDEX. */
static uint32_t next_to_try(struct matcher *matcher)
{
    for (int rank = RANKS; rank-- > 0;) {
        while (matcher->waiting[rank].count) {
            uint32_t group = matcher->waiting[rank].items[--matcher->waiting[rank].count];
            if (!matcher->groups.items[group].was_tried)
                return group;
        }
    }
    return NO_INDEX;
}

/* The group joins the newest set. Its marks get their times, and whoever shares one is up next. */
static void join_set(struct matcher *matcher, uint32_t index)
{
    struct aligned_group *group = &matcher->all->groups.items[index];
    struct aligned_set *set = VEC_LAST(&matcher->all->sets);
    group->set = (uint32_t)matcher->all->sets.count - 1;
    set->extent = stretch_union(set->extent, stretch_fitted(&group->to_set, group->extent));
    set->sources |= group->sources;
    EACH_SIGHTING (own, matcher, matcher->groups.items[index].last_sighting, earlier_of_group) {
        struct instant *instant = &matcher->instants.items[own->instant];
        if (instant->set != NO_INDEX)
            continue;
        instant->set = group->set;
        instant->time = clock_fit_apply(&group->to_set, own->time);
        EACH_SIGHTING (other, matcher, instant->last_sighting, earlier_of_instant)
            count_timed_mark(matcher, other->group);
    }
}

static int compare_points(const void *left, const void *right)
{
    return COMPARE(((const struct clock_point *)left)->time,
                   ((const struct clock_point *)right)->time);
}

/* The error counts only while there is something to be aligned with. */
static double error_within(const struct aligned_group *group, struct stretch set)
{
    struct stretch own = stretch_fitted(&group->to_set, group->extent);
    return clock_fit_error(&group->to_set, group->extent.start + MAX(set.start - own.start, 0),
                           group->extent.end - MAX(own.end - set.end, 0));
}

static bool fit_to_set(struct matcher *matcher, uint32_t index, double tick)
{
    struct alignments *all = matcher->all;
    struct aligned_group *group = &all->groups.items[index];
    struct clock_points points = {0};
    EACH_SIGHTING (own, matcher, matcher->groups.items[index].last_sighting, earlier_of_group) {
        const struct instant *instant = &matcher->instants.items[own->instant];
        if (instant->set == all->sets.count - 1)
            align_add_point(all, &points, own->time, (double)(instant->time - own->time));
    }
    VEC_SORT(&points.rows, compare_points);
    bool fits = align_fit(all, &group->to_set, &points, fmax(tick, group->tick));
    VEC_FREE(&points.rows);
    if (fits)
        group->error = error_within(group, VEC_LAST(&all->sets)->extent);
    return fits;
}

static void grow_set(struct matcher *matcher, uint32_t first)
{
    struct alignments *all = matcher->all;
    double tick = all->groups.items[first].tick;
    all->sets.items[all->sets.count++] = (struct aligned_set){all->groups.items[first].extent, 0};
    matcher->groups.items[first].was_tried = true;
    join_set(matcher, first);
    for (uint32_t group; (group = next_to_try(matcher)) != NO_INDEX;) {
        matcher->groups.items[group].was_tried = true;
        if (!fit_to_set(matcher, group, tick))
            continue;
        join_set(matcher, group);
        tick = fmax(tick, all->groups.items[group].tick);
    }
}

void align_by_marks(struct alignments *all)
{
    struct matcher matcher = {.all = all};
    size_t marks = 0;
    VEC_EACH (boot, &all->boots)
        marks += boot->marks.rows.count;
    bool has_room = marks < NO_INDEX && VEC_RESERVE(&matcher.sightings, marks) &&
                    VEC_EXTEND(&matcher.groups, all->groups.count);
    VEC_EACH (group, &matcher.groups)
        group->last_sighting = NO_INDEX;
    for (uint32_t source = 1; has_room && source <= all->inputs->count; source++)
        has_room = take_source(&matcher, source);
    for (uint32_t group = 0; has_room && group < all->groups.count; group++) {
        measure_discord(&matcher, group);
        if (all->groups.items[group].set == NO_INDEX)
            grow_set(&matcher, group);
    }
    if (!has_room)
        trace_no_memory(all->merged);
    VEC_FREE(&matcher.sightings);
    VEC_FREE(&matcher.instants);
    VEC_FREE(&matcher.groups);
    for (int rank = 0; rank < RANKS; rank++)
        VEC_FREE(&matcher.waiting[rank]);
    map_free(&matcher.instants_by_key);
}

/* Finds where each boot of each source lies on the merged timeline, in three steps.
 *
 * 1. Boots that read a shared counter make a group, on that counter's time. Any other boot is a
 *    group of its own.
 * 2. Groups that have sync marks in common make a set, on the time of its first group.
 * 3. The sets are laid end to end, as a single trace's boots are. */
#ifndef MERGE_ALIGN_H
#define MERGE_ALIGN_H

#include "merge/fit.h"
#include "merge/merge.h"

#define DOUBTFUL_ERROR_NS 1000000

struct stretch {
    int64_t start, end;
};

/* A mark of one of the kinds in trace/sources.h. */
struct sync_reading {
    int64_t time;
    uint64_t value;
};

struct sync_readings {
    VEC(struct sync_reading) rows;
};

struct aligned_boot {
    const struct trace_boot *own; /* in its source's trace */
    struct sync_readings marks, counts, own_counts;
    struct clock_fit to_group;
    uint32_t group;
    int64_t shift; /* after both fits */
    double error;
    struct trace_placement placement;
};

struct aligned_group {
    struct stretch extent;
    double tick;      /* of its coarsest clock, in ns */
    uint32_t sources; /* a bit for each */
    uint32_t set;     /* NO_INDEX until it has one */
    struct clock_fit to_set;
    double error;
    double discord; /* by how much its boots' sync marks contradict their counts, or 0 */
};

struct aligned_set {
    struct stretch extent;
    uint32_t sources;
};

struct alignments {
    const struct merge_inputs *inputs;
    struct trace *merged;           /* takes warnings, and a failure */
    VEC(struct aligned_boot) boots; /* by source, and then by time */
    VEC(struct aligned_group) groups;
    VEC(struct aligned_set) sets;
};

/* Set `inputs` and `merged` in a zeroed one. Each boot then has its placement. */
bool align_sources(struct alignments *all);
void alignments_free(struct alignments *all);

/* From a time in the boot's own trace to the merged one. */
int64_t aligned_time(const struct alignments *all, const struct aligned_boot *boot, int64_t time);

/* The rest is shared by the steps. */

void align_by_counter(struct alignments *all);
void align_by_marks(struct alignments *all);
void align_lay_out(struct alignments *all);

/* `group` may be the next, which is then added. */
void align_join_group(struct alignments *all, struct aligned_boot *boot, uint32_t group);

/* False if there is no fit, with the merged trace failed if that is for lack of memory. */
bool align_fit(struct alignments *all, struct clock_fit *fit, const struct clock_points *points,
               double tick);
void align_add_point(struct alignments *all, struct clock_points *points, int64_t time,
                     double offset);

/* It is aligned with no other source. */
static inline bool boot_is_loose(const struct aligned_boot *boot)
{
    return boot->placement.alignment == ALIGNED_BY_NOTHING;
}

static inline double boot_tick(const struct trace_boot *boot)
{
    return boot->clock_hz ? 1e9 / (double)boot->clock_hz : 1;
}

static inline struct stretch stretch_union(struct stretch a, struct stretch b)
{
    return (struct stretch){MIN(a.start, b.start), MAX(a.end, b.end)};
}

static inline struct stretch stretch_fitted(const struct clock_fit *fit, struct stretch stretch)
{
    return (struct stretch){clock_fit_apply(fit, stretch.start), clock_fit_apply(fit, stretch.end)};
}

static inline struct stretch boot_in_group(const struct aligned_boot *boot)
{
    return stretch_fitted(&boot->to_group, (struct stretch){boot->own->start, boot->own->end});
}

#endif

/* What the samples of one event cost, by thread, function, binary, file and line. */
#ifndef ANALYSIS_SAMPLES_H
#define ANALYSIS_SAMPLES_H

#include "analysis/call_tree.h"
#include "base/units.h"

/* In the event's unit. `total` counts a sample once, however often its stack passes through. */
struct cost {
    int64_t self, total;
    uint64_t self_samples, total_samples;
    uint32_t last_stack; /* 1 + the last that was counted */
};

/* Gives `cost` the samples that end in one stack or node, unless it has them already. */
void cost_charge(struct cost *cost, const struct cost *samples, bool is_leaf);

struct costs {
    VEC(struct cost) rows;
};

/* A line of one function; or with `line` 0 and no site, a whole file. */
struct source_place {
    text_id file;
    uint32_t line, site;
};

struct source_costs {
    VEC(struct source_place) places;
    struct costs costs; /* by place */
    struct pool keys;
};

struct thread_samples {
    struct cost cost;
    int64_t cpu, wait; /* ns, from the clock's samples and the waits, whatever the event */
};

struct sample_analysis {
    uint32_t event; /* NO_INDEX when the trace has no samples */
    size_t counted; /* of the trace's samples */
    struct cost all;
    uint64_t endings[STACK_ENDING_COUNT];
    struct costs events, stacks, sites, binaries; /* a stack has only its `self` */
    struct costs owners; /* as `sites`, but `self` goes to a sample's owning frame */
    VEC(struct thread_samples) threads;
    struct source_costs files, lines;
};

/* The innermost frame in the file of the function that was called, and so no header's intrinsic. */
uint32_t samples_owning_frame(const struct trace_profile *profile, uint32_t stack);

/* The event that the filter names, or else the first that has samples. */
uint32_t samples_event(const struct trace *trace, const struct filter *filter);

/* A weight as people read it, and its unit as JSON names it. The event is NO_INDEX for spans. */
struct quantity samples_amount(const struct trace *trace, uint32_t event, int64_t weight);
const char *samples_unit(const struct trace *trace, uint32_t event);

bool samples_have_waits(const struct trace *trace); /* or time off the CPU is unknown */

/* The part of a sample's weight that the filter lets through, whatever its event; 0 for none. */
int64_t sample_weight(const struct trace *trace, const struct filter *filter, struct window window,
                      const struct trace_sample *sample);

/* Starts over if the trace has gained samples. The filter stays the same. False: out of memory. */
bool samples_update(struct sample_analysis *analysis, const struct trace *trace,
                    const struct filter *filter);
void samples_free(struct sample_analysis *analysis);

/* A site's cost in a call tree, and by site what reaches it through each caller and leaves it
 * through each callee. The counts mean something only for samples. */
struct neighbours {
    struct cost own;
    struct costs callers, callees;
};

bool neighbours_find(struct neighbours *neighbours, const struct call_tree *tree,
                     const struct trace *trace, uint32_t site);
void neighbours_free(struct neighbours *neighbours);

#endif

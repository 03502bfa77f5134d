/* Spans, or samples (see sample_tree.h), merged by their path from a thread down. */
#ifndef ANALYSIS_CALL_TREE_H
#define ANALYSIS_CALL_TREE_H

#include "analysis/filter.h"

/* A parent comes before its children. Links are NO_INDEX where there is none. */
struct call_node {
    uint32_t thread;
    uint32_t site; /* NO_INDEX in a root, which stands for its thread */
    uint32_t parent, first_child, next_sibling;

    /* Of the whole spans inside the filter. Any other span only gives its children their path. */
    uint64_t count;
    int64_t wall, cpu, self;

    /* With all that is below, and so never less than the children's sum: a flame graph's widths. */
    int64_t total_wall, total_cpu;
};

struct call_path {
    VEC(uint32_t) nodes; /* of the latest span at each depth */
};

struct call_pending {
    uint32_t span, node;
};

/* Start from (struct call_tree){.filter = ...}. */
struct call_tree {
    struct filter filter;
    VEC(struct call_node) nodes;

    struct map nodes_by_path;
    VEC(struct call_path) paths; /* by thread */
    VEC(struct call_pending) pending;
    size_t next_span;
    bool has_samples;
    uint32_t revision;
};

/* Takes in what the trace has gained since the last call. False when memory runs out. */
bool call_tree_update(struct call_tree *tree, const struct trace *trace);
void call_tree_free(struct call_tree *tree);

/* Links each node's children, and the roots, from the highest total_cpu down. */
bool call_tree_sort(struct call_tree *tree, uint32_t *first_root);

/* A node's first child, or else the next sibling of it or of an ancestor; NO_INDEX at the end. */
uint32_t call_tree_next(const struct call_tree *tree, uint32_t node);

/* Works out the totals, for a tree that was built with the two below. */
void call_tree_sum(struct call_tree *tree);

/* Each finds its node or adds it; NO_INDEX when memory runs out. */
uint32_t call_tree_root(struct call_tree *tree, uint32_t thread);
uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t site);

/* An interrupt is not called by the one that it interrupts. */
static inline bool call_tree_is_top(const struct trace *trace, const struct trace_span *span)
{
    return !span->depth || trace->sites.items[span->site].key.kind == SITE_INTERRUPT;
}

#endif

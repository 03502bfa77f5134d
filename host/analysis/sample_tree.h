/* Samples as a call tree. A node's `count` and `self` are the number and the weight of the samples
 * that end in it, and `total_cpu` is the weight with all that is below. */
#ifndef ANALYSIS_SAMPLE_TREE_H
#define ANALYSIS_SAMPLE_TREE_H

#include "analysis/call_tree.h"

struct tree_shape {
    bool upward; /* a node's children are its callers, and the thread's root has the leaves */
    bool merged; /* all threads share one root, whose thread is NO_INDEX */
};

/* Adds the samples that the tree's filter allows, and leaves the totals to call_tree_sum(). */
bool sample_tree_add(struct call_tree *tree, const struct trace *trace, struct tree_shape shape);

#endif

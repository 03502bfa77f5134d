#include "analysis/sample_tree.h"

#include "analysis/samples.h"

static uint32_t place_stack(struct call_tree *tree, const struct trace_profile *profile,
                            struct tree_shape shape, uint32_t thread, uint32_t stack)
{
    uint32_t sites[TRACE_MAX_DEPTH];
    size_t count = (size_t)profile->stacks.items[stack].depth + 1;
    for (size_t i = 0; i < count; i++, stack = profile->stacks.items[stack].caller)
        sites[shape.upward ? i : count - 1 - i] = profile_location(profile, stack)->site;
    uint32_t node = call_tree_root(tree, thread);
    for (size_t i = 0; i < count; i++)
        node = call_tree_child(tree, node, sites[i]);
    return node;
}

bool sample_tree_add(struct call_tree *tree, const struct trace *trace, struct tree_shape shape)
{
    struct window window = filter_window(&tree->filter, trace);
    uint32_t event = samples_event(trace, &tree->filter);
    struct map nodes = {0}; /* by thread and stack */
    bool done = true;
    VEC_EACH (sample, &trace->profile.samples) {
        int64_t weight =
            sample->event == event ? sample_weight(trace, &tree->filter, window, sample) : 0;
        if (!weight)
            continue;
        uint32_t thread = shape.merged ? NO_INDEX : sample->thread;
        uint64_t key = map_pair(thread, sample->stack);
        uint32_t index = map_get(&nodes, key);
        if (index == NO_INDEX) {
            index = place_stack(tree, &trace->profile, shape, thread, sample->stack);
            done = index != NO_INDEX && map_put(&nodes, key, index);
        }
        if (!done)
            break;
        struct call_node *node = &tree->nodes.items[index];
        node->count++;
        add_time(&node->self, weight);
        node->wall = node->cpu = node->self;
    }
    map_free(&nodes);
    return done;
}

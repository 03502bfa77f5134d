#include "analysis/call_tree.h"

#include "analysis/sample_tree.h"

static uint32_t find_node(struct call_tree *tree, uint32_t thread, uint32_t parent, uint32_t site)
{
    uint64_t key = map_pair(parent, parent == NO_INDEX ? thread : site);
    uint32_t index = map_get(&tree->nodes_by_path, key);
    if (index != NO_INDEX)
        return index;
    index = (uint32_t)tree->nodes.count;
    if (!VEC_PUSH(&tree->nodes) || !map_put(&tree->nodes_by_path, key, index))
        return NO_INDEX;
    struct call_node *node = VEC_LAST(&tree->nodes);
    *node = (struct call_node){.thread = thread,
                               .site = site,
                               .parent = parent,
                               .first_child = NO_INDEX,
                               .next_sibling = NO_INDEX};
    if (parent != NO_INDEX) {
        node->next_sibling = tree->nodes.items[parent].first_child;
        tree->nodes.items[parent].first_child = index;
    }
    return index;
}

uint32_t call_tree_root(struct call_tree *tree, uint32_t thread)
{
    return find_node(tree, thread, NO_INDEX, NO_INDEX);
}

uint32_t call_tree_child(struct call_tree *tree, uint32_t parent, uint32_t site)
{
    if (parent == NO_INDEX)
        return NO_INDEX;
    return find_node(tree, tree->nodes.items[parent].thread, parent, site);
}

static uint32_t place_span(struct call_tree *tree, const struct trace *trace,
                           const struct trace_span *span)
{
    struct call_path *path = &tree->paths.items[span->thread];
    if (!VEC_EXTEND(&path->nodes, (size_t)span->depth + 1))
        return NO_INDEX;
    bool at_top = call_tree_is_top(trace, span);
    uint32_t parent =
        at_top ? call_tree_root(tree, span->thread) : path->nodes.items[span->depth - 1];
    return path->nodes.items[span->depth] = call_tree_child(tree, parent, span->site);
}

static void count_span(struct call_node *node, const struct trace_span *span, struct window window)
{
    if (span->flags || !window_holds(window, span->start, span->end))
        return;
    node->count++;
    add_time(&node->wall, span->end - span->start);
    add_time(&node->cpu, span->cpu);
    add_time(&node->self, span->self);
}

static void count_pending(struct call_tree *tree, const struct trace *trace, struct window window)
{
    size_t kept = 0;
    VEC_EACH (pending, &tree->pending) {
        const struct trace_span *span = &trace->spans.items[pending->span];
        if (span->flags & SPAN_OPEN)
            tree->pending.items[kept++] = *pending;
        else
            count_span(&tree->nodes.items[pending->node], span, window);
    }
    tree->pending.count = kept;
}

static bool count_new(struct call_tree *tree, const struct trace *trace, struct window window)
{
    for (; tree->next_span < trace->spans.count; tree->next_span++) {
        const struct trace_span *span = &trace->spans.items[tree->next_span];
        bool open = span->flags & SPAN_OPEN;
        if (span->start > window.to)
            break;
        if ((!open && span->end < window.from) || !filter_has_thread(&tree->filter, span->thread))
            continue;
        uint32_t node = place_span(tree, trace, span);
        if (node == NO_INDEX || (open && !VEC_PUSH(&tree->pending)))
            return false;
        if (open)
            *VEC_LAST(&tree->pending) = (struct call_pending){(uint32_t)tree->next_span, node};
        count_span(&tree->nodes.items[node], span, window);
    }
    return true;
}

void call_tree_sum(struct call_tree *tree)
{
    VEC_EACH (node, &tree->nodes)
        node->total_wall = node->total_cpu = 0;
    for (size_t index = tree->nodes.count; index-- > 0;) {
        struct call_node *node = &tree->nodes.items[index];
        add_time(&node->total_cpu, node->self);
        node->total_wall = MAX(node->total_wall, node->wall);
        if (node->parent != NO_INDEX) {
            add_time(&tree->nodes.items[node->parent].total_cpu, node->total_cpu);
            add_time(&tree->nodes.items[node->parent].total_wall, node->total_wall);
        }
    }
}

struct weighed_node {
    int64_t total;
    uint32_t index;
};

static int compare_nodes(const void *left, const void *right)
{
    const struct weighed_node *a = left;
    const struct weighed_node *b = right;
    return a->total != b->total ? COMPARE(a->total, b->total) : COMPARE(b->index, a->index);
}

bool call_tree_sort(struct call_tree *tree, uint32_t *first_root)
{
    VEC(struct weighed_node) order = {0};
    struct call_node *nodes = tree->nodes.items;
    if (!VEC_EXTEND(&order, tree->nodes.count))
        return false;
    for (uint32_t index = 0; index < order.count; index++) {
        order.items[index] = (struct weighed_node){nodes[index].total_cpu, index};
        nodes[index].first_child = NO_INDEX;
    }
    VEC_SORT(&order, compare_nodes);
    *first_root = NO_INDEX;
    VEC_EACH (entry, &order) {
        struct call_node *node = &nodes[entry->index];
        uint32_t *first = node->parent == NO_INDEX ? first_root : &nodes[node->parent].first_child;
        node->next_sibling = *first;
        *first = entry->index;
    }
    VEC_FREE(&order);
    return true;
}

uint32_t call_tree_next(const struct call_tree *tree, uint32_t node)
{
    const struct call_node *nodes = tree->nodes.items;
    if (nodes[node].first_child != NO_INDEX)
        return nodes[node].first_child;
    while (nodes[node].parent != NO_INDEX && nodes[node].next_sibling == NO_INDEX)
        node = nodes[node].parent;
    return nodes[node].next_sibling;
}

bool call_tree_update(struct call_tree *tree, const struct trace *trace)
{
    if (tree->revision != trace->revision)
        call_tree_free(tree);
    tree->revision = trace->revision;
    struct window window = filter_window(&tree->filter, trace);
    count_pending(tree, trace, window);
    if (!VEC_EXTEND(&tree->paths, trace->threads.count) || !count_new(tree, trace, window))
        return false;
    if (!tree->has_samples && !sample_tree_add(tree, trace, (struct tree_shape){0}))
        return false;
    tree->has_samples = trace->profile.samples.count > 0;
    call_tree_sum(tree);
    return true;
}

void call_tree_free(struct call_tree *tree)
{
    VEC_EACH (path, &tree->paths)
        VEC_FREE(&path->nodes);
    VEC_FREE(&tree->paths);
    VEC_FREE(&tree->nodes);
    VEC_FREE(&tree->pending);
    map_free(&tree->nodes_by_path);
    *tree = (struct call_tree){.filter = tree->filter};
}

/* The runtime puts the largest buffer first, each as low as it fits. That can strand a small one
 * above a hole. Going through the layers in order, from both ends of the room, mostly does not.
 * Kernels' scratch buffers stay the runtime's to place, so each layout is judged with them. */
#include "model/arena_plan.h"

#include "base/units.h"
#include "model/scratch.h"

enum {
    ALIGNMENT = 16,
    CEILINGS_TRIED = 8
};

struct block {
    int64_t size, offset;
    uint32_t first, last; /* 1 + an operator; 0 for a tensor that none uses */
    uint32_t id;          /* a tensor; scratch buffers are numbered after them */
};

struct planner {
    VEC(struct block) blocks; /* the tensors, and then the scratch buffers */
    VEC(struct block) placed; /* by offset */
    size_t tensors;
    int64_t best; /* the height of the plan so far, with scratch buffers */
};

typedef int block_order(const void *left, const void *right);

static int largest_first(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    return a->size != b->size ? COMPARE(b->size, a->size) : COMPARE(b->id, a->id);
}

static int earliest_first(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    return a->first != b->first ? COMPARE(a->first, b->first) : largest_first(a, b);
}

static int latest_first(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    return a->last != b->last ? COMPARE(b->last, a->last) : largest_first(a, b);
}

/* The free place that is nearest to 0 or to the ceiling. If there is none below it, the lowest. */
static int64_t find_place(const struct planner *planner, const struct block *block, int64_t ceiling)
{
    int64_t lowest = -1;
    int64_t highest = -1;
    int64_t free_from = 0;
    VEC_EACH (other, &planner->placed) {
        if (other->first > block->last || block->first > other->last)
            continue;
        if (other->offset - free_from >= block->size && lowest < 0)
            lowest = free_from;
        if (MIN(other->offset, ceiling) - free_from >= block->size)
            highest = MIN(other->offset, ceiling) - block->size;
        free_from = MAX(free_from, other->offset + other->size);
    }
    lowest = lowest < 0 ? free_from : lowest;
    highest = ceiling - free_from >= block->size ? ceiling - block->size : highest;
    return highest >= 0 && ceiling - block->size - highest < lowest ? highest : lowest;
}

/* Adds blocks to those placed, and gives the height of all. A ceiling of 0 is the runtime's way. */
static int64_t place(struct planner *planner, size_t from, size_t to, int64_t ceiling)
{
    struct block *placed = planner->placed.items;
    for (size_t i = from; i < to; i++) {
        struct block block = planner->blocks.items[i];
        block.offset = find_place(planner, &block, ceiling);
        size_t at = planner->placed.count++;
        for (; at && placed[at - 1].offset > block.offset; at--)
            placed[at] = placed[at - 1];
        placed[at] = block;
    }
    int64_t height = 0;
    VEC_EACH (block, &planner->placed)
        height = MAX(height, block->offset + block->size);
    return height;
}

static int64_t lay_out(struct planner *planner, size_t count, block_order *order, int64_t ceiling)
{
    planner->placed.count = 0;
    sort_stably(planner->blocks.items, count, sizeof(struct block), order);
    return place(planner, 0, count, ceiling);
}

/* Keeps the best layout so far. Gives whether any stayed under the ceiling. */
static bool try_ceiling(struct planner *planner, struct arena_plan *plan, int64_t ceiling)
{
    static block_order *const orders[] = {earliest_first, latest_first, largest_first};
    bool fits = false;
    for (size_t i = 0; i < COUNT_OF(orders); i++) {
        int64_t height = lay_out(planner, planner->tensors, orders[i], ceiling);
        int64_t with_scratch = place(planner, planner->tensors, planner->blocks.count, 0);
        fits |= height <= ceiling;
        if (with_scratch >= planner->best)
            continue;
        planner->best = with_scratch;
        plan->bytes = height;
        VEC_EACH (block, &planner->placed) {
            if (block->id < plan->offsets.count)
                plan->offsets.items[block->id] = (int32_t)block->offset;
        }
    }
    return fits;
}

static int64_t aligned(int64_t bytes)
{
    return (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}

/* No layout is lower than the most that is live at once. */
static int64_t least_height(const struct planner *planner)
{
    const struct block *blocks = planner->blocks.items;
    int64_t most = 0;
    for (size_t i = 0; i < planner->tensors; i++) {
        int64_t live = 0;
        for (size_t other = 0; other < planner->tensors; other++) {
            if (blocks[other].first <= blocks[i].first && blocks[i].first <= blocks[other].last)
                live += blocks[other].size;
        }
        most = MAX(most, live);
    }
    return most;
}

static bool search(struct planner *planner, struct arena_plan *plan, struct error *error)
{
    plan->runtime_bytes = lay_out(planner, planner->tensors, largest_first, 0);
    if (plan->runtime_bytes > INT32_MAX)
        return error_set(error, "its activations take over 2 GiB, which no plan can describe");
    planner->best = plan->runtime_bytes;
    int64_t low = least_height(planner);
    int64_t high = plan->runtime_bytes;
    for (unsigned tried = 0; tried < CEILINGS_TRIED && low < high; tried++) {
        int64_t ceiling = tried ? (low + high) / 2 / ALIGNMENT * ALIGNMENT : low;
        if (try_ceiling(planner, plan, ceiling))
            high = ceiling;
        else
            low = ceiling + ALIGNMENT;
    }
    /* Scratch buffers change the runtime's order, which may happen to help it. */
    int64_t with_scratch = lay_out(planner, planner->blocks.count, largest_first, 0);
    plan->saved_bytes = MIN(plan->runtime_bytes, with_scratch) - planner->best;
    return plan->saved_bytes > 0 ||
           error_set(error,
                     "TFLite Micro lays its activations out in %s bytes, and nothing surely better "
                     "was found; use the model as it is",
                     units_count((uint64_t)plan->runtime_bytes).text);
}

static bool add_block(struct planner *planner, struct block block, struct error *error)
{
    if (!block.size)
        return true;
    if (!VEC_PUSH(&planner->blocks))
        return error_no_memory(error);
    block.size = aligned(block.size);
    *VEC_LAST(&planner->blocks) = block;
    return true;
}

static bool add_tensors(struct planner *planner, const struct model *model, struct error *error)
{
    for (uint32_t i = 0; i < model->tensors.count; i++) {
        const struct model_tensor *tensor = &model->tensors.items[i];
        if (tensor->is_planned)
            return error_set(error, "it has an offline plan already");
        if (tensor->subgraph)
            return error_set(error, "it has several subgraphs, and only one can be planned");
        if (tensor->role != TENSOR_ACTIVATION)
            continue;
        if (tensor->bytes < 0)
            return error_set(error, "the size of its tensor %u is not known", (unsigned)i);
        /* The runtime gives each value at least a byte. */
        struct block block = {.size = MAX(tensor->bytes, tensor->elements), .id = i};
        if (tensor->first_op != NO_INDEX) {
            block.first = tensor->first_op + 1;
            block.last = tensor->last_op + 1;
        }
        if (!add_block(planner, block, error))
            return false;
    }
    planner->tensors = planner->blocks.count;
    if (!planner->tensors)
        return error_set(error, "it has no activations");
    return MAX(planner->tensors, model->ops.count) <= PLAN_MAX_ROWS ||
           error_set(error, "it has more than %d layers or activations", PLAN_MAX_ROWS);
}

static bool add_scratch(struct planner *planner, const struct model *model, struct error *error)
{
    for (uint32_t i = 0; i < model->ops.count; i++) {
        const struct model_op *op = &model->ops.items[i];
        struct block block = {scratch_bound(model, op), 0, i + 1, i + 1,
                              (uint32_t)model->tensors.count + i};
        if (block.size < 0)
            return error_set(error,
                             "the scratch buffers of layer %u (%s) are not known, so a plan might "
                             "need more room than none",
                             (unsigned)i, model_text(model, op->name));
        if (!add_block(planner, block, error))
            return false;
    }
    return true;
}

bool arena_plan_make(struct arena_plan *plan, const struct model *model, struct error *error)
{
    *plan = (struct arena_plan){0};
    if (model->format != MODEL_TFLITE)
        return error_set(error, "it is not a model for TFLite Micro");
    if (model->npu)
        return error_set(error, "Vela has planned it, and the NPU's commands hold those addresses; "
                                "to make it smaller, compile it with 'vela --optimise Size'");
    struct planner planner = {0};
    bool done = add_tensors(&planner, model, error) && add_scratch(&planner, model, error);
    if (done && (!VEC_RESERVE(&planner.placed, planner.blocks.count) ||
                 !VEC_EXTEND(&plan->offsets, model->tensors.count)))
        done = error_no_memory(error);
    VEC_EACH (offset, &plan->offsets)
        *offset = PLAN_LEFT_TO_RUNTIME;
    done = done && search(&planner, plan, error);
    VEC_FREE(&planner.blocks);
    VEC_FREE(&planner.placed);
    return done;
}

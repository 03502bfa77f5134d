/* What follows from a graph: sizes, work, lifetimes and the peak. */
#include "base/crc32.h"
#include "model/live.h"
#include "model/macs.h"
#include "model/npu.h"
#include "model/pte_schema.h"

#define DIGITS "0123456789"

/* NumPy's names end in their width, but for bool. 0 for a type with no fixed size. */
static int64_t bits_of(const char *type)
{
    long bits = strcmp(type, "bool") == 0 ? 8 : strtol(type + strcspn(type, DIGITS), NULL, 10);
    return bits <= 128 ? bits : 0;
}

static void measure_tensor(struct model *model, struct model_tensor *tensor)
{
    tensor->producer = tensor->first_op = tensor->last_op = NO_INDEX;
    tensor->elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank && tensor->elements > 0; axis++) {
        int64_t size = tensor->shape[axis];
        if (size > MODEL_MAX_ELEMENTS / tensor->elements) {
            model_fail(model, "tensor %u has more than 2^36 elements; check its shape",
                       (unsigned)tensor->index);
            return;
        }
        tensor->elements = size < 0 ? MODEL_UNKNOWN : tensor->elements * size;
    }
    int64_t bits = bits_of(model_text(model, tensor->type));
    if (tensor->bytes <= 0 || tensor->bytes > MODEL_MAX_ELEMENTS)
        tensor->bytes =
            bits && tensor->elements >= 0 ? (tensor->elements * bits + 7) / 8 : MODEL_UNKNOWN;
    if (tensor->role == TENSOR_VARIABLE)
        model->variable_bytes += MAX(tensor->bytes, 0);
}

/* "aten::add.out" is of type "aten::add", and a delegate's call is of its backend's. */
static uint32_t type_in_pte(struct model *model, const struct model_op *op)
{
    const struct model_option *backend = model_option(model, op, PTE_BACKEND);
    const char *name = model_text(model, op->name);
    return backend && backend->text ? backend->text : model_intern(model, name, strcspn(name, "."));
}

/* "tvmgen_default_fused_nn_dense_add_1" is of type "nn_dense_add". */
static uint32_t type_of(struct model *model, const struct model_op *op)
{
    const char *fused = strstr(model_text(model, op->name), "fused_");
    if (model->format == MODEL_TFLITE || !fused)
        return op->name;
    const char *type = fused + strlen("fused_");
    const char *last = strrchr(type, '_');
    bool is_numbered = last && !last[1 + strspn(last + 1, DIGITS)];
    return model_intern(model, type, is_numbered ? (size_t)(last - type) : strlen(type));
}

static void place_op(struct model *model, uint32_t position)
{
    struct model_op *op = &model->ops.items[position];
    uint64_t place = map_pair(op->subgraph, op->index);
    if (position && place <= map_pair(op[-1].subgraph, op[-1].index))
        model_fail(model, "its operators are out of order at number %u", (unsigned)op->index);
    if (!map_put(&model->ops_by_place, model->format == MODEL_TVM_FUNCTIONS ? op->name : place,
                 position))
        model_fail(model, "out of memory");
    op->type = model->format == MODEL_EXECUTORCH ? type_in_pte(model, op) : type_of(model, op);
    op->is_view = strcmp(model_text(model, op->name), "__nop") == 0;
    if (!op->npu_stream && npu_runs(model_text(model, op->type)))
        npu_add_stream(model, position, NULL, 0);
    op->macs = count_macs(model, op);
    model->unknown_ops += op->macs < 0;
    model->known_macs += MAX(op->macs, 0);
}

/* `counted` marks the tensors that the model's total has already. */
static void weigh_op(struct model *model, struct model_op *op, bool *counted)
{
    for (uint32_t i = 0; i < op->inputs.count; i++) {
        const struct model_tensor *tensor = model_operand(model, op->inputs, i);
        if (!tensor || tensor->role != TENSOR_CONSTANT)
            continue;
        const char *type = model_text(model, tensor->type);
        bool is_index = (strcmp(type, "int32") == 0 || strcmp(type, "int64") == 0) &&
                        (op->macs == 0 || (i == 0 && op->macs > 0));
        int64_t parameters = is_index ? 0 : MAX(tensor->elements, 0);
        op->parameters += parameters;
        op->weight_bytes += MAX(tensor->bytes, 0);
        if (!counted[tensor->storage]) {
            model->parameters += parameters;
            model->weight_bytes += MAX(tensor->bytes, 0);
        }
        counted[tensor->storage] = true;
    }
}

static void keep_alive(struct model *model, const struct model_tensor *tensor, uint32_t op)
{
    if (!tensor || tensor->role != TENSOR_ACTIVATION)
        return;
    struct model_tensor *owner = &model->tensors.items[tensor->storage];
    owner->last_op = owner->first_op == NO_INDEX ? op : MAX(owner->last_op, op);
    owner->first_op = MIN(owner->first_op, op);
}

static void follow_op(struct model *model, uint32_t position)
{
    const struct model_op *op = &model->ops.items[position];
    const struct model_tensor *viewed = op->is_view ? model_operand(model, op->inputs, 0) : NULL;
    for (uint32_t i = 0; i < op->inputs.count && !op->is_view; i++) {
        uint32_t index = model->operands.items[op->inputs.first + i];
        struct model_tensor *input = index == NO_INDEX ? NULL : &model->tensors.items[index];
        keep_alive(model, input, position);
        if (input && input->producer == NO_INDEX) /* a view that no operator makes */
            input->producer = model->tensors.items[input->storage].producer;
    }
    for (uint32_t i = 0; i < op->outputs.count; i++) {
        uint32_t index = model->operands.items[op->outputs.first + i];
        if (index == NO_INDEX)
            continue;
        struct model_tensor *output = &model->tensors.items[index];
        if (viewed) {
            output->producer = viewed->producer;
            output->storage = viewed->storage;
        } else if (!op->is_view) {
            output->producer = position;
            keep_alive(model, output, position);
        }
    }
}

/* A subgraph's inputs are there before its first operator, and its outputs outlast its last. */
static void stretch_lifetimes(struct model *model)
{
    struct map ends = {0};
    for (uint32_t i = 0; i < model->ops.count; i++) {
        const struct model_op *op = &model->ops.items[i];
        uint64_t first = map_pair(op->subgraph, 0);
        if (!op->is_view && (!map_put(&ends, first, MIN(map_get(&ends, first), i)) ||
                             !map_put(&ends, map_pair(op->subgraph, 1), i)))
            model_fail(model, "out of memory");
    }
    VEC_EACH (tensor, &model->tensors) {
        uint32_t first = map_get(&ends, map_pair(tensor->subgraph, 0));
        uint32_t last = map_get(&ends, map_pair(tensor->subgraph, 1));
        if (tensor->is_input && first != NO_INDEX)
            keep_alive(model, tensor, first);
        if (tensor->is_output && last != NO_INDEX)
            keep_alive(model, tensor, last);
    }
    map_free(&ends);
}

static uint32_t fingerprint_functions(const struct model *model)
{
    uint32_t crc = 0;
    VEC_EACH (op, &model->ops) {
        const char *name = model_text(model, op->name);
        if (!op->is_view)
            crc = crc32_update(crc, name, strlen(name) + 1);
    }
    return crc ? crc : 1;
}

static void work_out(struct model *model, bool *counted)
{
    for (uint32_t i = 0; i < model->ops.count; i++) {
        place_op(model, i);
        weigh_op(model, &model->ops.items[i], counted);
    }
    VEC_EACH (op, &model->ops) {
        if (op->npu_stream) /* its constants are commands and compressed weights */
            model->parameters = op->parameters = MODEL_UNKNOWN;
    }
    for (uint32_t i = 0; i < model->ops.count; i++)
        follow_op(model, i);
    stretch_lifetimes(model);
    live_measure(model);
    if (model->format == MODEL_TVM_GRAPH)
        model->fingerprint = fingerprint_functions(model);
}

struct model *model_finish(struct model *model, struct error *error)
{
    if (!model) {
        error_no_memory(error);
        return NULL;
    }
    VEC_EACH (tensor, &model->tensors)
        measure_tensor(model, tensor);
    bool *counted = calloc(model->tensors.count + 1, sizeof *counted);
    if (!counted)
        model_fail(model, "out of memory");
    else if (!model->failed)
        work_out(model, counted);
    free(counted);
    if (!model->failed)
        return model;
    *error = model->failure;
    model_release(model);
    return NULL;
}

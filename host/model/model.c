#include "model/model.h"

#include <stdarg.h>
#include <stdio.h>

#include "model/npu.h"

struct model *model_new(enum model_format format)
{
    struct model *model = malloc(sizeof *model);
    if (model)
        *model = (struct model){.format = format, .peak_op = NO_INDEX, .holders = 1};
    return model;
}

struct model *model_hold(struct model *model)
{
    model->holders++;
    return model;
}

void model_release(struct model *model)
{
    if (!model || --model->holders)
        return;
    pool_free(&model->texts);
    VEC_FREE(&model->tensors);
    VEC_FREE(&model->ops);
    VEC_FREE(&model->operands);
    VEC_FREE(&model->options);
    VEC_FREE(&model->scales);
    npu_free(model->npu);
    map_free(&model->ops_by_place);
    model_release(model->next_method);
    free(model);
}

void model_make_likeness(struct model *model)
{
    model->is_likeness = true;
    npu_forget(model);
    VEC_EACH (op, &model->ops) {
        if (op->options.count &&
            model_option_subgraph(model, &model->options.items[op->options.first]) == NO_INDEX)
            op->options.count = 0;
    }
    VEC_EACH (tensor, &model->tensors) {
        tensor->scales.count = 0;
        tensor->scaled_dimension = 0;
    }
    if (model->next_method)
        model_make_likeness(model->next_method);
}

void model_fail(struct model *model, const char *format, ...)
{
    if (model->failed)
        return;
    model->failed = true;
    va_list values;
    va_start(values, format);
    vsnprintf(model->failure.message, sizeof model->failure.message, format, values);
    va_end(values);
}

uint32_t model_intern(struct model *model, const char *text, size_t size)
{
    size = size ? strnlen(text, MIN(size, MODEL_MAX_NAME)) : 0;
    uint32_t id = size ? pool_intern(&model->texts, text, size) : 0;
    if (id == NO_INDEX)
        model_fail(model, "out of memory");
    return id == NO_INDEX ? 0 : id;
}

uint32_t model_intern_string(struct model *model, const char *text)
{
    return model_intern(model, text, strlen(text));
}

static bool is_below(struct model *model, size_t count, int limit, const char *what)
{
    if (count >= (size_t)limit)
        model_fail(model, "it has more than %d %s; check the file, or split the model", limit,
                   what);
    return !model->failed;
}

static bool has_memory(struct model *model, bool reserved)
{
    if (!reserved)
        model_fail(model, "out of memory");
    return reserved;
}

#define HAS_ROOM(model, vec, limit, what)          \
    (is_below(model, (vec)->count, limit, what) && \
     has_memory(model, VEC_RESERVE(vec, (vec)->count + 1)))

static void extend(struct slice *slice, size_t position)
{
    if (!slice->count++)
        slice->first = (uint32_t)position;
}

void model_add_dimension(struct model *model, struct model_tensor *tensor, int64_t size)
{
    if (is_below(model, tensor->rank, MODEL_MAX_RANK, "dimensions in a tensor"))
        tensor->shape[tensor->rank++] = size < 0 || size > INT32_MAX ? -1 : (int32_t)size;
}

void model_add_scale(struct model *model, struct slice *scales, struct model_scale scale)
{
    if (!HAS_ROOM(model, &model->scales, MODEL_MAX_NUMBERS, "scales"))
        return;
    extend(scales, model->scales.count);
    model->scales.items[model->scales.count++] = scale;
}

void model_add_operand(struct model *model, struct slice *operands, uint32_t tensor)
{
    if (!HAS_ROOM(model, &model->operands, MODEL_MAX_NUMBERS, "operands"))
        return;
    extend(operands, model->operands.count);
    model->operands.items[model->operands.count++] = tensor;
}

void model_add_option(struct model *model, struct slice *options, struct model_option option)
{
    if (!HAS_ROOM(model, &model->options, MODEL_MAX_NUMBERS, "options"))
        return;
    extend(options, model->options.count);
    model->options.items[model->options.count++] = option;
}

void model_add_tensor(struct model *model, struct model_tensor tensor)
{
    if (!HAS_ROOM(model, &model->tensors, MODEL_MAX_ROWS, "tensors"))
        return;
    uint32_t own = (uint32_t)model->tensors.count++;
    tensor.storage = tensor.storage < own ? model->tensors.items[tensor.storage].storage : own;
    model->tensors.items[own] = tensor;
}

void model_add_op(struct model *model, struct model_op op)
{
    if (HAS_ROOM(model, &model->ops, MODEL_MAX_ROWS, "operators"))
        model->ops.items[model->ops.count++] = op;
}

const struct model_tensor *model_operand(const struct model *model, struct slice operands,
                                         uint32_t position)
{
    uint32_t tensor =
        position < operands.count ? model->operands.items[operands.first + position] : NO_INDEX;
    return tensor == NO_INDEX ? NULL : &model->tensors.items[tensor];
}

const struct model_option *model_option(const struct model *model, const struct model_op *op,
                                        const char *name)
{
    for (uint32_t i = 0; i < op->options.count; i++) {
        const struct model_option *option = &model->options.items[op->options.first + i];
        if (strcmp(model_text(model, option->name), name) == 0)
            return option;
    }
    return NULL;
}

const struct model_tensor *model_op_data(const struct model *model, const struct model_op *op)
{
    bool has_scratch = op->npu_stream && model->format == MODEL_TFLITE;
    for (uint32_t i = has_scratch ? NPU_OPERAND_DATA : 0; i < op->inputs.count; i++) {
        const struct model_tensor *tensor = model_operand(model, op->inputs, i);
        if (tensor && tensor->role != TENSOR_CONSTANT)
            return tensor;
    }
    return NULL;
}

void model_write_form(const struct model *model, const struct model_tensor *tensor, struct out *out)
{
    if (tensor)
        out_text(out, model_text(model, tensor->type));
    for (uint32_t axis = 0; tensor && axis < tensor->rank; axis++)
        out_printf(out, "%s%d", axis ? "x" : " ", (int)tensor->shape[axis]);
}

uint32_t model_option_subgraph(const struct model *model, const struct model_option *option)
{
    bool is_call = option->number >= 1 && option->number < MODEL_MAX_ROWS &&
                   strstr(model_text(model, option->name), "_subgraph_index");
    return is_call ? (uint32_t)option->number : NO_INDEX;
}

const struct model_op *model_find_op(const struct model *model, uint32_t subgraph, uint32_t index,
                                     const char *name)
{
    uint64_t place = model->format == MODEL_TVM_FUNCTIONS
                         ? pool_find(&model->texts, name, strlen(name))
                         : map_pair(subgraph, index);
    uint32_t op = map_get(&model->ops_by_place, place);
    return op == NO_INDEX ? NULL : &model->ops.items[op];
}

const char *model_role_name(enum tensor_role role)
{
    static const char *const names[] = {"activation", "constant", "variable"};
    return names[role];
}

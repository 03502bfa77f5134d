/* A MODEL event. Anemo's own have a member "anemo", and say what Zephelin's leave to be deduced. */
#include <stdio.h>

#include "model/kernels.h"
#include "model/npu_saved.h"
#include "model/readers.h"

struct tef_reader {
    struct model *model;
    struct map tensors_by_place;
};

static uint32_t read_index(const struct json_value *object, const char *key)
{
    return (uint32_t)json_integer(json_member(object, key), 0);
}

static void read_scales(struct model *model, struct model_tensor *tensor,
                        const struct json_value *quantization)
{
    const struct json_value *scales = json_member(quantization, "scales");
    const struct json_value *zeros = json_member(quantization, "zero_points");
    const struct json_value *zero = NULL;
    tensor->scaled_dimension = (int32_t)read_index(quantization, "quantized_dimension");
    JSON_EACH (scale, scales) {
        zero = json_next(zeros, zero);
        model_add_scale(model, &tensor->scales,
                        (struct model_scale){scale->number, json_integer(zero, 0)});
    }
}

/* With no stated role, a tensor is a constant until it proves to be an input or a result. */
static void read_tensor(struct tef_reader *reader, const struct json_value *object)
{
    struct model *model = reader->model;
    struct model_tensor tensor = {
        .name = read_member_text(model, object, "name"),
        .type = read_member_text(model, object, "dtype"),
        .subgraph = read_index(object, "subgraph_idx"),
        .index = read_index(object, "index"),
        .role = TENSOR_CONSTANT,
        .is_input = read_index(object, "is_input"),
        .is_output = read_index(object, "is_output"),
        .storage = (uint32_t)json_integer(json_member(object, "storage"), NO_INDEX),
        .is_planned = json_member(object, "offset") != NULL,
        .offset = read_index(object, "offset"),
        .bytes = json_integer(json_member(object, "size"), 0)};
    for (enum tensor_role role = 0; role <= TENSOR_VARIABLE; role++) {
        if (strcmp(json_text(json_member(object, "role")), model_role_name(role)) == 0)
            tensor.role = role;
    }
    read_shape(model, &tensor, json_member(object, "shape"));
    read_scales(model, &tensor, json_member(object, "quantization_parameters"));
    if (!map_put(&reader->tensors_by_place, map_pair(tensor.subgraph, tensor.index),
                 (uint32_t)model->tensors.count))
        model_fail(model, "out of memory");
    model_add_tensor(model, tensor);
}

static struct slice read_operands(struct tef_reader *reader, uint32_t subgraph,
                                  const struct json_value *list)
{
    struct slice operands = {0};
    JSON_EACH (index, list) {
        uint64_t place = map_pair(subgraph, (uint32_t)json_integer(index, -1));
        model_add_operand(reader->model, &operands, map_get(&reader->tensors_by_place, place));
    }
    return operands;
}

/* Zephelin's converter may drop the start of a TVM function's name, which says what it is. */
static uint32_t read_op_name(struct model *model, const struct json_value *object)
{
    const char *name = json_text(json_member(object, "op_name"));
    bool is_shortened = json_member(json_member(object, "parameters"), "flatten") &&
                        !strstr(name, "fused_") && strcmp(name, "__nop") != 0;
    char whole[MODEL_MAX_NAME + 1];
    snprintf(whole, sizeof whole, "%s%s", is_shortened ? "fused_" : "", name);
    return model_intern_string(model, whole);
}

static void read_op(struct tef_reader *reader, const struct json_value *object)
{
    struct model *model = reader->model;
    const struct json_value *parameters = json_member(object, "parameters");
    struct model_op op = {.name = read_op_name(model, object),
                          .subgraph = read_index(object, "subgraph_idx"),
                          .index = read_index(object, "index"),
                          .workspace = read_index(object, "workspace")};
    op.inputs = read_operands(reader, op.subgraph, json_member(object, "inputs"));
    op.outputs = read_operands(reader, op.subgraph, json_member(object, "outputs"));
    JSON_EACH (parameter, parameters) {
        uint32_t text =
            parameter->type == JSON_STRING ? model_intern_string(model, parameter->text) : 0;
        if (parameter->type <= JSON_STRING)
            model_add_option(model, &op.options,
                             (struct model_option){model_intern_string(model, parameter->key), text,
                                                   parameter->number});
    }
    read_tvm_layouts(model, &op, object);
    if (strstr(model_text(model, op.name), "fused_"))
        model->format = MODEL_TVM_GRAPH;
    model_add_op(model, op);
}

static void mark_ends(struct model *model, const struct json_value *list, bool are_inputs)
{
    struct map names = {0};
    JSON_EACH (end, list) {
        const char *key = json_member(end, "name_long") ? "name_long" : "name";
        if (!map_put(&names, read_member_text(model, end, key), 0))
            model_fail(model, "out of memory");
    }
    VEC_EACH (tensor, &model->tensors) {
        if (map_get(&names, tensor->name) == NO_INDEX)
            continue;
        tensor->role = TENSOR_ACTIVATION;
        *(are_inputs ? &tensor->is_input : &tensor->is_output) = true;
    }
    map_free(&names);
}

static void deduce_roles(struct model *model, const struct json_value *args)
{
    mark_ends(model, json_member(args, "inputs"), true);
    mark_ends(model, json_member(args, "outputs"), false);
    VEC_EACH (op, &model->ops) {
        for (uint32_t i = 0; i < op->outputs.count; i++) {
            uint32_t tensor = model->operands.items[op->outputs.first + i];
            if (tensor != NO_INDEX)
                model->tensors.items[tensor].role = TENSOR_ACTIVATION;
        }
    }
}

static void read_own_facts(struct model *model, const struct json_value *facts)
{
    const struct json_value *linked = json_member(facts, "linked");
    model->source = read_member_text(model, facts, "source");
    model->format = MIN(read_index(facts, "format"), MODEL_EXECUTORCH);
    model->method = read_member_text(model, facts, "method");
    model->build.library = MIN(read_index(facts, "kernels"), KERNELS_CMSIS_NN);
    model->build.simd = MIN(read_index(facts, "simd"), SIMD_HELIUM);
    JSON_EACH (function, linked)
        kernel_build_add(&model->build, json_text(function));
    model->is_likeness = read_index(facts, "is_likeness") == 1;
    model->fingerprint = read_index(facts, "fingerprint");
    model->workspace = read_index(facts, "workspace");
    npu_restore(model, facts);
    if (model->format == MODEL_TVM_FUNCTIONS)
        model->weight_bytes = read_index(facts, "weight_bytes");
}

struct model *read_tef_model(const struct json_value *args)
{
    struct tef_reader reader = {.model = model_new(MODEL_TFLITE)};
    if (!reader.model)
        return NULL;
    const struct json_value *tensors = json_member(args, "tensors");
    const struct json_value *ops = json_member(args, "ops");
    reader.model->source = model_intern_string(reader.model, "the MODEL event");
    JSON_EACH (tensor, tensors)
        read_tensor(&reader, tensor);
    JSON_EACH (op, ops)
        read_op(&reader, op);
    if (json_member(args, "anemo"))
        read_own_facts(reader.model, json_member(args, "anemo"));
    else if (!reader.model->failed)
        deduce_roles(reader.model, args);
    map_free(&reader.tensors_by_place);
    return reader.model;
}

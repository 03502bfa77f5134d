/* MODEL events as Zephelin's viewer reads them, and what else Anemo needs to read them back. */
#include "export/tef_writer.h"
#include "model/json_parts.h"
#include "model/kernels.h"
#include "model/npu_saved.h"

static void write_quantization(struct json *json, const struct model *model,
                               const struct model_tensor *tensor)
{
    struct slice scales = tensor->scales;
    struct model_scale whole = {0};
    if (scales.count == 1)
        whole = model->scales.items[scales.first];
    json_begin_array(json, "quantization");
    tef_real(json, NULL, whole.scale);
    json_int(json, NULL, whole.zero_point);
    json_end_array(json);
    json_begin_object(json, "quantization_parameters");
    model_write_scales(json, model, tensor);
    json_int(json, "quantized_dimension", tensor->scaled_dimension);
    json_end_object(json);
}

static void write_form(struct json *json, const struct model *model,
                       const struct model_tensor *tensor)
{
    json_string(json, "name", model_text(model, tensor->name));
    model_write_shape(json, tensor);
    json_string(json, "dtype", model_text(model, tensor->type));
    if (model->format == MODEL_TFLITE)
        write_quantization(json, model, tensor);
}

static void write_ends(struct json *json, const struct model *model, bool are_inputs)
{
    json_begin_array(json, are_inputs ? "inputs" : "outputs");
    VEC_EACH (tensor, &model->tensors) {
        if (tensor->subgraph || !(are_inputs ? tensor->is_input : tensor->is_output))
            continue;
        json_begin_object(json, NULL);
        write_form(json, model, tensor);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_tensor(struct json *json, const struct model *model,
                         const struct model_tensor *tensor)
{
    json_begin_object(json, NULL);
    write_form(json, model, tensor);
    json_uint(json, "index", tensor->index);
    if (model->format == MODEL_TFLITE)
        json_uint(json, "subgraph_idx", tensor->subgraph);
    if (tensor->bytes >= 0)
        json_int(json, "size", tensor->bytes);
    json_string(json, "role", model_role_name(tensor->role));
    json_bool(json, "is_input", tensor->is_input);
    json_bool(json, "is_output", tensor->is_output);
    json_uint(json, "storage", tensor->storage);
    if (tensor->is_planned)
        json_uint(json, "offset", tensor->offset);
    json_end_object(json);
}

static void write_operands(struct json *json, const char *key, const struct model *model,
                           struct slice operands)
{
    json_begin_array(json, key);
    for (uint32_t i = 0; i < operands.count; i++) {
        const struct model_tensor *tensor = model_operand(model, operands, i);
        json_int(json, NULL, tensor ? (int64_t)tensor->index : -1);
    }
    json_end_array(json);
}

static void write_op(struct json *json, const struct model *model, const struct model_op *op)
{
    json_begin_object(json, NULL);
    json_string(json, "op_name", model_text(model, op->name));
    json_uint(json, "index", op->index);
    json_uint(json, "subgraph_idx", op->subgraph);
    write_operands(json, "inputs", model, op->inputs);
    write_operands(json, "outputs", model, op->outputs);
    model_write_options(json, "parameters", model, op);
    if (op->workspace)
        json_int(json, "workspace", op->workspace);
    json_end_object(json);
}

static void write_build(struct json *json, const struct kernel_build *build)
{
    json_uint(json, "kernels", build->library);
    json_uint(json, "simd", build->simd);
    json_begin_array(json, "linked");
    for (enum kernel_id kernel = 0; kernel < KERNEL_COUNT; kernel++) {
        if (build->linked & kernel_bit(kernel))
            json_string(json, NULL, kernels[kernel].name);
    }
    json_end_array(json);
}

static void write_model(struct json *json, const struct model *model)
{
    write_ends(json, model, true);
    write_ends(json, model, false);
    json_begin_array(json, "tensors");
    VEC_EACH (tensor, &model->tensors)
        write_tensor(json, model, tensor);
    json_end_array(json);
    json_begin_array(json, "ops");
    VEC_EACH (op, &model->ops)
        write_op(json, model, op);
    json_end_array(json);
    json_begin_object(json, "anemo");
    json_string(json, "source", model_text(model, model->source));
    json_uint(json, "format", model->format);
    if (model->method)
        json_string(json, "method", model_text(model, model->method));
    write_build(json, &model->build);
    json_uint(json, "is_likeness", model->is_likeness);
    json_uint(json, "fingerprint", model->fingerprint);
    json_int(json, "workspace", model->workspace);
    json_int(json, "weight_bytes", model->weight_bytes);
    npu_save(json, model);
    json_end_object(json);
}

void tef_write_models(struct tef_writer *writer)
{
    VEC_EACH (model, &writer->trace->models) {
        if (!model->description)
            continue;
        tef_open(writer, "MODEL", 'M', NO_TRACK, 0);
        struct json args = tef_args(writer);
        json_uint(&args, "id", model->id);
        write_model(&args, model->description);
        out_text(writer->out, "}}");
    }
}

#include "model/json_parts.h"

void model_write_shape(struct json *json, const struct model_tensor *tensor)
{
    json_begin_array(json, "shape");
    for (uint32_t axis = 0; axis < tensor->rank; axis++)
        json_int(json, NULL, tensor->shape[axis]);
    json_end_array(json);
}

void model_write_scales(struct json *json, const struct model *model,
                        const struct model_tensor *tensor)
{
    json_begin_array(json, "scales");
    for (uint32_t i = 0; i < tensor->scales.count; i++)
        json_real(json, NULL, model->scales.items[tensor->scales.first + i].scale);
    json_end_array(json);
    json_begin_array(json, "zero_points");
    for (uint32_t i = 0; i < tensor->scales.count; i++)
        json_int(json, NULL, model->scales.items[tensor->scales.first + i].zero_point);
    json_end_array(json);
}

void model_write_options(struct json *json, const char *key, const struct model *model,
                         const struct model_op *op)
{
    json_begin_object(json, key);
    for (uint32_t i = 0; i < op->options.count; i++) {
        const struct model_option *option = &model->options.items[op->options.first + i];
        if (option->text)
            json_string(json, model_text(model, option->name), model_text(model, option->text));
        else
            json_real(json, model_text(model, option->name), option->number);
    }
    json_end_object(json);
}

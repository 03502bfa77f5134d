/* The members that a model has both in the report's JSON and in TEF. */
#ifndef MODEL_JSON_PARTS_H
#define MODEL_JSON_PARTS_H

#include "base/json.h"
#include "model/model.h"

void model_write_shape(struct json *json, const struct model_tensor *tensor);

/* "scales" and "zero_points". */
void model_write_scales(struct json *json, const struct model *model,
                        const struct model_tensor *tensor);

void model_write_options(struct json *json, const char *key, const struct model *model,
                         const struct model_op *op);

#endif

/* An NPU's part of a MODEL event. It holds the command streams themselves, so a later release
 * decodes what this one cannot. */
#ifndef MODEL_NPU_SAVED_H
#define MODEL_NPU_SAVED_H

#include "base/json.h"
#include "model/model.h"
#include "json/tree.h"

void npu_save(struct json *json, const struct model *model);

/* `facts` is the object that npu_save() added to. The operators must have been read. */
void npu_restore(struct model *model, const struct json_value *facts);

#endif

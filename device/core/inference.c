#include "recorder.h"

ANEMO_LOCAL __attribute__((noinline)) uint32_t key_of(struct anemo_name *name)
{
    if (!name->key)
        anemo_register(name);
    return name->key;
}

void anemo_inference_(uint32_t kind, struct anemo_model *model)
{
    if (!model->name.key)
        anemo_register(&model->name);
    anemo_emit_(kind, model->name.key, model->name.key);
}

void anemo_layer_begin_(struct anemo_model *model, uint32_t subgraph, uint32_t index,
                        struct anemo_name *op)
{
    uint32_t model_key = key_of(&model->name);
    uint32_t op_key = key_of(op);
    if ((model_key | subgraph | index | op_key) <= UINT8_MAX)
        ANEMO_EMIT_(layer_begin, model_key | subgraph << 8 | index << 16 | op_key << 24, 0);
    else
        ANEMO_EMIT_(layer_begin_wide, model_key | subgraph << 16, index | op_key << 16);
}

void anemo_layer_begin_named_(struct anemo_model *model, uint32_t subgraph, uint32_t index,
                              const char *op)
{
    const uint32_t fields[] = {index, key_of(&model->name) | subgraph << 16};
    ANEMO_EMIT_LONG(layer_begin_named, fields, op);
}

#include "calibrate.h"

void anemo_describe_model(struct anemo_name *model_name, unsigned parts)
{
    struct anemo_model *model = (struct anemo_model *)(void *)model_name;
    model->facts.key_ = model->arena.key_ = (uint16_t)model_name->key;
    if (parts & ANEMO_MODEL_FACTS)
        ANEMO_EMIT_LONG(model, &model->facts, NULL);
    if (parts & ANEMO_MODEL_ARENA && (model->arena.address || model->arena.status))
        ANEMO_EMIT_LONG(arena, &model->arena, NULL);
}

void anemo_inference_(uint32_t kind, struct anemo_model *model)
{
    if (!ANEMO_READ(model->name.key))
        anemo_register(&model->name);
    uint32_t fields = (kind & ~(uint32_t)UINT16_MAX) | model->name.key;
    anemo_emit_(kind & UINT16_MAX, fields, fields);
}

__attribute__((noinline)) void anemo_layer_begin_(struct anemo_model *model, uint32_t subgraph,
                                                  uint32_t index, struct anemo_name *op)
{
    uint32_t model_key = anemo_key_of(&model->name);
    uint32_t op_key = anemo_key_of(op);
    if ((model_key | subgraph | index | op_key) <= UINT8_MAX)
        ANEMO_EMIT_(layer_begin, model_key | subgraph << 8 | index << 16 | op_key << 24, 0);
    else
        ANEMO_EMIT_(layer_begin_wide, model_key | subgraph << 16, index | op_key << 16);
}

void anemo_layer_begin_named_(struct anemo_model *model, uint32_t subgraph, uint32_t index,
                              const char *op)
{
    const uint32_t fields[] = {index, anemo_key_of(&model->name) | subgraph << 16};
    ANEMO_EMIT_LONG(layer_begin_named, fields, op);
}

ANEMO_PROBE(begin, anemo_layer_begin((void *)anemo_sample(), 0, 0, anemo_sample()))
ANEMO_PROBE(end, anemo_layer_end())

/* Where one of these adapters is linked, layers cost what they do through it. */
#ifdef __ELF__
ANEMO_UNTRACED void anemo_calibrate_tflm(void) __attribute__((weak));
ANEMO_UNTRACED void anemo_calibrate_executorch(void) __attribute__((weak));
#endif

void anemo_calibrate_layers(const struct anemo_setup *setup)
{
    (void)setup;
    anemo_measure_cost(ANEMO_COST_LAYER_BEGIN, probe_begin);
    anemo_measure_cost(ANEMO_COST_LAYER_END, probe_end);
#ifdef __ELF__
    if (anemo_calibrate_tflm)
        anemo_calibrate_tflm();
    if (anemo_calibrate_executorch)
        anemo_calibrate_executorch();
#endif
}

/* The records that let a host read the others: settings, firmware, costs, names and models. */
#include "recorder.h"

#ifdef __ELF__
#pragma weak anemo_describe_model /* linked with the only code that registers a model */
#endif

enum {
    STEP_INFO,
    STEP_FIRMWARE,
    STEP_COSTS,
    STEP_NAMES = STEP_COSTS + ANEMO_COST_NONE
};

void anemo_describe(void)
{
    anemo_recorder.description_step = STEP_INFO;
}

void anemo_emit_info(void)
{
    const uint32_t fields[] = {anemo_classes_, (uint32_t)ANEMO_POLICY | (uint32_t)ANEMO_CPUS << 16 |
                                                   (uint32_t)anemo_recorder.status << 8};
    ANEMO_EMIT_LONG(info, fields, NULL);
}

ANEMO_LOCAL void emit_firmware(void)
{
    const struct {
        uint64_t code_anchor, data_anchor, image_start;
        uint32_t image_size, image_sum;
    } fields = {(uintptr_t)anemo_start, (uintptr_t)&anemo_recorder, (uintptr_t)ANEMO_IMAGE_START,
                (uint32_t)ANEMO_IMAGE_SIZE, anemo_recorder.image_sum};
    ANEMO_EMIT_LONG(firmware, &fields, NULL);
}

ANEMO_LOCAL void emit_cost(uint32_t kind)
{
    const struct anemo_costs *costs = &anemo_recorder.costs[kind];
    const uint32_t fields[] = {costs->before | (uint32_t)costs->after << 16, kind};
    if (fields[0])
        ANEMO_EMIT_LONG(cost, fields, NULL);
}

ANEMO_LOCAL void emit_name(struct anemo_name *name)
{
    ANEMO_EMIT_LONG(name, &name->key, name->text); /* `kind` follows it, as in the record */
    if (ANEMO_BUILT_(ANEMO_CLASS_INFERENCES | ANEMO_CLASS_LAYERS) && name->kind == ANEMO_NAME_MODEL)
        anemo_describe_model(name);
}

bool anemo_describe_next(void)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    uint32_t step = recorder->description_step;
    if (step < STEP_NAMES) {
        recorder->description_step++;
        recorder->undescribed = &recorder->names;
        if (step == STEP_INFO)
            anemo_emit_info();
        else if (step == STEP_FIRMWARE)
            emit_firmware();
        else
            emit_cost(step - STEP_COSTS);
        return true;
    }
    struct anemo_name *name = *recorder->undescribed;
    if (name) {
        recorder->undescribed = &name->next;
        emit_name(name);
        return true;
    }
#ifdef ANEMO_PORT_DESCRIBE
    recorder->description_step = STEP_NAMES + 1;
    return ANEMO_PORT_DESCRIBE(step == STEP_NAMES);
#else
    return false;
#endif
}

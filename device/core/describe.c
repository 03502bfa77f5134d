/* The records that let a host read the others: settings, firmware, costs, names and models. */
#include "kept.h"
#include "steps.h"

#ifdef __ELF__
#pragma weak anemo_describe_model /* linked with the only code that registers a model */
#endif

enum {
    STEP_INFO,
    STEP_FIRMWARE,
#ifdef ANEMO_PORT_CPU_HZ
    STEP_PROCESSOR,
#endif
#if ANEMO_KEEPS_RING
    STEP_RESET,
#endif
    STEP_COSTS,
    STEP_NAMES = STEP_COSTS + ANEMO_COST_NONE,
#ifdef ANEMO_PORT_DESCRIBE
    STEP_PORT,
    STEP_DONE,
#endif
    MEASURED_IN_A_STEP = 48
};

void anemo_describe(void)
{
    ANEMO_WRITE(anemo_recorder.description_step, STEP_INFO);
    if (!ANEMO_PORT_ABOVE_LOCK())
        anemo_lock_and_wake();
}

void anemo_emit_info(void)
{
    uint32_t status = ANEMO_READ(anemo_recorder.status);
    const uint32_t fields[] = {ANEMO_PEEK_(anemo_classes_),
                               (uint32_t)ANEMO_POLICY | status << 8 | (uint32_t)ANEMO_CPUS << 16};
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

ANEMO_INLINE_ bool is_model(const struct anemo_name *name)
{
    return ANEMO_BUILT_(ANEMO_CLASS_INFERENCES | ANEMO_CLASS_LAYERS) &&
           ANEMO_READ(name->kind) == ANEMO_NAME_MODEL;
}

#if ANEMO_STEPS
/* Opens a packet if so many bytes of records need one. Both together are too much for a step. */
ANEMO_LOCAL bool opens_packet(size_t size)
{
    static bool has_just_opened;
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    has_just_opened = !has_just_opened && !anemo_fits(ring, size + ANEMO_PREAMBLE) && ring->free &&
                      anemo_make_room(anemo_port_clock(), ring, size);
    anemo_port_unlock(key);
    return has_just_opened;
}

/* Returns whether it is done with the name. A long text is measured a part at a time, and a model's
 * facts take calls of their own. */
ANEMO_LOCAL bool describe_name(struct anemo_name *name)
{
    static const struct anemo_name *named_model;
    static const char *measured;
    static uint8_t length;
    static uint8_t next_part;
    if (is_model(name) && name == named_model) {
        anemo_describe_model(name, next_part);
        if (next_part++ == ANEMO_MODEL_ARENA)
            named_model = NULL;
        return !named_model;
    }
    const char *text = anemo_text_if(true, name->text);
    size_t known = measured == text ? length : 0;
    if (known < ANEMO_MAX_TEXT - 1 && text[known]) {
        size_t end = known + MEASURED_IN_A_STEP;
        while (known < end && text[known])
            known++;
        measured = text;
        length = (uint8_t)(known < ANEMO_MAX_TEXT ? known : ANEMO_MAX_TEXT - 1);
        return false;
    }
    if (known > MEASURED_IN_A_STEP &&
        opens_packet((ANEMO_KIND_(name) >> 8) + known + ANEMO_SHORT_RECORD))
        return false;
    anemo_emit_long(ANEMO_KIND_(name), &name->key, text, known);
    measured = NULL;
    named_model = is_model(name) ? name : NULL;
    next_part = ANEMO_MODEL_FACTS;
    return !named_model;
}
#else
ANEMO_INLINE_ bool describe_name(struct anemo_name *name)
{
    ANEMO_EMIT_LONG(name, &name->key, ANEMO_READ(name->text)); /* `kind` follows the key */
    if (is_model(name))
        anemo_describe_model(name, ANEMO_MODEL_WHOLE);
    return true;
}
#endif

#ifdef ANEMO_PORT_DESCRIBE
ANEMO_INLINE_ bool describe_port(uint32_t step)
{
    if (step == STEP_DONE)
        return false;
    ANEMO_WRITE(anemo_recorder.description_step, STEP_PORT);
    if (!ANEMO_PORT_DESCRIBE(step == STEP_NAMES) && anemo_recorder.description_step == STEP_PORT)
        ANEMO_WRITE(anemo_recorder.description_step, STEP_DONE);
    return true;
}
#else
#define describe_port(step) false
#define STEP_DONE STEP_NAMES
#endif

void anemo_put_off_description(void)
{
    static struct anemo_name *const no_name = NULL;
    anemo_lock_key key = anemo_port_lock();
    ANEMO_WRITE(anemo_recorder.description_step, STEP_DONE);
    ANEMO_WRITE(anemo_recorder.undescribed, &no_name);
    anemo_recorder.described_at = anemo_time_from_byte(1);
    anemo_port_unlock(key);
}

bool anemo_is_described(void)
{
    return anemo_recorder.description_step == STEP_DONE && !*anemo_recorder.undescribed;
}

bool anemo_describe_next(void)
{
    struct anemo_recorder *recorder = &anemo_recorder;
    uint32_t step = ANEMO_READ(recorder->description_step);
    if (step < STEP_NAMES) {
        ANEMO_WRITE(recorder->description_step, (uint8_t)(step + 1));
        ANEMO_WRITE(recorder->undescribed, &recorder->names);
    }
    struct anemo_name *name = ANEMO_READ(*recorder->undescribed);
    if (step == STEP_INFO) {
        anemo_emit_info();
    } else if (step == STEP_FIRMWARE) {
        emit_firmware();
#ifdef ANEMO_PORT_CPU_HZ
    } else if (step == STEP_PROCESSOR) {
        const uint32_t hz = ANEMO_PORT_CPU_HZ();
        if (hz)
            ANEMO_EMIT_LONG(processor, &hz, NULL);
#endif
#if ANEMO_KEEPS_RING
    } else if (step == STEP_RESET) {
        anemo_describe_reset();
#endif
    } else if (step < STEP_NAMES) {
        emit_cost(step - STEP_COSTS);
    } else if (!name) {
        return describe_port(step);
    } else if (describe_name(name)) {
        ANEMO_WRITE(recorder->undescribed, &name->next);
    }
    return true;
}

/* Zephelin's functions that emit an event, and its run-time flags. */
#include <zephyr/init.h>
#include <zephyr/sys/printk.h>
#include <zpl.h>
#include <zpl/configuration.h>
#include <zpl/cpu_load_event.h>
#include <zpl/die_temp_event.h>
#include <zpl/inference_event.h>
#include <zpl/memory_event.h>
#include <zpl/tflm_event.h>
#include <zpl/tvm_event.h>

#include "zephyr_port.h"

enum {
    MAX_MODELS = 4
};

static struct marked_model {
    struct anemo_model model;
    char name[sizeof "model_0x12345678"];
} models[MAX_MODELS];

static ANEMO_MODEL_DEFINE(unnumbered, "model");
static ANEMO_MODEL_DEFINE(others, "other models");
static struct anemo_model *running = &unnumbered;

ANEMO_LOCAL struct anemo_model *find_or_add_model(uint32_t id)
{
    ARRAY_FOR_EACH_PTR (models, marked) {
        struct anemo_model *model = &marked->model;
        if (!model->facts.address) {
            snprintk(marked->name, sizeof marked->name, "model_0x%x", id);
            model->name = (struct anemo_name)ANEMO_NAME_INIT_(marked->name, ANEMO_NAME_MODEL);
            model->facts.address = id;
        }
        if (model->facts.address == id)
            return model;
    }
    return &others;
}

void zpl_inference_(bool entering, uint32_t model_id)
{
    /* Zephelin 2025 needed these calls around Invoke(), which an adapter now records. */
    if (!model_id && (IS_ENABLED(CONFIG_ANEMO_TFLM) || IS_ENABLED(CONFIG_ANEMO_TVM)))
        return;
    anemo_lock_key key = anemo_port_lock();
    struct anemo_model *model = model_id ? find_or_add_model(model_id) : &unnumbered;
    running = entering ? model : &unnumbered;
    anemo_port_unlock(key);
    if (entering)
        anemo_inference_begin(model);
    else
        anemo_inference_end(model);
}

void zpl_emit_tflm_enter_event(uint64_t cycles, uint16_t subgraph_idx, uint16_t op_idx,
                               const char *tag, uint32_t arena_used_bytes,
                               uint32_t arena_tail_usage)
{
    anemo_layer_begin_named(running, subgraph_idx, op_idx, tag);
}

void zpl_emit_tflm_exit_event(uint64_t cycles, uint16_t subgraph_idx, uint16_t op_idx,
                              const char *tag, uint32_t arena_used_bytes, uint32_t arena_tail_usage)
{
    anemo_layer_end();
}

void zpl_emit_tvm_enter_event(uint64_t cycles, uint8_t op_idx, const char *tag)
{
    anemo_layer_begin_named(running, 0, op_idx, tag);
}

void zpl_emit_tvm_exit_event(uint64_t cycles, uint8_t op_idx, const char *tag)
{
    anemo_layer_end();
}

void zpl_emit_memory_for_thread_event(enum zpl_memory_region region, uintptr_t address,
                                      uint32_t used, uint32_t unused, uint32_t thread_id)
{
    /* The regions are numbered like enum anemo_memory_kind. */
    const uint32_t fields[] = {(uint32_t)address, used + unused, used, used, thread_id, region};
    if (anemo_recording(ANEMO_CLASS_MEMORY))
        ANEMO_EMIT_LONG(memory, fields, NULL);
}

void zpl_emit_memory_event(enum zpl_memory_region region, uintptr_t address, uint32_t used,
                           uint32_t unused)
{
    zpl_emit_memory_for_thread_event(region, address, used, unused, 0);
}

const char *zpl_memory_region_enum_to_string(enum zpl_memory_region region)
{
    static const char *const names[] = {"stack", "heap", "k_heap", "mem_slab"};
    return (size_t)region < ARRAY_SIZE(names) ? names[region] : "unknown";
}

void zpl_emit_cpu_load_event(void)
{
    for (size_t cpu = 0; anemo_recording(ANEMO_CLASS_CPU_LOAD) && anemo_sample_load(cpu);)
        cpu++;
}

void zpl_emit_die_temp_event(void)
{
    for (size_t item = 0; anemo_recording(ANEMO_CLASS_SENSORS) && anemo_sample_sensors(item);)
        item++;
}

void zpl_wait_for_(uint32_t classes)
{
    while (!anemo_recording(classes))
        k_msleep(CONFIG_ANEMO_THREAD_PERIOD_MS);
}

#ifndef CONFIG_ZPL_MEMORY_USAGE_TRACE
ANEMO_LOCAL int start_without_memory(void)
{
    anemo_enable(ANEMO_CLASS_MEMORY, false);
    return 0;
}

SYS_INIT(start_without_memory, PRE_KERNEL_2, 0);
#endif

/* Memory samples that the application takes itself. */
#ifndef ANEMO_ZPL_MEMORY_EVENT_H
#define ANEMO_ZPL_MEMORY_EVENT_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum zpl_memory_region {
    ZPL_STACK,
    ZPL_HEAP,
    ZPL_K_HEAP,
    ZPL_MEM_SLAB
};

void zpl_emit_memory_event(enum zpl_memory_region region, uintptr_t address, uint32_t used,
                           uint32_t unused);
void zpl_emit_memory_for_thread_event(enum zpl_memory_region region, uintptr_t address,
                                      uint32_t used, uint32_t unused, uint32_t thread_id);
const char *zpl_memory_region_enum_to_string(enum zpl_memory_region region);

#ifdef __cplusplus
}
#endif

#endif

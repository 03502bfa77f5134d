/* Allocations and frees. Each record carries the count of all frees, recorded or not, so that the
 * host knows how many it has missed and takes none of those blocks for a leak. */
#include <anemo/memory.h>

#include "calibrate.h"

static uint32_t frees;

/* Takes from a library the code that measures what these records cost. */
static anemo_calibration *const calibration __attribute__((used)) = anemo_calibrate_values;

ANEMO_LOCAL bool has_room(void)
{
    if (!anemo_gives_way(ANEMO_RANK_KERNEL_CALLS))
        return true;
    anemo_shed(ANEMO_RANK_KERNEL_CALLS);
    return false;
}

void anemo_allocated_(uintptr_t block, const struct anemo_allocation *allocation)
{
    if (!has_room())
        return;
    uint32_t fields[] = {0,
                         (uint32_t)block,
                         (uint32_t)(uintptr_t)allocation->caller,
                         (uint32_t)(uintptr_t)allocation->pool,
                         allocation->size < UINT32_MAX ? (uint32_t)allocation->size : UINT32_MAX,
                         allocation->kind};
    ANEMO_WITH_LOCK_IF_IT_NESTS(fields[0] = (ANEMO_PAYLOAD_allocation - 1) | ANEMO_PEEK_(frees)
                                                                                 << 8;
                                ANEMO_EMIT_LONG(allocation, fields, NULL));
}

void anemo_freed_(uintptr_t block, enum anemo_memory_kind kind)
{
    bool is_wanted = anemo_recording(ANEMO_CLASS_HEAPS) && !anemo_refuses_event() && has_room();
    anemo_lock_key key = anemo_port_lock();
    uint32_t count = frees + 1;
    __atomic_store_n(&frees, count, __ATOMIC_RELAXED);
    if (is_wanted)
        anemo_emit_locked(ANEMO_KIND_(release), (uint32_t)block, kind | count << 8);
    anemo_port_unlock(key);
}

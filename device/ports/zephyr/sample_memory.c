/* Samples of every stack, heap and slab. */
#include <zephyr/sys/sys_heap.h>

#include "zephyr_port.h"

ANEMO_LOCAL void record(enum anemo_memory_kind kind, const void *region, size_t size, size_t used,
                        size_t peak, const void *thread)
{
    const uint32_t fields[] = {ANEMO_ID_OF(region), (uint32_t)size,      (uint32_t)used,
                               (uint32_t)peak,      ANEMO_ID_OF(thread), kind};
    ANEMO_EMIT_LONG(memory, fields, NULL);
}

/* A simulated thread runs on its host's stack, not on this one. */
void anemo_sample_stack(const struct k_thread *thread)
{
    size_t size = thread->stack_info.size;
    size_t unused;
    if (!IS_ENABLED(CONFIG_ARCH_POSIX) && anemo_recording(ANEMO_CLASS_MEMORY) &&
        k_thread_stack_space_get(thread, &unused) == 0)
        record(ANEMO_MEMORY_STACK, (void *)thread->stack_info.start, size, size - unused,
               size - unused, thread);
}

ANEMO_LOCAL void record_stats(enum anemo_memory_kind kind, const void *region,
                              const struct sys_memory_stats *stats)
{
    record(kind, region, stats->allocated_bytes + stats->free_bytes, stats->allocated_bytes,
           stats->max_allocated_bytes, NULL);
}

/* Under the lock, so that no allocation changes the figures between two of their parts. */
ANEMO_LOCAL void sample_heap(enum anemo_memory_kind kind, struct sys_heap *heap)
{
    struct sys_memory_stats stats;
    anemo_lock_key key = anemo_port_lock();
    bool known = heap->heap && sys_heap_runtime_stats_get(heap, &stats) == 0;
    anemo_port_unlock(key);
    if (known)
        record_stats(kind, heap->init_mem ? heap->init_mem : heap->heap, &stats);
}

/* Heaps that are no static k_heap, such as the C library's, are noted as they are made. */
static struct sys_heap *made_heaps[8];

void __real_sys_heap_init(struct sys_heap *heap, void *memory, size_t size);

ANEMO_UNTRACED void __wrap_sys_heap_init(struct sys_heap *heap, void *memory, size_t size)
{
    __real_sys_heap_init(heap, memory, size);
    STRUCT_SECTION_FOREACH (k_heap, listed) {
        if (heap == &listed->heap)
            return;
    }
#ifndef CONFIG_ARCH_POSIX
    /* One on a stack or inside another heap may be gone by the next sample. */
    if ((char *)heap < _image_ram_start || (char *)heap >= __bss_end)
        return;
#endif
    ARRAY_FOR_EACH (made_heaps, index) {
        if (!made_heaps[index] || made_heaps[index] == heap) {
            made_heaps[index] = heap;
            return;
        }
    }
}

bool anemo_sample_memory(size_t item)
{
    STRUCT_SECTION_FOREACH (k_heap, heap) {
        if (item-- == 0) {
            sample_heap(ANEMO_MEMORY_K_HEAP, &heap->heap);
            return true;
        }
    }
    ARRAY_FOR_EACH (made_heaps, index) {
        if (made_heaps[index] && item-- == 0) {
            sample_heap(ANEMO_MEMORY_HEAP, made_heaps[index]);
            return true;
        }
    }
    STRUCT_SECTION_FOREACH (k_mem_slab, slab) {
        struct sys_memory_stats stats;
        if (item-- == 0) {
            if (k_mem_slab_runtime_stats_get(slab, &stats) == 0)
                record_stats(ANEMO_MEMORY_SLAB, slab->buffer, &stats);
            return true;
        }
    }
    const struct k_thread *thread = anemo_thread_at(item);
    if (thread)
        anemo_sample_stack(thread);
    return thread != NULL;
}

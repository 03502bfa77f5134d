/* Samples of every stack, heap and slab. */
#include <zephyr/sys/sys_heap.h>

#include "extent.h"
#include "zephyr_port.h"

/* A stack's start may later move down over its guard, as when its thread enters user mode. */
#define GUARD_BYTES (K_THREAD_STACK_RESERVED + 256)

static struct extent stacks = {.lowest = UINTPTR_MAX};

ANEMO_LOCAL void record(enum anemo_memory_kind kind, const void *region, size_t size, size_t used,
                        size_t peak)
{
    const uint32_t fields[] = {
        ANEMO_ID_OF(region), (uint32_t)size, (uint32_t)used, (uint32_t)peak, 0, kind};
    ANEMO_EMIT_LONG(memory, fields, NULL);
}

ANEMO_LOCAL struct anemo_stack stack_of(const struct k_thread *thread)
{
    return (struct anemo_stack){.thread = ANEMO_ID_OF(thread),
                                .base = thread->stack_info.start,
                                .size = (uint32_t)thread->stack_info.size,
                                .unread = IS_ENABLED(CONFIG_STACK_SENTINEL) * sizeof(uint32_t)};
}

ANEMO_LOCAL void forget_stack_of(const struct k_thread *thread)
{
    struct anemo_stack stack = stack_of(thread);
    anemo_forget_stack(&stack);
}

void anemo_stack_begins(const struct k_thread *thread)
{
    uintptr_t start = thread->stack_info.start;
    extent_widen(&stacks, start - MIN(start, GUARD_BYTES), start + thread->stack_info.size);
    forget_stack_of(thread);
}

/* A simulated thread runs on its host's stack, and on some parts the unused end cannot be read. */
ANEMO_LOCAL void queue_stack(const struct anemo_stack *stack)
{
    if (!IS_ENABLED(CONFIG_ARCH_POSIX) && !IS_ENABLED(CONFIG_NO_UNUSED_STACK_INSPECTION) &&
        anemo_recording(ANEMO_CLASS_MEMORY))
        anemo_queue_stack(stack);
}

ANEMO_LOCAL void sample_stack(const struct k_thread *thread)
{
    struct anemo_stack stack = stack_of(thread);
    if (extent_holds(&stacks, stack.base) && extent_holds(&stacks, stack.base + stack.size))
        queue_stack(&stack);
}

K_KERNEL_STACK_ARRAY_DECLARE(z_interrupt_stacks, CONFIG_MP_MAX_NUM_CPUS, CONFIG_ISR_STACK_SIZE);

ANEMO_LOCAL void sample_interrupt_stack(size_t cpu)
{
    queue_stack(
        &(struct anemo_stack){.thread = ANEMO_INTERRUPTS_OF(cpu),
                              .base = (uintptr_t)K_KERNEL_STACK_BUFFER(z_interrupt_stacks[cpu]),
                              .size = K_KERNEL_STACK_SIZEOF(z_interrupt_stacks[cpu])});
}

/* A thread may come and go between two rounds, as main() often does. Its stack is read after its
 * end, unless that may by then be freed or unmapped. */
void anemo_stack_ends(const struct k_thread *thread)
{
    if (IS_ENABLED(CONFIG_DYNAMIC_THREAD_ALLOC) || IS_ENABLED(CONFIG_THREAD_STACK_MEM_MAPPED))
        forget_stack_of(thread);
    else
        sample_stack(thread);
}

ANEMO_LOCAL void record_stats(enum anemo_memory_kind kind, const void *region,
                              const struct sys_memory_stats *stats)
{
    record(kind, region, stats->allocated_bytes + stats->free_bytes, stats->allocated_bytes,
           stats->max_allocated_bytes);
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
static uint8_t made_count;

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
        if (made_heaps[index] == heap)
            return;
    }
    if (made_count < ARRAY_SIZE(made_heaps)) {
        made_heaps[made_count] = heap;
        made_count++;
    }
}

bool anemo_sample_memory(size_t piece)
{
    size_t count;
    STRUCT_SECTION_COUNT(k_heap, &count);
    if (piece < count) {
        struct k_heap *heap;
        STRUCT_SECTION_GET(k_heap, piece, &heap);
        sample_heap(ANEMO_MEMORY_K_HEAP, &heap->heap);
        return true;
    }
    piece -= count;
    if (piece < made_count) {
        sample_heap(ANEMO_MEMORY_HEAP, made_heaps[piece]);
        return true;
    }
    piece -= made_count;
    STRUCT_SECTION_COUNT(k_mem_slab, &count);
    if (piece < count) {
        struct k_mem_slab *slab;
        struct sys_memory_stats stats;
        STRUCT_SECTION_GET(k_mem_slab, piece, &slab);
        if (k_mem_slab_runtime_stats_get(slab, &stats) == 0)
            record_stats(ANEMO_MEMORY_SLAB, slab->buffer, &stats);
        return true;
    }
    piece -= count;
    if (piece < ANEMO_CPUS) {
        sample_interrupt_stack(piece);
        return true;
    }
    const struct k_thread *thread = anemo_next_thread(ANEMO_WALK_STACKS, piece == ANEMO_CPUS);
    if (thread)
        sample_stack(thread);
    return thread != NULL;
}

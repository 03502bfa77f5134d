/* The callers of the kernel's allocators. The kernel's hooks know neither the caller nor the block
 * that is freed, so the linker puts these in between. */
#include <anemo/memory.h>

#include "zephyr_port.h"

#define ASKED(kind, pool, bytes) \
    (&(struct anemo_allocation){ANEMO_CALLER(), pool, bytes, ANEMO_MEMORY_##kind})

#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    ANEMO_UNTRACED type __wrap_##name parameters

ANEMO_INLINE_ size_t product(size_t count, size_t size)
{
    return __builtin_mul_overflow(count, size, &size) ? SIZE_MAX : size;
}

/* Every way to free a heap's block ends here, in every version of Zephyr. */
WRAP(void, sys_heap_free, (struct sys_heap * heap, void *block))
{
    anemo_freed(block, ANEMO_MEMORY_HEAP);
    __real_sys_heap_free(heap, block);
}

WRAP(void *, k_heap_alloc, (struct k_heap * heap, size_t size, k_timeout_t timeout))
{
    void *block = __real_k_heap_alloc(heap, size, timeout);
    anemo_allocated(block, ASKED(K_HEAP, heap, size));
    return block;
}

WRAP(void *, k_heap_aligned_alloc,
     (struct k_heap * heap, size_t alignment, size_t size, k_timeout_t timeout))
{
    void *block = __real_k_heap_aligned_alloc(heap, alignment, size, timeout);
    anemo_allocated(block, ASKED(K_HEAP, heap, size));
    return block;
}

WRAP(void *, k_heap_calloc, (struct k_heap * heap, size_t count, size_t size, k_timeout_t timeout))
{
    void *block = __real_k_heap_calloc(heap, count, size, timeout);
    anemo_allocated(block, ASKED(K_HEAP, heap, product(count, size)));
    return block;
}

WRAP(void *, k_heap_realloc, (struct k_heap * heap, void *old, size_t size, k_timeout_t timeout))
{
    void *block = __real_k_heap_realloc(heap, old, size, timeout);
    anemo_reallocated(old, block, ASKED(K_HEAP, heap, size));
    return block;
}

/* A block of k_malloc() and its kin begins with its heap's address, just before what they give. */
ANEMO_INLINE_ struct k_heap **block_of(void *memory)
{
    return memory ? (struct k_heap **)memory - 1 : NULL;
}

extern struct k_heap _system_heap __weak;

ANEMO_LOCAL void *note_taken(void *memory, size_t size, const void *caller)
{
    struct k_heap **block = block_of(memory);
    anemo_allocated(block, &(struct anemo_allocation){caller, block ? *block : &_system_heap, size,
                                                      ANEMO_MEMORY_K_HEAP});
    return memory;
}

WRAP(void *, k_malloc, (size_t size))
{
    return note_taken(__real_k_malloc(size), size, ANEMO_CALLER());
}

WRAP(void *, k_aligned_alloc, (size_t alignment, size_t size))
{
    return note_taken(__real_k_aligned_alloc(alignment, size), size, ANEMO_CALLER());
}

WRAP(void *, k_calloc, (size_t count, size_t size))
{
    return note_taken(__real_k_calloc(count, size), product(count, size), ANEMO_CALLER());
}

/* With a size of 0 it calls sys_heap_free(). */
WRAP(void *, k_realloc, (void *old, size_t size))
{
    void *memory = __real_k_realloc(old, size);
    if (memory)
        anemo_freed(block_of(old), ANEMO_MEMORY_HEAP);
    return note_taken(memory, size, ANEMO_CALLER());
}

WRAP(int, k_mem_slab_alloc, (struct k_mem_slab * slab, void **block, k_timeout_t timeout))
{
    int result = __real_k_mem_slab_alloc(slab, block, timeout);
    anemo_allocated(result ? NULL : *block, ASKED(SLAB, slab, slab->info.block_size));
    return result;
}

WRAP(void, k_mem_slab_free, (struct k_mem_slab * slab, void *block))
{
    anemo_freed(block, ANEMO_MEMORY_SLAB);
    __real_k_mem_slab_free(slab, block);
}

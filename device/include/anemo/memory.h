/* For allocators: who took each block of memory, and whether it came back. docs/memory.md is the
 * guide. These record while ANEMO_CLASS_HEAPS is on, and do nothing in user mode. */
#ifndef ANEMO_MEMORY_H
#define ANEMO_MEMORY_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Where the running function will return to. That function must not be inlined. */
#define ANEMO_CALLER() __builtin_return_address(0)

/* One call of an allocator. */
struct anemo_allocation {
    const void *caller; /* from ANEMO_CALLER() */
    const void *pool;   /* the heap or slab, which the ELF may name; NULL for malloc()'s */
    size_t size;        /* the bytes that were asked for */
    enum anemo_memory_kind kind;
};

ANEMO_UNTRACED void anemo_allocated_(uintptr_t block, const struct anemo_allocation *allocation);
ANEMO_UNTRACED void anemo_freed_(uintptr_t block, enum anemo_memory_kind kind);

/* Call it once the allocator has given `block`, or NULL if it failed. An allocator that is built on
 * another may report the same block again, and so makes it its own caller's. */
ANEMO_INLINE_ void anemo_allocated(const void *block, const struct anemo_allocation *allocation)
{
    if (anemo_recording(ANEMO_CLASS_HEAPS) && !ANEMO_IN_USER_MODE_ && (block || allocation->size))
        anemo_allocated_((uintptr_t)block, allocation);
}

/* Call it before anyone else can be given `block`, which may be NULL. A slab's block must be freed
 * as ANEMO_MEMORY_SLAB, and for any other ANEMO_MEMORY_HEAP will do. */
ANEMO_INLINE_ void anemo_freed(const void *block, enum anemo_memory_kind kind)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_HEAPS) && !ANEMO_IN_USER_MODE_ && block)
        anemo_freed_((uintptr_t)block, kind);
}

/* Call it once the allocator has given `block` for `old`, as realloc() does: a size of 0 frees
 * `old`, and a failure leaves it. */
ANEMO_INLINE_ void anemo_reallocated(const void *old, const void *block,
                                     const struct anemo_allocation *allocation)
{
    if (block || !allocation->size)
        anemo_freed(old, allocation->kind);
    anemo_allocated(block, allocation);
}

#ifdef __cplusplus
}
#endif

#endif

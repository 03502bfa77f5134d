/* Records the C library's allocations by their callers, with no change to either. Link with
 * -Wl,--gc-sections,--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=aligned_alloc,--wrap=free. */
#include <anemo/memory.h>

#define ASKED(bytes) (&(struct anemo_allocation){ANEMO_CALLER(), NULL, bytes, ANEMO_MEMORY_HEAP})

#define WRAP(type, name, parameters) \
    type __real_##name parameters;   \
    ANEMO_UNTRACED type __wrap_##name parameters

WRAP(void *, malloc, (size_t size))
{
    void *block = __real_malloc(size);
    anemo_allocated(block, ASKED(size));
    return block;
}

WRAP(void *, calloc, (size_t count, size_t size))
{
    void *block = __real_calloc(count, size);
    size_t bytes;
    anemo_allocated(block, ASKED(__builtin_mul_overflow(count, size, &bytes) ? SIZE_MAX : bytes));
    return block;
}

WRAP(void *, aligned_alloc, (size_t alignment, size_t size))
{
    void *block = __real_aligned_alloc(alignment, size);
    anemo_allocated(block, ASKED(size));
    return block;
}

WRAP(void *, realloc, (void *old, size_t size))
{
    void *block = __real_realloc(old, size);
    anemo_reallocated(old, block, ASKED(size));
    return block;
}

WRAP(void, free, (void *block))
{
    anemo_freed(block, ANEMO_MEMORY_HEAP);
    __real_free(block);
}

/* C++'s `new` and `new[]` where a size_t is an unsigned int. They call malloc(), so without these
 * they would be the only caller. */
WRAP(void *, _Znwj, (size_t size))
{
    void *block = __real__Znwj(size);
    anemo_allocated(block, ASKED(size));
    return block;
}

WRAP(void *, _Znaj, (size_t size))
{
    void *block = __real__Znaj(size);
    anemo_allocated(block, ASKED(size));
    return block;
}

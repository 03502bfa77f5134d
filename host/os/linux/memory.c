/* Huge pages for large arrays. A trace's tables are written once from end to end, and faulting them
 * in page by page is a fifth of the time to read it. The linker sends our realloc() calls here. */
#include <malloc.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/vec.h"

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25 /* Linux 6.1; earlier ones refuse it, which does no harm */
#endif

enum {
    HUGE_PAGE_BYTES = 2 << 20,
    HEADER_BYTES = 64,                        /* at most, that malloc() adds */
    LEAST_LARGE_BYTES = 16 * HUGE_PAGE_BYTES, /* untouched pages cost nothing */
    HEAP_BYTES = 16 * HUGE_PAGE_BYTES,
};

/* Libraries allocate too, as libelf does for the sections that it inflates. So the heap takes
 * middling blocks, and has huge pages past a start that is all that a small job needs. */
__attribute__((constructor)) static void prepare_heap(void)
{
    mallopt(M_MMAP_THRESHOLD, HEAP_BYTES / 2);
    mallopt(M_TOP_PAD, HEAP_BYTES);
    char *start = sbrk(0);
    void *volatile grower = malloc(HUGE_PAGE_BYTES);
    free(grower);
    char *end = sbrk(0);
    start += (size_t)2 * HUGE_PAGE_BYTES - (uintptr_t)start % HUGE_PAGE_BYTES;
    if (start < end)
        madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

void *__real_realloc(void *block, size_t bytes);

/* The kernel aligns a mapping of whole huge pages. Moving any other would break them up. */
static size_t in_whole_pages(size_t bytes)
{
    if (bytes > SIZE_MAX / 2)
        return bytes;
    size_t pages = (bytes + HEADER_BYTES + HUGE_PAGE_BYTES - 1) / HUGE_PAGE_BYTES;
    return MAX(pages * HUGE_PAGE_BYTES, LEAST_LARGE_BYTES) - HEADER_BYTES;
}

/* All of its mapping: advice on a part would split it, and realloc() would then copy. */
static void advise_huge_pages(char *block)
{
    size_t lead = (uintptr_t)block % (size_t)sysconf(_SC_PAGESIZE);
    madvise(block - lead, lead + malloc_usable_size(block), MADV_HUGEPAGE);
    /* malloc() has written its header, so the start has small pages already. */
    madvise(block - lead, HUGE_PAGE_BYTES, MADV_COLLAPSE);
}

void *__wrap_realloc(void *block, size_t bytes)
{
    if (bytes < HUGE_PAGE_BYTES)
        return __real_realloc(block, bytes);
    size_t had = malloc_usable_size(block);
    /* A small block is copied only after the advice. A large one is remapped. */
    bool is_small = had < HUGE_PAGE_BYTES;
    char *large = __real_realloc(is_small ? NULL : block, in_whole_pages(bytes));
    if (!large)
        return NULL;
    advise_huge_pages(large);
    if (is_small && block) {
        memcpy(large, block, had);
        free(block);
    }
    return large;
}

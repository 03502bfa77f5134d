/* Interned byte strings: equal contents get equal ids, counted from 1. Id 0 is the empty string.
 * Contents never move, end in a NUL and have no alignment. A zeroed pool is empty. */
#ifndef BASE_POOL_H
#define BASE_POOL_H

#include "base/map.h"
#include "base/vec.h"

struct pool_entry {
    const char *bytes;
    uint32_t size, hash;
};

struct pool {
    VEC(struct pool_entry) entries;
    VEC(char *) blocks;
    char *spare;
    size_t spare_size;
    uint32_t *slots;
    size_t slot_count;
};

uint32_t pool_intern(struct pool *pool, const void *bytes, size_t size); /* NO_INDEX: no memory */
uint32_t pool_find(const struct pool *pool, const void *bytes, size_t size); /* NO_INDEX: absent */
void pool_free(struct pool *pool);

static inline const char *pool_bytes(const struct pool *pool, uint32_t id)
{
    return id ? pool->entries.items[id - 1].bytes : "";
}

static inline size_t pool_size(const struct pool *pool, uint32_t id)
{
    return id ? pool->entries.items[id - 1].size : 0;
}

#endif

#include "base/pool.h"

#include "base/bytes.h"

enum {
    BLOCK_BYTES = 64 * 1024
};

static uint32_t hash_bytes(const unsigned char *bytes, size_t size)
{
    uint64_t hash = size;
    for (; size >= 8; size -= 8, bytes += 8)
        hash = hash_mix(hash ^ load_u64(bytes));
    uint64_t tail = 0;
    while (size)
        tail = tail << 8 | bytes[--size];
    return (uint32_t)(hash_mix(hash ^ tail) >> 16);
}

static uint32_t *find_slot(const struct pool *pool, const void *bytes, size_t size, uint32_t hash)
{
    size_t mask = pool->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        if (!pool->slots[at])
            return &pool->slots[at];
        const struct pool_entry *entry = &pool->entries.items[pool->slots[at] - 1];
        if (entry->hash == hash && entry->size == size && same_bytes(entry->bytes, bytes, size))
            return &pool->slots[at];
    }
}

static bool grow_slots(struct pool *pool)
{
    size_t count = pool->slot_count ? pool->slot_count * 2 : 64;
    uint32_t *slots = calloc(count, sizeof *slots);
    if (!slots)
        return false;
    free(pool->slots);
    pool->slots = slots;
    pool->slot_count = count;
    for (uint32_t i = 0; i < pool->entries.count; i++) {
        const struct pool_entry *entry = &pool->entries.items[i];
        *find_slot(pool, entry->bytes, entry->size, entry->hash) = i + 1;
    }
    return true;
}

static const char *keep_copy(struct pool *pool, const void *bytes, size_t size)
{
    if (size >= pool->spare_size) {
        size_t block_size = MAX(size + 1, BLOCK_BYTES);
        char *block =
            VEC_RESERVE(&pool->blocks, pool->blocks.count + 1) ? malloc(block_size) : NULL;
        if (!block)
            return NULL;
        pool->blocks.items[pool->blocks.count++] = pool->spare = block;
        pool->spare_size = block_size;
    }
    char *copy = memcpy(pool->spare, bytes, size);
    copy[size] = '\0';
    pool->spare += size + 1;
    pool->spare_size -= size + 1;
    return copy;
}

uint32_t pool_find(const struct pool *pool, const void *bytes, size_t size)
{
    if (!size)
        return 0;
    uint32_t id = pool->slot_count ? *find_slot(pool, bytes, size, hash_bytes(bytes, size)) : 0;
    return id ? id : NO_INDEX;
}

uint32_t pool_intern(struct pool *pool, const void *bytes, size_t size)
{
    if (!size)
        return 0;
    if (size >= UINT32_MAX || (pool->entries.count * 2 >= pool->slot_count && !grow_slots(pool)))
        return NO_INDEX;
    uint32_t hash = hash_bytes(bytes, size);
    uint32_t *slot = find_slot(pool, bytes, size, hash);
    if (!*slot) {
        const char *copy = keep_copy(pool, bytes, size);
        struct pool_entry *entry = copy ? VEC_PUSH(&pool->entries) : NULL;
        if (!entry)
            return NO_INDEX;
        *entry = (struct pool_entry){copy, (uint32_t)size, hash};
        *slot = (uint32_t)pool->entries.count;
    }
    return *slot;
}

void pool_free(struct pool *pool)
{
    VEC_EACH (block, &pool->blocks)
        free(*block);
    VEC_FREE(&pool->blocks);
    VEC_FREE(&pool->entries);
    free(pool->slots);
    *pool = (struct pool){0};
}

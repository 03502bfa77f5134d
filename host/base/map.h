/* A hash map from 64-bit keys to indices. A zeroed map is empty. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdint.h>

#include "base/vec.h"

#define NO_INDEX UINT32_MAX

struct map {
    struct map_slot {
        uint64_t key;
        uint32_t value_plus_one;
    } * slots;
    size_t count, capacity;
};

uint32_t map_get(const struct map *map, uint64_t key);       /* NO_INDEX when absent */
bool map_put(struct map *map, uint64_t key, uint32_t value); /* false: out of memory */
void map_clear(struct map *map);                             /* a small one keeps its memory */
void map_free(struct map *map);

/* The index in `vec` of the row that `key` stands for, or NO_INDEX when memory runs out. If there
 * is none, one is appended. The remaining arguments are its initializer, and see the old count. */
#define MAP_ROW(map, key, vec, ...)                                        \
    ({                                                                     \
        uint64_t row_key_ = (key);                                         \
        uint32_t row_ = map_get(map, row_key_);                            \
        if (row_ == NO_INDEX && VEC_RESERVE(vec, (vec)->count + 1) &&      \
            map_put(map, row_key_, (uint32_t)(vec)->count)) {              \
            row_ = (uint32_t)(vec)->count;                                 \
            (vec)->items[row_] = (__typeof__(*(vec)->items)){__VA_ARGS__}; \
            (vec)->count++;                                                \
        }                                                                  \
        row_;                                                              \
    })

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

static inline uint64_t hash_mix(uint64_t value)
{
    value = (value ^ value >> 32) * 0x9E3779B97F4A7C15U;
    return value ^ value >> 29;
}

#endif

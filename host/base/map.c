#include "base/map.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_SLOTS_KEPT = 64
};

static struct map_slot *find_slot(const struct map *map, uint64_t key)
{
    size_t mask = map->capacity - 1;
    size_t at = (size_t)(hash_mix(key) >> 16) & mask;
    while (map->slots[at].value_plus_one && map->slots[at].key != key)
        at = (at + 1) & mask;
    return &map->slots[at];
}

static bool grow(struct map *map)
{
    struct map grown = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 16};
    grown.slots = calloc(grown.capacity, sizeof *grown.slots);
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value_plus_one)
            *find_slot(&grown, map->slots[i].key) = map->slots[i];
    }
    free(map->slots);
    *map = grown;
    return true;
}

uint32_t map_get(const struct map *map, uint64_t key)
{
    return map->count ? find_slot(map, key)->value_plus_one - 1 : NO_INDEX;
}

bool map_put(struct map *map, uint64_t key, uint32_t value)
{
    if (map->count * 2 >= map->capacity && !grow(map))
        return false;
    struct map_slot *slot = find_slot(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct map_slot){key, value + 1};
    return true;
}

void map_clear(struct map *map)
{
    /* Once large, it would make every later clearing slow. */
    if (map->capacity > MOST_SLOTS_KEPT)
        map_free(map);
    else if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}

void map_free(struct map *map)
{
    free(map->slots);
    *map = (struct map){0};
}

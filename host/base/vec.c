#include "base/vec.h"

#include <stdint.h>

void (*vec_on_growth)(void *items, size_t bytes);

bool vec_grow(void *items_pointer, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted > SIZE_MAX / 2 / item_size)
        return false;
    /* Each move of a large array breaks up its huge pages, and untouched pages cost nothing. */
    size_t megabytes = *capacity * item_size >> 20;
    size_t factor = vec_on_growth && megabytes >= 1 && megabytes < 4 ? 16 : 2;
    size_t grown = MAX(MAX(wanted, *capacity * factor), 8);
    void *items;
    memcpy(&items, items_pointer, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    if (vec_on_growth)
        vec_on_growth(items, grown * item_size);
    memcpy(items_pointer, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool vec_zero_tail(void *items, size_t *count, size_t wanted, size_t item_size)
{
    memset((char *)items + *count * item_size, 0, (wanted - *count) * item_size);
    *count = wanted;
    return true;
}

/* Little-endian loads and stores at any alignment, and a quick comparison. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Anemo needs a little-endian host");

#define DEFINE_ACCESSORS(bits)                                       \
    static inline uint##bits##_t load_u##bits(const void *from)      \
    {                                                                \
        uint##bits##_t value;                                        \
        memcpy(&value, from, sizeof value);                          \
        return value;                                                \
    }                                                                \
    static inline void store_u##bits(void *to, uint##bits##_t value) \
    {                                                                \
        memcpy(to, &value, sizeof value);                            \
    }

DEFINE_ACCESSORS(16)
DEFINE_ACCESSORS(32)
DEFINE_ACCESSORS(64)
#undef DEFINE_ACCESSORS

/* For names and keys, which are too short to be worth a call of memcmp(). */
static inline bool same_bytes(const void *left, const void *right, size_t size)
{
    const uint8_t *a = left;
    const uint8_t *b = right;
    if (size < 4)
        return memcmp(a, b, size) == 0;
    for (size_t at = 0; at + 4 < size; at += 4) {
        if (load_u32(a + at) != load_u32(b + at))
            return false;
    }
    return load_u32(a + size - 4) == load_u32(b + size - 4);
}

#endif

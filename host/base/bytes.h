/* Little-endian loads and stores at any alignment. */
#ifndef BASE_BYTES_H
#define BASE_BYTES_H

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

#endif

/* Reads a FlatBuffer that may be damaged. Whatever lies outside it reads as absent or as 0, and
 * sets `is_damaged`. A field is known by its position in the schema's table. */
#ifndef MODEL_FLATBUFFER_H
#define MODEL_FLATBUFFER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct flatbuffer {
    const uint8_t *bytes;
    size_t size;
    bool is_damaged;
};

/* An absent table has no fields. */
struct flat_table {
    struct flatbuffer *buffer;
    uint64_t at, vtable;
    uint32_t field_count;
};

/* All its items lie inside the buffer. A string is a vector of bytes. */
struct flat_vector {
    struct flatbuffer *buffer;
    uint64_t at;
    uint32_t count, item_size;
};

struct flat_table flat_root(struct flatbuffer *buffer);
struct flat_table flat_table(struct flat_table table, unsigned field);
struct flat_vector flat_vector(struct flat_table table, unsigned field, unsigned item_size);

/* The bits of a scalar of `size` bytes. */
uint64_t flat_scalar(struct flat_table table, unsigned field, unsigned size, uint64_t if_absent);
uint64_t flat_scalar_at(struct flat_vector vector, uint32_t index);
struct flat_table flat_table_at(struct flat_vector vector, uint32_t index);

/* Whether these bytes are inside the buffer. If not, it is damaged. */
bool flat_check(struct flatbuffer *buffer, uint64_t at, uint64_t size);

#endif

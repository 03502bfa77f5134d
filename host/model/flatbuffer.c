#include "model/flatbuffer.h"

#include "base/bytes.h"

enum {
    OFFSET_BYTES = 4,
    SLOT_BYTES = 2,
    VTABLE_HEADER_BYTES = 4
};

bool flat_check(struct flatbuffer *buffer, uint64_t at, uint64_t size)
{
    bool is_inside = at <= buffer->size && size <= buffer->size - at;
    buffer->is_damaged |= !is_inside;
    return is_inside;
}

static uint64_t load(struct flatbuffer *buffer, uint64_t at, unsigned size)
{
    uint64_t value = 0;
    if (flat_check(buffer, at, size))
        memcpy(&value, buffer->bytes + at, size);
    return value;
}

static uint64_t follow(struct flatbuffer *buffer, uint64_t at)
{
    return at + load(buffer, at, OFFSET_BYTES);
}

static struct flat_table open_table(struct flatbuffer *buffer, uint64_t at)
{
    uint64_t vtable = at - (uint64_t)(int32_t)load(buffer, at, OFFSET_BYTES);
    uint32_t size = (uint32_t)load(buffer, vtable, SLOT_BYTES);
    buffer->is_damaged |= size < VTABLE_HEADER_BYTES || size % SLOT_BYTES;
    if (buffer->is_damaged || !flat_check(buffer, vtable, size))
        return (struct flat_table){.buffer = buffer};
    return (struct flat_table){buffer, at, vtable, (size - VTABLE_HEADER_BYTES) / SLOT_BYTES};
}

/* 0 for an absent field. */
static uint64_t find_field(struct flat_table table, unsigned field)
{
    if (field >= table.field_count)
        return 0;
    uint64_t slot = table.vtable + VTABLE_HEADER_BYTES + (uint64_t)field * SLOT_BYTES;
    uint64_t offset = load(table.buffer, slot, SLOT_BYTES);
    return offset ? table.at + offset : 0;
}

struct flat_table flat_root(struct flatbuffer *buffer)
{
    return open_table(buffer, follow(buffer, 0));
}

struct flat_table flat_table(struct flat_table table, unsigned field)
{
    uint64_t at = find_field(table, field);
    return at ? open_table(table.buffer, follow(table.buffer, at))
              : (struct flat_table){.buffer = table.buffer};
}

struct flat_vector flat_vector(struct flat_table table, unsigned field, unsigned item_size)
{
    struct flat_vector empty = {.buffer = table.buffer, .item_size = item_size};
    uint64_t at = find_field(table, field);
    if (!at)
        return empty;
    at = follow(table.buffer, at);
    uint64_t count = load(table.buffer, at, OFFSET_BYTES);
    if (!flat_check(table.buffer, at + OFFSET_BYTES, count * item_size))
        return empty;
    return (struct flat_vector){table.buffer, at + OFFSET_BYTES, (uint32_t)count, item_size};
}

uint64_t flat_scalar(struct flat_table table, unsigned field, unsigned size, uint64_t if_absent)
{
    uint64_t at = find_field(table, field);
    return at ? load(table.buffer, at, size) : if_absent;
}

static uint64_t find_item(struct flat_vector vector, uint32_t index)
{
    return index < vector.count ? vector.at + (uint64_t)index * vector.item_size
                                : vector.buffer->size;
}

uint64_t flat_scalar_at(struct flat_vector vector, uint32_t index)
{
    return load(vector.buffer, find_item(vector, index), vector.item_size);
}

struct flat_table flat_table_at(struct flat_vector vector, uint32_t index)
{
    return open_table(vector.buffer, follow(vector.buffer, find_item(vector, index)));
}

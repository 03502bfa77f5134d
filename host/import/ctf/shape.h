/* Most payloads are a few whole numbers and names, with at most one name of varying width. Their
 * fields can be loaded where they stand, which is much quicker than running their steps. */
#ifndef IMPORT_CTF_SHAPE_H
#define IMPORT_CTF_SHAPE_H

#include "base/bytes.h"
#include "tsdl/plan.h"

#define MAX_SHAPE_FIELDS 8

struct shape_field {
    uint16_t offset; /* in bytes, as are the sizes, with the varying field empty */
    uint8_t size;
    bool varies, follows_varying;
};

struct shape {
    bool exists;
    uint32_t size;
    struct shape_field length; /* the one that gives the varying field's width */
    struct shape_field fields[MAX_SHAPE_FIELDS];
};

struct shape shape_of(const struct ctf_layout *layout);

/* `extra` is the width of the varying field. */
static inline const uint8_t *shape_place(const struct shape_field *field, const uint8_t *payload,
                                         uint32_t extra)
{
    return payload + field->offset + (field->follows_varying ? extra : 0);
}

static inline uint64_t shape_number(const struct shape_field *field, const uint8_t *payload,
                                    uint32_t extra)
{
    const uint8_t *at = shape_place(field, payload, extra);
    return field->size == 4   ? load_u32(at)
           : field->size == 2 ? load_u16(at)
           : field->size == 8 ? load_u64(at)
                              : *at;
}

#endif

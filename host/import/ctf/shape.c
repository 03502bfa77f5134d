#include "import/ctf/shape.h"

#include "tsdl/step.h"

struct shape shape_of(const struct ctf_layout *layout)
{
    struct shape shape = {0};
    bool has_varying = false;
    if (layout->steps.count > MAX_SHAPE_FIELDS)
        return shape;
    for (size_t i = 0; i < layout->steps.count; i++) {
        const struct ctf_step *step = &layout->steps.items[i];
        bool is_text = step->op == STEP_ARRAY && layout->fields.items[i].type == CTF_TEXT;
        if ((step->op > STEP_U64 && !is_text) || step->align_mask != 7 || step->count > UINT8_MAX)
            return shape;
        bool varies = is_text && step->source != NO_FIELD;
        if (varies && has_varying)
            return shape;
        if (varies)
            shape.length = shape.fields[step->source];
        uint8_t size = (uint8_t)(is_text ? step->count : step->bits / 8U);
        shape.fields[i] = (struct shape_field){(uint16_t)shape.size, size, varies, has_varying};
        has_varying |= varies;
        shape.size += size;
    }
    shape.exists = true;
    return shape;
}

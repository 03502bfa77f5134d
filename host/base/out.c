#include "base/out.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SINK_BUFFER_BYTES = 64 * 1024,
    MAX_DIGITS = 20,
};

bool out_flush(struct out *out)
{
    if (out->sink) {
        if (!out->failed && out->buffer.count)
            out->failed = !out->sink(out->context, out->buffer.items, out->buffer.count);
        out->buffer.count = 0;
    }
    return !out->failed;
}

bool out_make_room(struct out *out, size_t size)
{
    if (size < out->buffer.capacity - out->buffer.count)
        return !out->failed;
    if (!out_flush(out))
        return false;
    size_t wanted = MAX(out->buffer.count + size + 1, out->sink ? SINK_BUFFER_BYTES : 0);
    out->failed = !VEC_RESERVE(&out->buffer, wanted);
    return !out->failed;
}

/* Exports are mostly numbers, so this writes in place, with one division for two digits. */
void out_u64(struct out *out, uint64_t value)
{
    size_t size = 1;
    for (uint64_t power = 10; size < MAX_DIGITS && value >= power; power *= 10)
        size++;
    if (size >= out->buffer.capacity - out->buffer.count && !out_make_room(out, size))
        return;
    out->buffer.count += size;
    char *at = out->buffer.items + out->buffer.count;
    for (; value >= 10; value /= 100) {
        uint8_t pair = (uint8_t)(value % 100);
        *--at = (char)('0' + pair % 10);
        *--at = (char)('0' + pair / 10);
    }
    if (size % 2)
        *--at = (char)('0' + value);
}

void out_i64(struct out *out, int64_t value)
{
    if (value < 0)
        out_char(out, '-');
    out_u64(out, value < 0 ? -(uint64_t)value : (uint64_t)value);
}

void out_printf(struct out *out, const char *format, ...)
{
    size_t size = 128;
    while (out_make_room(out, size)) {
        size_t room = out->buffer.capacity - out->buffer.count;
        va_list values;
        va_start(values, format);
        int written = vsnprintf(out->buffer.items + out->buffer.count, room, format, values);
        va_end(values);
        out->failed = written < 0;
        size = out->failed ? 0 : (size_t)written;
        if (size < room) {
            out->buffer.count += size;
            return;
        }
    }
}

const char *out_string(struct out *out)
{
    if (!out_make_room(out, 1))
        return "";
    out->buffer.items[out->buffer.count] = '\0';
    return out->buffer.items;
}

void out_free(struct out *out)
{
    VEC_FREE(&out->buffer);
}

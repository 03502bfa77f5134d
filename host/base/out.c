#include "base/out.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    SINK_BUFFER_BYTES = 64 * 1024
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

void out_u64(struct out *out, uint64_t value)
{
    char digits[20];
    size_t first = sizeof digits;
    do {
        digits[--first] = (char)('0' + value % 10);
        value /= 10;
    } while (value);
    out_bytes(out, digits + first, sizeof digits - first);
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

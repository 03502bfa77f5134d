/* Buffered output. With a sink, bytes pass through a small buffer; without one (a zeroed `out`),
 * they collect in memory. A failure sticks and later writes do nothing, so check once, at the end.
 */
#ifndef BASE_OUT_H
#define BASE_OUT_H

#include <stdint.h>

#include "base/error.h"
#include "base/vec.h"

struct out {
    VEC(char) buffer;
    bool (*sink)(void *context, const void *bytes, size_t size);
    void *context;
    bool failed;
};

/* Makes room for `size` more bytes in the buffer. False once the output has failed. */
bool out_make_room(struct out *out, size_t size);

static inline void out_bytes(struct out *out, const void *bytes, size_t size)
{
    if (size < out->buffer.capacity - out->buffer.count || out_make_room(out, size)) {
        memcpy(out->buffer.items + out->buffer.count, bytes, size);
        out->buffer.count += size;
    }
}

static inline void out_text(struct out *out, const char *text)
{
    out_bytes(out, text, strlen(text));
}

static inline void out_char(struct out *out, char character)
{
    out_bytes(out, &character, 1);
}

void out_u64(struct out *out, uint64_t value);
void out_i64(struct out *out, int64_t value);
void out_printf(struct out *out, const char *format, ...) PRINTF_LIKE(2, 3);

/* What has collected in memory, with a NUL after it. Valid until the next write. */
const char *out_string(struct out *out);
bool out_flush(struct out *out); /* false if any write failed */
void out_free(struct out *out);

#endif

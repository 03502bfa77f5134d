/* The hot path: one record into the open packet. */
#include "recorder.h"

/* After the slow path the clock is read again. The stream thus shows how long that took, and what
 * remains is the same for every event. */
ANEMO_INLINE_ void put_record(uint32_t kind, uint32_t first, uint32_t second)
{
    struct anemo_ring *ring = anemo_this_ring();
    uint32_t now;
    for (;;) {
        now = anemo_port_clock();
        if (__builtin_expect(
                !anemo_stamp_is_stale(ring, now) && (uintptr_t)ring->cursor < ring->limit, 1))
            break;
        if (!anemo_make_room(ring, now, ANEMO_SHORT_RECORD))
            return;
    }
    uint8_t *record = ring->cursor;
    ring->cursor = record + (kind >> 8);
    ring->events++;
    ANEMO_WORD_AT(record) = (kind & 0xFF) | now << 8;
    ANEMO_WORD_AT(record + 4) = first;
    ANEMO_WORD_AT(record + 8) = second;
}

void anemo_emit_(uint32_t kind, uint32_t first, uint32_t second)
{
    anemo_lock_key key = anemo_port_lock();
    put_record(kind, first, second);
    anemo_port_unlock(key);
}

#ifndef ANEMO_PORT_LOCK_NESTS
void anemo_emit_locked(uint32_t kind, uint32_t first, uint32_t second)
{
    put_record(kind, first, second);
}
#endif

ANEMO_LOCAL __attribute__((noinline)) uint8_t *copy(uint8_t *to, const void *from, size_t size)
{
    for (const uint8_t *byte = from; size; size--)
        *to++ = *byte++;
    return to;
}

size_t anemo_emit_long(uint32_t kind, const void *fields, const char *text)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    uint32_t now = anemo_port_clock();
    size_t size = kind >> 8;
    size_t length = 0;
    while (text && text[length] && length < ANEMO_MAX_TEXT - 1)
        length++;
    while (anemo_make_room(ring, now, size + length + ANEMO_SHORT_RECORD)) {
        uint8_t *record = ring->cursor;
        copy(record + ANEMO_RECORD_HEADER, fields, size - ANEMO_RECORD_HEADER);
        uint8_t *end = copy(record + size, text, length);
        *end = 0;
        now = anemo_port_clock();
        if (!anemo_stamp_is_stale(ring, now)) {
            ANEMO_WORD_AT(record) = (kind & 0xFF) | now << 8;
            ring->cursor = end + (text != NULL);
            ring->events++;
            break;
        }
    }
    anemo_port_unlock(key);
    return length;
}

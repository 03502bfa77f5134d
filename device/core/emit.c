/* The hot path: one record into the open packet. */
#include "recorder.h"

/* Whether a stamp can grow stale while the lock is held: in a wait for the transport, or in a
 * process that is preempted. */
#ifdef ANEMO_PORT_TIME
#define MAY_STALL true
#else
#define MAY_STALL (ANEMO_POLICY == ANEMO_POLICY_BLOCK)
#endif

/* After the slow path the clock is read again. The stream thus shows how long that took, and what
 * remains is the same for every event. */
ANEMO_INLINE_ void put_record(uint32_t kind, uint32_t first, uint32_t second)
{
    struct anemo_ring *ring = anemo_this_ring();
    for (;;) {
        uint32_t now = anemo_port_clock();
        if (anemo_stamp_is_stale(ring, now) || (uintptr_t)ring->cursor >= ring->limit) {
            if (anemo_make_room(ring, now, ANEMO_SHORT_RECORD))
                continue;
            return;
        }
        uint8_t *record = ring->cursor;
        ring->cursor = record + (kind >> 8);
        ring->events++;
        anemo_put_header(record, kind, now);
        ANEMO_WORD_AT(record + 4) = first;
        ANEMO_WORD_AT(record + 8) = second;
        return;
    }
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
    for (size_t at = 0; at < size; at++)
        to[at] = ((const uint8_t *)from)[at];
    return to + size;
}

size_t anemo_emit_long(uint32_t kind, const void *fields, const char *text)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    uint32_t now = anemo_port_clock();
    size_t length = 0;
    while (text && length < ANEMO_MAX_TEXT - 1 && text[length])
        length++;
    while (anemo_make_room(ring, now, (kind >> 8) + length + ANEMO_SHORT_RECORD)) {
        uint8_t *end =
            copy(ring->cursor + ANEMO_RECORD_HEADER, fields, (kind >> 8) - ANEMO_RECORD_HEADER);
        end = copy(end, text, length);
        if (text)
            *end++ = 0;
        now = anemo_port_clock();
        if (!MAY_STALL || !anemo_stamp_is_stale(ring, now)) {
            ANEMO_WORD_AT(ring->cursor) = (kind & 0xFF) | now << 8;
            ring->cursor = end;
            ring->events++;
            break;
        }
    }
    anemo_port_unlock(key);
    return length;
}

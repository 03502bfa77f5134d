/* The hot path. A port's busiest hooks may have it inline, in place of a call of anemo_emit_(). */
#ifndef ANEMO_HOT_PATH_H
#define ANEMO_HOT_PATH_H

#include "recorder.h"

#ifndef ANEMO_PORT_CLOCK_LOCKED
#define ANEMO_PORT_CLOCK_LOCKED anemo_port_clock
#endif

/* The caller holds the lock. After the slow path the clock is read again. The stream thus shows how
 * long that took, and what remains is the same for every event. */
ANEMO_INLINE_ void anemo_put_record(uint32_t kind, uint32_t first, uint32_t second)
{
    struct anemo_ring *ring = anemo_this_ring();
    for (;;) {
        uint32_t now = ANEMO_PORT_CLOCK_LOCKED();
        if (anemo_stamp_is_stale(ring, now) || (uintptr_t)ring->cursor >= ring->limit) {
            if (anemo_make_room(now, ring, ANEMO_SHORT_RECORD))
                continue;
            return;
        }
        uint8_t *record = ring->cursor;
        anemo_put_header(record, kind, now);
        ANEMO_WORD_AT(record + 4) = first;
        ANEMO_WORD_AT(record + 8) = second;
        anemo_commit(ring, record + (kind >> 8));
        return;
    }
}

#endif

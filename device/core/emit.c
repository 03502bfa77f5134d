/* Short and long records, into the open packet. */
#include "hot_path.h"
#include "steps.h"

/* A process masks no interrupts, and could be preempted for long while it let go of the lock. */
#ifdef ANEMO_PORT_UNSEEN_PREEMPTION
#define LETS_GO false
#else
#define LETS_GO true
#endif

void anemo_emit_(uint32_t kind, uint32_t first, uint32_t second)
{
    if (anemo_refuses_event())
        return;
    anemo_lock_key key = anemo_port_lock();
    anemo_put_record(kind, first, second);
    anemo_port_unlock(key);
}

#ifndef ANEMO_PORT_LOCK_NESTS
void anemo_emit_locked(uint32_t kind, uint32_t first, uint32_t second)
{
    anemo_put_record(kind, first, second);
}
#endif

ANEMO_INLINE_ void copy_word(uint8_t **to, const uint8_t **from)
{
    ANEMO_WORD_AT(*to) = ANEMO_WORD_AT(*from);
    *to += 4;
    *from += 4;
    ANEMO_HIDE(*to); /* so that each access also moves its pointer on */
    ANEMO_HIDE(*from);
}

/* A step has no time for seven single bytes, and a bare-metal build no flash to avoid them. */
ANEMO_LOCAL __attribute__((noinline)) uint8_t *copy(uint8_t *to, const void *source, size_t size)
{
    const uint8_t *from = source;
    const uint8_t *end = from + size;
    if (ANEMO_STEPS && size & 4)
        copy_word(&to, &from);
    while ((end - from) & 7)
        *to++ = *from++;
    ANEMO_HIDE(end);
    while (from != end) {
        copy_word(&to, &from);
        copy_word(&to, &from);
    }
    return to;
}

/* Between the note that begins the recorder's time and the record that ends it, the lock is let go
 * and the text is measured. That is a stay in the recorder, which the note covers unless another
 * event gets in between. Then it starts over, and in the end keeps the lock, or a fast interrupt
 * could make it do so for ever. */
size_t anemo_emit_long(uint32_t kind, const void *fields, const char *text, size_t known)
{
    size_t length = known;
    size_t in_one_lock = 0; /* a shorter text is copied with no pause */
    if (anemo_refuses_event())
        return 0;
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    while (anemo_make_room(anemo_port_clock(), ring, (kind >> 8) + length + ANEMO_SHORT_RECORD)) {
        bool has_note = !ANEMO_STEPS || !ring->unstated_entries; /* see anemo_slips_in() */
        if (has_note) {
            ring->unstated_entries = 1;
            ring->entered_at = ANEMO_COVERED;
        }
        ring->limit = 0;
        bool lets_go = LETS_GO && text && length >= in_one_lock;
        if (lets_go)
            anemo_port_unlock(key);
        while (text && length < ANEMO_MAX_TEXT - 1 && text[length])
            length++;
        if (lets_go)
            key = anemo_port_lock();
        ring = anemo_this_ring();
        if (!ring->unstated_entries) {
            in_one_lock += 32;
            if (has_note)
                anemo_emit_locked(ANEMO_KIND_(recorder_exit), 0, 0);
            continue;
        }
        if (has_note)
            ring->unstated_entries = 0;
        if (!anemo_fits(ring, (kind >> 8) + length + 1))
            continue;
        uint8_t *end =
            copy(ring->cursor + ANEMO_RECORD_HEADER, fields, (kind >> 8) - ANEMO_RECORD_HEADER);
        if (text) {
            end = copy(end, text, length);
            *end++ = 0;
        }
        uint32_t now = anemo_port_clock();
        if (anemo_stamp_is_stale(ring, now))
            continue;
        if (has_note) {
            anemo_open_hot_path(ring);
            anemo_note_event(ring);
        }
        ANEMO_WORD_AT(ring->cursor) = (kind & 0xFF) | now << 8;
        anemo_commit(ring, end);
        break;
    }
    anemo_port_unlock(key);
    return length;
}

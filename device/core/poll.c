/* Draining in the caller's time: anemo_poll() and anemo_flush(). */
#include "alignment.h"
#include "drain.h"
#include "totals.h"

#if ANEMO_TOTALS && defined(__ELF__)
#pragma weak anemo_serve_with_totals
#pragma weak anemo_state_totals
#endif

/* Lets another thread finish its drain. False where that could be the one that we interrupted. */
#ifndef ANEMO_PORT_YIELD
#define ANEMO_PORT_YIELD() false
#endif

#ifndef ANEMO_PORT_FLUSH_SOME
#define ANEMO_PORT_FLUSH_SOME() anemo_service(true)
#endif

bool anemo_service(bool flush)
{
    while (!anemo_claim_drain()) {
        if (!flush || !anemo_recorder.clock_hz || !ANEMO_PORT_YIELD())
            return false;
    }
    if (ANEMO_COMMANDS)
        anemo_take_request();
    anemo_settle_classes();
    uint32_t patience = flush ? 0 : anemo_ticks_in_ms(ANEMO_FLUSH_MS);

    /* Bounded, so that a busy producer cannot keep the caller here. */
    unsigned rounds = ANEMO_RING_BYTES;
    while (rounds && anemo_drain_once(patience))
        rounds--;
    bool waiting = !rounds || anemo_recorder.sending;
    anemo_release_drain();
    return waiting;
}

ANEMO_LOCAL bool serve(void *unused)
{
    (void)unused;
#ifdef ANEMO_PORT_REFERENCE
    if (anemo_recorder.clock_hz) /* the application polls when it wakes */
        ANEMO_WITH_LOCK(anemo_align_clock(true));
#endif
#if ANEMO_TOTALS
    if (ANEMO_IS_LINKED(anemo_serve_with_totals))
        return anemo_serve_with_totals();
#endif
    return anemo_service(false);
}

bool anemo_poll(void)
{
    return !ANEMO_STEPS && anemo_own_time(NULL, serve);
}

struct flush_mark {
    uint16_t packets_opened;
    struct anemo_name *const *undescribed;
};

ANEMO_LOCAL struct flush_mark take_mark(void)
{
    struct flush_mark mark = {0, NULL};
    anemo_lock_key key = anemo_port_lock();
    for (const struct anemo_ring *ring = anemo_rings; ring < anemo_rings + ANEMO_CPUS; ring++)
        mark.packets_opened += ring->sequence;
    mark.undescribed = ANEMO_READ(anemo_recorder.undescribed);
    anemo_port_unlock(key);
    return mark;
}

/* Events may keep coming. Once the whole ring has been used again with nothing more described, all
 * that came before the call is gone. */
ANEMO_LOCAL void send_all(void)
{
    struct flush_mark seen = take_mark();
    for (uint32_t opened = 0; opened <= ANEMO_CPUS * ANEMO_PACKETS && ANEMO_PORT_FLUSH_SOME();) {
        struct flush_mark mark = take_mark();
        uint16_t more = (uint16_t)(mark.packets_opened - seen.packets_opened);
        opened = mark.undescribed == seen.undescribed ? opened + more : 0;
        seen = mark;
    }
}

ANEMO_LOCAL bool flush_all(void *unused)
{
    (void)unused;
    anemo_describe();
    send_all();
#if ANEMO_TOTALS
    if (ANEMO_IS_LINKED(anemo_state_totals)) { /* there is room for them now */
        anemo_state_totals(NULL);
        send_all();
    }
#endif
    return true;
}

ANEMO_LOCAL bool flush_recorded_first(void *unused)
{
    anemo_put_off_description();
    send_all();
    return flush_all(unused);
}

void anemo_flush_after_crash(void)
{
    if (!anemo_refuses_event())
        anemo_own_time(NULL, flush_recorded_first);
}

void anemo_flush(void)
{
    if (ANEMO_READ(anemo_recorder.status) & ANEMO_STATUS_FROZEN) /* as anemo_fatal() leaves it */
        anemo_flush_after_crash();
    else if (!anemo_refuses_event())
        anemo_own_time(NULL, flush_all);
}

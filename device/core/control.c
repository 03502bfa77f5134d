/* Which classes of event are recorded. */
#include "recorder.h"

volatile uint32_t anemo_classes_;
volatile uint32_t anemo_wanted_classes = ANEMO_CLASSES;

void anemo_apply_classes(void)
{
    uint32_t classes = anemo_wanted_classes & (ANEMO_CLASSES);
    if (anemo_recorder.functions_paused)
        classes &= ~(uint32_t)ANEMO_CLASS_FUNCTIONS;
    if (!anemo_recorder.clock_hz || anemo_recorder.status & ANEMO_STATUS_FROZEN)
        classes = 0;
    if (classes == anemo_classes_)
        return;
    anemo_recorder_enter(ANEMO_PLACE_INLINE);
    anemo_lock_key key = anemo_port_lock();
    anemo_classes_ = classes;
    for (struct anemo_name *name = anemo_recorder.names; name; name = name->next) {
        if (name->kind == ANEMO_NAME_SCOPE)
            anemo_update_scope(name);
    }
    anemo_port_unlock(key);
    anemo_emit_info();
    anemo_recorder_exit();
}

void anemo_enable(uint32_t classes, bool on)
{
    anemo_lock_key key = anemo_port_lock();
    anemo_wanted_classes = on ? anemo_wanted_classes | classes : anemo_wanted_classes & ~classes;
    anemo_port_unlock(key);
    anemo_apply_classes();
}

void anemo_freeze(bool frozen)
{
    anemo_lock_key key = anemo_port_lock();
    if (frozen != ((anemo_recorder.status & ANEMO_STATUS_FROZEN) != 0)) {
        anemo_recorder.status ^= ANEMO_STATUS_FROZEN;
        /* Whatever happened while it was frozen is a gap. */
        for (struct anemo_ring *ring = anemo_rings; !frozen && ring < anemo_rings + ANEMO_CPUS;
             ring++) {
            anemo_close_packet(ring);
            ring->flags = ANEMO_PACKET_AFTER_GAP;
            ring->interrupt_depth = 0;
        }
    }
    anemo_port_unlock(key);
    anemo_apply_classes();
}

void anemo_fatal(uint32_t reason)
{
    if (anemo_classes_)
        ANEMO_EMIT_(fatal, reason, 0);
    anemo_freeze(true);
}

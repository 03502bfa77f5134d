/* Interrupts and threads. The ring follows them even while it drops events, so that every packet
 * can say where it starts. */
#include "recorder.h"

void anemo_interrupt_enter_(int number)
{
    anemo_lock_key key = anemo_port_lock();
    anemo_emit_locked(ANEMO_KIND_(interrupt_enter), (uint32_t)number, 0);
    anemo_this_ring()->interrupt_depth++;
    anemo_port_unlock(key);
}

void anemo_interrupt_exit_(void)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    anemo_emit_locked(ANEMO_KIND_(interrupt_exit), 0, 0);
    if (ring->interrupt_depth)
        ring->interrupt_depth--;
    anemo_port_unlock(key);
}

void anemo_thread_switch_(uint32_t thread, uint32_t reason)
{
    anemo_lock_key key = anemo_port_lock();
    anemo_emit_locked(ANEMO_KIND_(thread_switch), thread, reason);
    anemo_this_ring()->thread = thread;
    anemo_port_unlock(key);
}

/* Interrupts and threads. The ring follows them even while it drops events, so that every packet
 * can say where it starts. */
#include "calibrate.h"

__attribute__((noinline)) void anemo_interrupt_enter_(int number)
{
    anemo_lock_key key = anemo_port_lock();
    anemo_emit_locked(ANEMO_KIND_(interrupt_enter), (uint32_t)number, 0);
    anemo_this_ring()->interrupt_depth++;
    anemo_port_unlock(key);
}

__attribute__((noinline)) void anemo_interrupt_exit_(void)
{
    anemo_lock_key key = anemo_port_lock();
    struct anemo_ring *ring = anemo_this_ring();
    anemo_emit_locked(ANEMO_KIND_(interrupt_exit), 0, 0);
    if (ring->interrupt_depth)
        ring->interrupt_depth--;
    anemo_port_unlock(key);
}

__attribute__((noinline)) void anemo_thread_switch_(uint32_t thread, uint32_t reason)
{
    anemo_lock_key key = anemo_port_lock();
    if (anemo_recording(ANEMO_CLASS_THREADS))
        anemo_emit_locked(ANEMO_KIND_(thread_switch), thread, reason);
    anemo_this_ring()->thread = thread;
    anemo_port_unlock(key);
}

ANEMO_PROBE(enter, anemo_interrupt_enter(0))
ANEMO_PROBE(exit, anemo_interrupt_exit())
ANEMO_PROBE(switch, anemo_thread_switch(0, ANEMO_SWITCH_UNKNOWN))

ANEMO_LOCAL void measure_outside_hooks(anemo_probe raise_interrupt)
{
    struct anemo_costs *costs = anemo_recorder.costs;
    struct anemo_measurement taken;
    struct anemo_measurement only_raised;
    anemo_measure(raise_interrupt, ANEMO_KIND_(interrupt_enter) >> 8, &taken);
    anemo_lock_key key = anemo_port_lock();
    anemo_measure(raise_interrupt, 0, &only_raised);
    anemo_port_unlock(key);
    uint32_t hooks =
        costs[ANEMO_COST_INTERRUPT_ENTER].before + costs[ANEMO_COST_INTERRUPT_EXIT].after;
    uint32_t half = (taken.total - only_raised.total - hooks) / 2;
    if (half <= UINT16_MAX) /* and not below zero */
        costs[ANEMO_COST_OUTSIDE_HOOKS] = (struct anemo_costs){(uint16_t)half, (uint16_t)half};
}

void anemo_calibrate_context(anemo_probe raise_interrupt)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_THREADS))
        anemo_measure_cost(ANEMO_COST_SWITCH, probe_switch);
    if (!ANEMO_BUILT_(ANEMO_CLASS_INTERRUPTS))
        return;
    anemo_measure_cost(ANEMO_COST_INTERRUPT_ENTER, probe_enter);
    anemo_measure_cost(ANEMO_COST_INTERRUPT_EXIT, probe_exit);
    if (raise_interrupt)
        measure_outside_hooks(raise_interrupt);
}

/* How late the system timer's interrupt is, where that is SysTick's. Only interrupts.c
 * includes this, as each timer interrupt pays for it. */
#ifndef ANEMO_LATE_TIMER_H
#define ANEMO_LATE_TIMER_H

#include "zephyr_port.h"

#if ANEMO_WATCHES_TIMER

#include "../cortex-m/held_off.h"

static struct {
    uint32_t shortest; /* in the timer's cycles */
    uint32_t state_at_exit;
} late_timer = {.shortest = UINT32_MAX}; /* calibration raises the interrupt out of turn */

void anemo_watch_timer(void)
{
    late_timer.shortest = k_us_to_cyc_ceil32(ANEMO_LOCKOUT_US);
}

ANEMO_LOCAL uint32_t in_clock_ticks(uint32_t cycles)
{
    return (uint32_t)((uint64_t)cycles * anemo_recorder.clock_hz / sys_clock_hw_cycles_per_sec());
}

/* A handler that locks interrupts shows by its own length, and the idle thread locks to sleep.
 * A thread that a fault has just ended may have no stack to read. */
ANEMO_LOCAL __attribute__((noinline)) void blame_thread(int number, uint32_t late)
{
    const struct anemo_levels *levels = anemo_these_levels();
    uint32_t period = anemo_systick_period();
    if (levels->depth || levels->role != ANEMO_ROLE_APPLICATION || late >= period ||
        _kernel.cpus[0].current->base.thread_state & _THREAD_DEAD ||
        anemo_waited_for_handler(late_timer.state_at_exit, number))
        return;
    uintptr_t unlock = anemo_find_unlock(((const struct __basic_sf *)__get_PSP())->pc);
    if (unlock)
        anemo_timer_was_held_off(unlock, in_clock_ticks(late), in_clock_ticks(period));
}

ANEMO_INLINE_ void check_timer(int number)
{
    uint32_t late = anemo_systick_lateness();
    if (late > late_timer.shortest)
        blame_thread(number, late);
}

#define note_waiting_interrupt() (late_timer.state_at_exit = ANEMO_ICSR)

#else

void anemo_watch_timer(void)
{
}

#define check_timer(number) (void)0
#define note_waiting_interrupt() (void)0

#endif

#endif

/* Most of a port for any kernel on one Cortex-M core that has a tick, and switches in PendSV. Its
 * anemo_port.h defines ANEMO_TICK_HZ and ANEMO_CPU_HZ, and then includes this.
 *
 * The clock is ANEMO_CLOCK, at ANEMO_CLOCK_HZ. Without that it is the cycle counter, or SysTick
 * where that does not run. SysTick must then be the kernel's tick, and makes up for what the
 * counter misses in sleep. If it does not count the CPU's cycles, ANEMO_SYSTICK_HZ is its rate. */
#ifndef ANEMO_TICKED_PORT_H
#define ANEMO_TICKED_PORT_H

#include "dwt.h"
#include "lock.h"

#ifdef ANEMO_CODE_START
extern const char ANEMO_CODE_START[], ANEMO_CODE_END[];
#define ANEMO_IMAGE_START ANEMO_CODE_START
#define ANEMO_IMAGE_END ANEMO_CODE_END
#endif

#define ANEMO_LINK_BY_WRITE
#define ANEMO_PORT_CPU_HZ() ((uint32_t)(ANEMO_CPU_HZ))
#define ANEMO_PORT_WAKE() (anemo_step_is_wanted = true)
#define ANEMO_PORT_FLUSH_SOME anemo_flush_some
#define ANEMO_PORT_ENTER_HOOK() anemo_enter_handler(0)
#define ANEMO_PORT_EXIT_HOOK() anemo_exit_handler(0)
#define ANEMO_PORT_CALIBRATE anemo_measure_way_to_hooks
#define anemo_port_start() (void)0
#define anemo_port_cpu() 0U

/* What the kernel's hooks call. */

/* From a thread, before the scheduler starts. Later calls do nothing. */
ANEMO_UNTRACED void anemo_start_once(void);
ANEMO_UNTRACED void anemo_scheduler_starts(void); /* just before the kernel sets its tick up */

/* From the tick's interrupt, under the lock. `is_bad_time` leaves this tick's steps out, as when
 * the scheduler is locked for a moment, and an urgent thread may be waiting for that. */
ANEMO_UNTRACED void anemo_tick(bool is_bad_time);

/* From PendSV, once a thread is chosen that is no more urgent than the last, if this is set. It
 * opens interrupts for a while. */
extern volatile bool anemo_step_is_wanted;
ANEMO_UNTRACED void anemo_step_at_switch(void);

/* From PendSV too, while this is not 0, if the kernel would choose the same thread again. It raises
 * PendSV again, to learn what a switch takes outside its hook. */
extern uint8_t anemo_switches_to_time;
ANEMO_UNTRACED void anemo_time_switch(void);

/* Tickless idle, under the lock. This returns how many of the ticks may be slept, but not under
 * `least`. With 0, the idle thread is to yield instead. */
ANEMO_UNTRACED uint32_t anemo_sleep_begins(uint32_t ticks, uint32_t least);

/* The sleep left `skipped` ticks out. `pended` is whether the kernel has one more still to count.
 */
ANEMO_UNTRACED void anemo_sleep_ends(uint32_t skipped, bool pended);

/* What the core calls. */

ANEMO_UNTRACED void anemo_enter_handler(int number);
ANEMO_UNTRACED void anemo_exit_handler(int number);
ANEMO_UNTRACED bool anemo_flush_some(void);
ANEMO_UNTRACED void anemo_measure_way_to_hooks(const struct anemo_setup *setup);

#ifdef ANEMO_CLOCK
#define anemo_port_clock() ((uint32_t)(ANEMO_CLOCK))
#define anemo_choose_clock() (ANEMO_CLOCK_HZ)
#define anemo_tick_is_near() false
#define anemo_clock_ticks() (void)0
#define anemo_clock_sleeps(ticks) (void)0
#define anemo_clock_wakes(ticks) (void)(ticks)
#define anemo_scheduler_starts() (void)0
#else
#ifdef ANEMO_SYSTICK_HZ
#define ANEMO_PORT_REFERENCE_HZ() ((uint32_t)(ANEMO_SYSTICK_HZ))
#else
#define ANEMO_PORT_REFERENCE_HZ ANEMO_PORT_CPU_HZ
#endif
#define ANEMO_PORT_REFERENCE anemo_systick_time
#define ANEMO_PORT_COUNTS_CYCLES() (anemo_counter.cycles != NULL)
#define ANEMO_PORT_SHIFT_CLOCK(ticks) (anemo_counter.shift += (ticks))
#define ANEMO_PORT_RESTART_COUNTER anemo_start_dwt
#define anemo_port_clock() \
    (anemo_counter.cycles ? *anemo_counter.cycles + anemo_counter.shift : anemo_systick_clock())

#define ANEMO_PORT_CLOCK_LOCKED anemo_clock_locked
#define ANEMO_SYSTICK_VALUE ANEMO_REGISTER(0xE000E018)
#define ANEMO_SYSTICK_WRAPPED (1U << 16)

extern struct anemo_counter {
    const volatile uint32_t *cycles;
    uint32_t shift;
    const volatile uint32_t *flags; /* SysTick's, or ones that always take the long way */
    uint64_t period_end;            /* when SysTick next wraps */
} anemo_counter;

ANEMO_UNTRACED uint32_t anemo_choose_clock(void); /* returns its rate */
ANEMO_UNTRACED uint64_t anemo_systick_time(void);
ANEMO_UNTRACED uint32_t anemo_systick_clock(void); /* its low half, in a third of the time */

/* The caller of these holds the lock. */
ANEMO_UNTRACED bool anemo_tick_is_near(void);
ANEMO_UNTRACED void anemo_clock_ticks(void);
ANEMO_UNTRACED void anemo_clock_sleeps(uint32_t ticks);
ANEMO_UNTRACED void anemo_clock_wakes(uint32_t ticks);
ANEMO_UNTRACED uint32_t anemo_clock_after_flag(void);

ANEMO_INLINE_ uint32_t anemo_systick_locked(void)
{
    const struct anemo_counter *counter = &anemo_counter;
    uint32_t left = ANEMO_SYSTICK_VALUE;
    return *counter->flags & ANEMO_SYSTICK_WRAPPED ? anemo_clock_after_flag()
                                                   : (uint32_t)counter->period_end - left;
}

ANEMO_INLINE_ uint32_t anemo_clock_locked(void)
{
    const struct anemo_counter *counter = &anemo_counter;
    return counter->cycles ? *counter->cycles + counter->shift : anemo_systick_locked();
}
#endif

#endif

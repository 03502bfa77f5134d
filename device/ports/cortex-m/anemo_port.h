/* Bare-metal Cortex-M, from the M0 up. It needs no vendor header. Choose the clock by defining one
 * of these; with neither it is the DWT cycle counter, or SysTick where that does not run.
 *
 *   ANEMO_CLOCK=expression  a 32-bit counter that counts up
 *   ANEMO_CLOCK_SYSTICK     SysTick, as the application set it up or else running free
 *
 * Both of those may stop in sleep. ANEMO_SLEEP_CLOCK=expression and ANEMO_SLEEP_CLOCK_HZ give a
 * 32-bit counter that does not, to make the sleep up from.
 *
 * ANEMO_LOCK_LEVEL lets urgent interrupts through the lock: see lock.h.
 *
 * Define ANEMO_CODE_START and ANEMO_CODE_END as the linker symbols around the code, and the host
 * can tell any other build's ELF from the right one. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

#include "dwt.h"
#include "lock.h"

#if !defined(ANEMO_CLOCK) && !defined(ANEMO_CLOCK_SYSTICK) && __ARM_ARCH_ISA_THUMB < 2
#define ANEMO_CLOCK_SYSTICK
#endif

#ifdef ANEMO_CODE_START
extern const char ANEMO_CODE_START[], ANEMO_CODE_END[];
#define ANEMO_IMAGE_START ANEMO_CODE_START
#define ANEMO_IMAGE_END ANEMO_CODE_END
#endif

#ifdef ANEMO_CLOCK
#define anemo_port_start() ((void)0)
#else
extern struct anemo_counter {
    const volatile uint32_t *cycles; /* NULL where SysTick is the clock */
    uint32_t shift;
    bool counts_cpu_cycles;
} anemo_counter;

ANEMO_UNTRACED void anemo_port_start(void);
ANEMO_UNTRACED uint32_t anemo_systick_clock(void);
#endif

#if defined(ANEMO_CPU_HZ)
#define ANEMO_PORT_CPU_HZ() (ANEMO_CPU_HZ)
#elif !defined(ANEMO_CLOCK)
#define ANEMO_PORT_CPU_HZ() (anemo_counter.counts_cpu_cycles ? anemo_recorder.clock_hz : 0)
#endif

#if !defined(ANEMO_CLOCK) && !defined(ANEMO_CLOCK_SYSTICK)
#define ANEMO_PORT_RESTART_COUNTER() (anemo_counter.cycles && anemo_start_dwt())
#endif

#if defined(ANEMO_SLEEP_CLOCK) && !defined(ANEMO_CLOCK)
ANEMO_UNTRACED uint64_t anemo_sleep_time(void);
#define ANEMO_PORT_REFERENCE anemo_sleep_time
#define ANEMO_PORT_REFERENCE_HZ() (ANEMO_SLEEP_CLOCK_HZ)
#define ANEMO_PORT_COUNTS_CYCLES() true
#define ANEMO_PORT_SHIFT_CLOCK(ticks) (anemo_counter.shift += (ticks))
#endif

ANEMO_INLINE_ uint32_t anemo_port_clock(void)
{
#if defined(ANEMO_CLOCK)
    uint32_t now = ANEMO_CLOCK;
    ANEMO_HIDE(now);
#elif defined(ANEMO_CLOCK_SYSTICK)
    uint32_t now = anemo_systick_clock();
#else
    uint32_t now = anemo_counter.cycles ? *anemo_counter.cycles : anemo_systick_clock();
#endif
#ifdef ANEMO_PORT_SHIFT_CLOCK
    now += anemo_counter.shift;
#endif
    return now;
}

ANEMO_INLINE_ uint32_t anemo_port_cpu(void)
{
    return 0;
}

ANEMO_INLINE_ uint32_t anemo_port_thread(size_t cpu)
{
    (void)cpu;
    return 0;
}

#endif

/* Keeps the clock true where the port's own reading may not be: a cycle counter stops in sleep, and
 * nobody counts a clock's wraps while the recorder sleeps. docs/porting.md has the port's part. */
#ifndef ANEMO_ALIGNMENT_H
#define ANEMO_ALIGNMENT_H

#include "recorder.h"

#if defined(ANEMO_PORT_REFERENCE) || defined(ANEMO_PORT_RESTART_COUNTER)
#define ANEMO_ALIGNS_CLOCK 1

ANEMO_UNTRACED void anemo_start_clock(void);

/* The caller holds the lock. Extends the clock and returns it. With `slept`, all that the counter
 * lags behind the reference is sleep; otherwise a small lag is drift, and waits for the next. */
ANEMO_UNTRACED uint32_t anemo_align_clock(bool slept);

#define anemo_advance_clock() anemo_align_clock(false)

#else
#define ANEMO_ALIGNS_CLOCK 0
#define anemo_start_clock() (void)0
#define anemo_align_clock(slept) 0U

ANEMO_INLINE_ uint32_t anemo_advance_clock(void)
{
    uint32_t now = anemo_port_clock();
    anemo_extend_clock(now);
    return now;
}
#endif

/* The caller holds the lock. The ticks that the reference has missed since the last alignment or
 * the last call, as SysTick does while interrupts are locked. */
#if defined(ANEMO_PORT_REFERENCE) && defined(ANEMO_PORT_SHIFT_CLOCK)
ANEMO_UNTRACED uint32_t anemo_take_missed_ticks(void);
#else
#define anemo_take_missed_ticks() 0
#endif

#endif

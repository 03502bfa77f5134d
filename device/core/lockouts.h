/* For a kernel's port: stretches in which a thread keeps interrupts or the scheduler locked. Each
 * is recorded at its end, and only if it was long. */
#ifndef ANEMO_LOCKOUTS_H
#define ANEMO_LOCKOUTS_H

#include "recorder.h"

/* The shortest that is recorded, in microseconds. */
#ifndef ANEMO_LOCKOUT_US
#define ANEMO_LOCKOUT_US 100
#endif

/* Part of the port's description: with it, a trace that has no lockouts shows that there were none.
 * `with_interrupts` says whether the port makes the next call. */
ANEMO_INLINE_ void anemo_describe_lockouts(bool with_interrupts)
{
    if (anemo_recording(ANEMO_CLASS_LOCKOUTS))
        ANEMO_EMIT_(lockouts_watched, ANEMO_LOCKOUT_US, with_interrupts);
}

/* For a timer's interrupt that a thread has held off, before that interrupt's own hook. `address`
 * is the instruction that unlocked. The timer ran out `late` ticks of the recorder's clock ago. If
 * it then starts over, give its `period`, as it may have run out before too; else 0. */
ANEMO_UNTRACED void anemo_timer_was_held_off(uintptr_t address, uint32_t late, uint32_t period);

/* The running thread has taken the scheduler's outermost lock, or is about to give it up. */
ANEMO_UNTRACED void anemo_scheduler_locked(uintptr_t return_address);
ANEMO_UNTRACED void anemo_scheduler_unlocks(void);

/* A thread that blocks with the scheduler locked holds nobody up until it runs again. So while any
 * thread holds the lock, call this before each switch's own hook. */
ANEMO_UNTRACED void anemo_switch_while_locked(bool next_holds_lock);

extern uint8_t anemo_scheduler_holders;

#endif

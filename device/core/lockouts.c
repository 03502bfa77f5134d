#include "lockouts.h"

#include "alignment.h"
#include "thinning.h"

uint8_t anemo_scheduler_holders;

static struct scheduler_lock {
    uint32_t since;
    uint32_t thread, call; /* of the latest lock */
    bool is_timed;
} scheduler_locks[ANEMO_CPUS];

ANEMO_INLINE_ struct scheduler_lock *this_scheduler_lock(void)
{
    return &scheduler_locks[ANEMO_CPUS > 1 ? anemo_port_cpu() : 0];
}

ANEMO_LOCAL void record(bool is_scheduler, uint32_t address, uint32_t ticks)
{
    static struct anemo_thinning thinnings[2];
    uint32_t millisecond = anemo_ticks_in_ms(1);
    uint32_t shortest =
        millisecond * (ANEMO_LOCKOUT_US / 1000) + millisecond * (ANEMO_LOCKOUT_US % 1000) / 1000;
    if (ticks <= shortest || !anemo_recording(ANEMO_CLASS_LOCKOUTS) || anemo_is_own())
        return;
    if (anemo_is_thinned() ? anemo_survives_thinning(&thinnings[is_scheduler], ticks)
                           : anemo_admits_detail())
        anemo_emit_(is_scheduler ? ANEMO_KIND_(scheduler_locked) : ANEMO_KIND_(interrupts_locked),
                    address, ticks);
}

/* The kernel's time lacks the periods that passed unseen, and a cycle counter does not. Some may
 * be those of an earlier lockout that seemed short, but this one began after the last interrupt. */
ANEMO_INLINE_ uint32_t missed_periods(uint32_t late, uint32_t period)
{
    uint32_t missed;
    ANEMO_WITH_LOCK(missed = anemo_take_missed_ticks());
#if ANEMO_TOTALS
    uint32_t quiet = anemo_read_clock() - anemo_this_hidden()->contexts[1].since;
    if (late + missed > quiet)
        missed = quiet > late ? quiet - late : 0;
#endif
    (void)late;
    return (missed + period / 8) / period; /* the two clocks are read a little apart */
}

void anemo_timer_was_held_off(uintptr_t address, uint32_t late, uint32_t period)
{
    record(false, (uint32_t)address, late + (period ? missed_periods(late, period) * period : 0));
}

ANEMO_LOCAL void begin_stretch(struct scheduler_lock *lock)
{
    lock->is_timed = anemo_recording(ANEMO_CLASS_LOCKOUTS);
    if (lock->is_timed)
        lock->since = anemo_read_clock();
}

ANEMO_LOCAL void end_stretch(struct scheduler_lock *lock)
{
    if (!lock->is_timed)
        return;
    lock->is_timed = false;
    uint32_t ticks = anemo_read_clock() - lock->since;
    record(true, lock->thread == anemo_this_ring()->thread ? lock->call : 0, ticks);
}

void anemo_scheduler_locked(uintptr_t return_address)
{
    struct scheduler_lock *lock = this_scheduler_lock();
    ANEMO_WITH_LOCK(anemo_scheduler_holders++);
    lock->thread = anemo_this_ring()->thread;
    lock->call = (uint32_t)return_address - 2; /* inside the call, which may end its function */
    begin_stretch(lock);
}

void anemo_scheduler_unlocks(void)
{
    ANEMO_WITH_LOCK(anemo_scheduler_holders--);
    end_stretch(this_scheduler_lock());
}

void anemo_switch_while_locked(bool next_holds_lock)
{
    struct scheduler_lock *lock = this_scheduler_lock();
    end_stretch(lock);
    if (next_holds_lock)
        begin_stretch(lock);
}

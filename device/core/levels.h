/* A scheduler's hooks. They follow what each CPU runs: a thread, and the interrupts above it. Those
 * that are the recorder's own leave no events, and their time is added up as the recorder's. */
#ifndef ANEMO_LEVELS_H
#define ANEMO_LEVELS_H

#include "../sample/samplers.h"
#include "hiding.h"
#include "hot_path.h"
#include "steps.h"

#if ANEMO_STEPS

/* A cycle counter's alignment also needs to know since when the CPU is idle. */
#ifdef ANEMO_PORT_COUNTS_CYCLES
#define ANEMO_FOLLOWS_LOAD true
#else
#define ANEMO_FOLLOWS_LOAD ANEMO_SAMPLES_LOAD
#endif

struct anemo_levels {
    uint32_t own;   /* a bit for each level, the innermost lowest: set where it is the recorder's */
    uint8_t depth;  /* of interrupts */
    uint8_t role;   /* of the thread: enum anemo_role */
    uint8_t reason; /* why the thread that the stream last showed stopped */
    bool undecided; /* an interrupt enters or exits, and it is not yet known whether that is news */
    uint8_t remainder;  /* sixteenths of a tick of the recorder's time */
    bool is_busy;       /* for the CPU's load: in the application... */
    uint32_t since;     /* ...since then... */
    int64_t busy;       /* ...and for so long before that */
    uint32_t own_since; /* for the CPU budget: when the outermost of the recorder's began */
    uint32_t events_at_entry, events_at_overhead;
};

extern struct anemo_levels anemo_levels[ANEMO_CPUS];

ANEMO_INLINE_ struct anemo_levels *anemo_these_levels(void)
{
    return &anemo_levels[ANEMO_CPUS > 1 ? anemo_port_cpu() : 0];
}

ANEMO_INLINE_ bool anemo_is_own(void)
{
    return anemo_these_levels()->own & 1;
}

/* With interrupts locked: what the statement asks of the kernel makes no events. */
#define ANEMO_AS_OWN(statement)                                 \
    do {                                                        \
        struct anemo_levels *own_levels = anemo_these_levels(); \
        own_levels->own = own_levels->own << 1 | 1;             \
        statement;                                              \
        own_levels->own >>= 1;                                  \
    } while (0)

/* For the inline hooks below, which hold the lock. */
ANEMO_UNTRACED void anemo_become_busy(void);
ANEMO_UNTRACED void anemo_update_load(void);
ANEMO_UNTRACED void anemo_show_interrupt(int number);

/* An interrupt of the application's. Returns whether it is shown, and not summed. */
ANEMO_INLINE_ bool anemo_enter_interrupt(int number)
{
    struct anemo_levels *levels = anemo_these_levels();
    anemo_lock_key key = anemo_port_lock();
    if (ANEMO_FOLLOWS_LOAD && !levels->is_busy)
        anemo_become_busy();
    levels->own <<= 1;
    levels->depth++;
    bool is_shown = !anemo_recording(ANEMO_CLASS_INTERRUPTS) || !anemo_sums_interrupt(number);
    if (is_shown)
        anemo_show_interrupt(number);
    anemo_port_unlock(key);
    return is_shown;
}

/* A short way for an interrupt that is summed. Where it returns false, call anemo_leave(). */
ANEMO_INLINE_ bool anemo_leave_summed(void)
{
    struct anemo_levels *levels = anemo_these_levels();
    anemo_lock_key key = anemo_port_lock();
    bool is_summed = anemo_interrupt_is_hidden() && !(levels->own & 1);
    if (is_summed) {
        anemo_end_hidden_interrupt();
        levels->depth--;
        levels->own >>= 1;
        if (levels->own | levels->role)
            anemo_update_load();
    }
    anemo_port_unlock(key);
    return is_summed;
}

/* An interrupt of the recorder's, or its work inside another. `outside` is the kind of cost that it
 * takes to get there and back, or ANEMO_COST_NONE. */
ANEMO_UNTRACED void anemo_enter_own(enum anemo_cost outside);

/* Ends either. An interrupt that is not `news`, and that made no event, waits in the ring for one
 * that is: a timer's that only counts a wrap, say. */
ANEMO_UNTRACED void anemo_leave(bool news);

ANEMO_UNTRACED void anemo_change_role(uint32_t thread, enum anemo_role role,
                                      enum anemo_switch_reason reason);

/* A short way for a switch that is summed. Where it returns false, call anemo_switch_to(). What a
 * change of role costs falls on the idle thread, as no calibration covers it. */
ANEMO_INLINE_ bool anemo_switch_summed(uint32_t thread, enum anemo_role role)
{
    struct anemo_levels *levels = anemo_these_levels();
    if (!anemo_switches_are_summed() || !anemo_recording(ANEMO_CLASS_THREADS) ||
        (ANEMO_PLACES > 1 && (role == ANEMO_ROLE_RECORDER || levels->role == ANEMO_ROLE_RECORDER)))
        return false;
    anemo_lock_key key = anemo_port_lock();
    if (levels->role) {
        levels->role = ANEMO_ROLE_APPLICATION;
        anemo_update_load();
    }
    bool is_summed = anemo_sum_switch(thread);
    if (is_summed)
        anemo_this_ring()->thread = thread;
    if (role) {
        levels->role = (uint8_t)role;
        anemo_update_load();
    }
    anemo_port_unlock(key);
    return is_summed;
}

/* `thread` runs from now on, and `reason` says why the one before it stopped. */
ANEMO_INLINE_ void anemo_switch_to(uint32_t thread, enum anemo_role role,
                                   enum anemo_switch_reason reason)
{
    if ((role | anemo_these_levels()->role) == ANEMO_ROLE_APPLICATION)
        anemo_thread_switch(thread, reason);
    else
        anemo_change_role(thread, role, reason);
}

/* In place of both, for a kernel that holds the lock as it switches, and has no thread of the
 * recorder's. */
ANEMO_INLINE_ void anemo_switch_locked(uint32_t thread, enum anemo_role role,
                                       enum anemo_switch_reason reason)
{
    struct anemo_levels *levels = anemo_these_levels();
    if (__builtin_expect(levels->role, false)) {
        levels->role = ANEMO_ROLE_APPLICATION;
        anemo_update_load();
    }
    if (anemo_recording(ANEMO_CLASS_THREADS) && !anemo_sums_switch(thread, reason))
        anemo_put_record(ANEMO_KIND_(thread_switch), thread, reason);
    anemo_this_ring()->thread = thread;
    if (__builtin_expect(role, false)) {
        levels->role = (uint8_t)role;
        anemo_update_load();
    }
}

/* The caller holds the lock. Adds sixteenths of a tick to the recorder's time. */
ANEMO_UNTRACED void anemo_charge_locked(uint32_t cost);

/* For the slow path. A record of the recorder's own needs no notes around it, as its level's time
 * is stated later. The host adds the record's cost to that, so it is taken off here. */
ANEMO_INLINE_ bool anemo_slips_in(struct anemo_ring *ring, uint32_t now, size_t size)
{
    const struct anemo_costs *cost = &anemo_recorder.costs[ANEMO_COST_PLAIN];
    if (!ring->unstated_entries || ring->entered_at == ANEMO_COVERED || !anemo_is_own() ||
        anemo_interrupt_is_hidden() || !anemo_fits(ring, size) || anemo_stamp_is_stale(ring, now))
        return false;
    uint32_t ticks = (uint32_t)(cost->before + cost->after) / ANEMO_COST_SCALE;
    if (now - ring->entered_at > ticks && !anemo_thread_is_hidden())
        ring->entered_at += ticks;
    ring->limit = (uintptr_t)ring->cursor + 1;
    return true;
}

#else
#define anemo_is_own() false
#define anemo_slips_in(ring, now, size) false
#endif

#endif

#include "levels.h"

#if ANEMO_STEPS

#include "alignment.h"
#include "calibrate.h"

struct anemo_levels anemo_levels[ANEMO_CPUS];

static uint16_t own_cost; /* sixteenths of a tick that a level of the recorder's takes unseen */

/* What a record of that time takes: as much as an event, less its lock and its clock. */
static uint16_t stating_ticks;

/* The caller holds the lock. What is left over counts the next time. */
ANEMO_INLINE_ uint32_t whole_ticks(uint32_t sixteenths)
{
    struct anemo_levels *levels = anemo_these_levels();
    sixteenths += levels->remainder;
    levels->remainder = sixteenths % ANEMO_COST_SCALE;
    return sixteenths / ANEMO_COST_SCALE;
}

void anemo_charge_locked(uint32_t cost)
{
    struct anemo_ring *ring = anemo_this_ring();
    if (!ring->unstated_entries)
        ring->overhead[ANEMO_PLACE_INLINE] += whole_ticks(cost);
    ring->limit = 0;
}

ANEMO_INLINE_ bool is_idle(const struct anemo_levels *levels)
{
    return !levels->depth && levels->role == ANEMO_ROLE_IDLE;
}

/* The caller holds the lock. Only an interrupt ends a sleep, and it then finds the CPU idle. */
ANEMO_INLINE_ uint32_t read_clock_on_entry(const struct anemo_levels *levels)
{
#ifdef ANEMO_PORT_COUNTS_CYCLES
    if (is_idle(levels) && ANEMO_PORT_COUNTS_CYCLES())
        return anemo_align_clock(true);
#endif
    (void)levels;
    return anemo_port_clock();
}

/* The caller holds the lock. Busy is neither idle nor in the recorder. */
ANEMO_INLINE_ void note_load(struct anemo_levels *levels, bool busy, uint32_t now)
{
    if (ANEMO_FOLLOWS_LOAD) {
        if (levels->is_busy)
            levels->busy += now - levels->since;
        levels->since = now;
        levels->is_busy = busy;
    }
}

ANEMO_INLINE_ bool is_busy(const struct anemo_levels *levels)
{
    return !(levels->own & 1) && !is_idle(levels);
}

ANEMO_LOCAL __attribute__((noinline)) void change_load(struct anemo_levels *levels)
{
    ANEMO_WITH_LOCK(note_load(levels, is_busy(levels), anemo_port_clock()));
}

ANEMO_INLINE_ void update_load(struct anemo_levels *levels)
{
    if (ANEMO_FOLLOWS_LOAD && levels->is_busy != is_busy(levels))
        change_load(levels);
}

ANEMO_INLINE_ uint32_t cost_of_own(enum anemo_cost outside)
{
    const struct anemo_costs *costs = anemo_recorder.costs;
    return own_cost +
           (outside == ANEMO_COST_NONE ? 0 : costs[outside].before + costs[outside].after);
}

void anemo_enter_own(enum anemo_cost outside)
{
    struct anemo_levels *levels = anemo_these_levels();
    anemo_lock_key key = anemo_port_lock();
    uint32_t now = read_clock_on_entry(levels);
    uint32_t lead = whole_ticks(cost_of_own(outside));
    anemo_enter_locked(ANEMO_PLACE_INLINE, now - lead);
    if (ANEMO_FOLLOWS_LOAD && levels->is_busy)
        levels->busy -= lead;
    note_load(levels, false, now);
    if (ANEMO_CPU_BUDGET && !levels->own)
        levels->own_since = now - lead;
    levels->own = levels->own << 1 | 1;
    levels->depth++;
    anemo_port_unlock(key);
}

void anemo_become_busy(void)
{
    struct anemo_levels *levels = anemo_these_levels();
    levels->since = read_clock_on_entry(levels);
    levels->is_busy = true;
}

void anemo_update_load(void)
{
    struct anemo_levels *levels = anemo_these_levels();
    if (ANEMO_FOLLOWS_LOAD && levels->is_busy != is_busy(levels))
        note_load(levels, !levels->is_busy, anemo_port_clock());
}

/* Whether it is news is known only at its end, which also keeps the wake-up out of its latency. */
void anemo_show_interrupt(int number)
{
    struct anemo_levels *levels = anemo_these_levels();
    struct anemo_ring *ring = anemo_this_ring();
    if (anemo_recording(ANEMO_CLASS_INTERRUPTS)) {
        levels->undecided = true;
        anemo_emit_locked(ANEMO_KIND_(interrupt_enter), (uint32_t)number, 0);
        levels->undecided = false;
        ring->interrupt_depth++;
    }
    levels->events_at_entry = ring->events;
}

ANEMO_LOCAL __attribute__((noinline)) void exit_while_listening(struct anemo_levels *levels,
                                                                bool news)
{
    struct anemo_ring *ring = anemo_this_ring();
    bool made_events = ring->events != levels->events_at_entry;
    levels->undecided = true;
    anemo_interrupt_exit();
    levels->undecided = false;
    anemo_lock_key key = anemo_port_lock();
    if ((news && anemo_recording(ANEMO_CLASS_INTERRUPTS)) || made_events)
        anemo_hear_news();
    else
        ring->limit = 0;
    anemo_port_unlock(key);
}

/* The caller holds the lock. Spares the application's next event the slow path, where nothing else
 * calls for that. The recorder's time goes on adding to one record until an event follows it. */
ANEMO_INLINE_ void state_overhead(struct anemo_levels *levels, uint32_t now)
{
    const size_t size = ANEMO_KIND_(overhead) >> 8;
    struct anemo_ring *ring = anemo_this_ring();
    if (anemo_steps.listening || !anemo_steps.started || ring->unstated_entries ||
        anemo_has_hidden() || anemo_has_shed(ring) ||
        (ANEMO_PLACES > 1 && ring->overhead[ANEMO_PLACES - 1]) ||
        !anemo_fits(ring, size + ANEMO_SHORT_RECORD) || anemo_stamp_is_stale(ring, now))
        return;
    uint32_t ticks = ring->overhead[ANEMO_PLACE_INLINE] + stating_ticks;
    uint8_t *record = ring->cursor;
    bool adds = ring->events == levels->events_at_overhead && record != ring->open->records;
    if (adds) {
        record -= size;
        ticks += ANEMO_WORD_AT(record + ANEMO_RECORD_HEADER);
    }
    ANEMO_WORD_AT(record) = ANEMO_ID_overhead | now << 8;
    ANEMO_WORD_AT(record + ANEMO_RECORD_HEADER) = ticks;
    record[size - 1] = ANEMO_PLACE_INLINE;
    if (!adds)
        anemo_commit(ring, record + size);
    levels->events_at_overhead = ring->events;
    ring->overhead[ANEMO_PLACE_INLINE] = 0;
    anemo_open_hot_path(ring);
}

void anemo_leave(bool news)
{
    struct anemo_levels *levels = anemo_these_levels();
    if (!levels->depth) /* it began before the recorder did */
        return;
    if (levels->own & 1) {
        anemo_lock_key key = anemo_port_lock();
        uint32_t now = anemo_port_clock();
        bool is_unstated = anemo_this_ring()->unstated_entries;
        anemo_exit_locked(now);
        if (is_unstated)
            state_overhead(levels, now);
        levels->own >>= 1;
        levels->depth--;
        note_load(levels, is_busy(levels), now);
        if (!levels->own)
            anemo_spend(now - levels->own_since);
        anemo_port_unlock(key);
    } else {
        if (anemo_steps.listening && !anemo_interrupt_is_hidden())
            exit_while_listening(levels, news);
        else
            anemo_interrupt_exit();
        levels->own >>= 1;
        levels->depth--;
        update_load(levels);
    }
}

/* A thread of the recorder's appears in no switch. */
void anemo_change_role(uint32_t thread, enum anemo_role role, enum anemo_switch_reason reason)
{
    struct anemo_levels *levels = anemo_these_levels();
    bool was_own = ANEMO_PLACES > 1 && levels->role == ANEMO_ROLE_RECORDER;
    bool own = ANEMO_PLACES > 1 && role == ANEMO_ROLE_RECORDER;
    if (was_own)
        anemo_recorder_exit();
    else
        levels->reason = (uint8_t)reason;
    levels->role = (uint8_t)role;
    if (ANEMO_PLACES > 1)
        levels->own = (levels->own & ~(1U << levels->depth)) | (uint32_t)own << levels->depth;
    update_load(levels);
    if (own)
        ANEMO_WITH_LOCK(anemo_enter_locked(
            ANEMO_PLACE_THREAD,
            anemo_port_clock() - whole_ticks(cost_of_own(ANEMO_COST_OUTSIDE_SWITCH))));
    else if (!was_own || thread != anemo_this_ring()->thread ||
             levels->reason != ANEMO_SWITCH_PREEMPTED)
        anemo_thread_switch(thread, levels->reason);
}

ANEMO_PROBE(nothing, (void)0)
ANEMO_PROBE(clock, (void)anemo_read_clock())
ANEMO_PROBE(own, anemo_enter_own(ANEMO_COST_NONE); anemo_leave(false))

void anemo_calibrate_levels(const struct anemo_setup *setup)
{
    struct anemo_measurement empty;
    struct anemo_measurement own;
    struct anemo_measurement clock;
    (void)setup;
    anemo_measure(probe_nothing, 0, &empty);
    anemo_measure(probe_own, 0, &own);
    if (own.total - empty.total <= UINT16_MAX) /* and not below zero */
        own_cost = (uint16_t)(own.total - empty.total);
    anemo_measure(probe_clock, 0, &clock);
    const struct anemo_costs *event = &anemo_recorder.costs[ANEMO_COST_PLAIN];
    uint32_t writing = event->before + event->after - (clock.total - empty.total);
    if (writing <= UINT16_MAX)
        stating_ticks = (uint16_t)(writing / ANEMO_COST_SCALE);
}

#endif

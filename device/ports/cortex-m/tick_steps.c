/* The start, interrupts, and when steps run: after a tick, or at a switch to a thread that is no
 * more urgent. Both are the least urgent exceptions, and the kernel is never asked for either. */
#include "alignment.h"
#include "calibrate.h"
#include "drain.h"
#include "levels.h"
#include "vectors.h"

#ifdef ANEMO_TICK_HZ

#define PENDSV_PRIORITY (0xFFU << 16)
#define SYSTEM_PRIORITIES ANEMO_REGISTER(0xE000ED20)
#define ANYTHING_PENDING (ANEMO_PENDSV_IS_PENDING | ANEMO_SYSTICK_IS_PENDING)

enum {
    STEPS_IN_A_ROW = ANEMO_TICK_HZ < 1000 ? 8000 / ANEMO_TICK_HZ : 8,
    LOOK_TICKS = ANEMO_TICK_HZ / 10 + 1, /* for a debugger's command, and the clock's wraps */
    PATIENCE_MS = 1000                   /* of a flush, for a link that takes nothing */
};

volatile bool anemo_step_is_wanted;
uint8_t anemo_switches_to_time = 5;
static uint32_t ticks_to_step = 1;
static bool is_planned, is_asleep, has_slept_a_tick, has_ticked, may_step;
static volatile anemo_handler *table;
static uint16_t way_to_hooks; /* on either side, in sixteenths of a tick */

/* It goes on while the CPU is idle, and for `most` steps while packets wait. */
ANEMO_LOCAL void run_steps(uint32_t most)
{
    uint32_t wait;
    anemo_enter_own(ANEMO_COST_NONE);
    do {
        anemo_step_is_wanted = false;
        wait = anemo_step();
        if (!wait)
            anemo_step_is_wanted = true;
    } while (
        anemo_step_is_wanted && !(ANEMO_ICSR & ANYTHING_PENDING) &&
        ((most > 1 && anemo_levels->role == ANEMO_ROLE_IDLE) || (anemo_steps.pressed && --most)));
    is_planned = wait != ANEMO_NEVER;
    ticks_to_step =
        is_planned ? wait / (anemo_recorder.clock_hz / ANEMO_TICK_HZ + 1) + 1 : LOOK_TICKS;
    anemo_leave(false);
}

/* Where the kernel's lists are in order, and it is about to open interrupts or has just shut them.
 */
ANEMO_LOCAL void run_steps_unlocked(uint32_t most)
{
    anemo_lock_key key = anemo_port_lock();
    anemo_port_unlock(0);
    __asm__ volatile("isb" : : : "memory"); /* an interrupt that waited may wake a thread */
    if (!(ANEMO_ICSR & ANYTHING_PENDING))
        run_steps(most);
    anemo_port_unlock(key);
}

void anemo_step_at_switch(void)
{
    run_steps_unlocked(STEPS_IN_A_ROW);
}

ANEMO_LOCAL __attribute__((noinline)) uint32_t ticks_since_last_call(void)
{
    static uint32_t last;
    uint32_t before = last;
    last = anemo_port_clock();
    return last - before;
}

ANEMO_LOCAL void set_switch_cost(uint16_t half)
{
    anemo_recorder.costs[ANEMO_COST_OUTSIDE_SWITCH] = (struct anemo_costs){half, half};
#if ANEMO_TOTALS
    anemo_totals.costs.change += 2 * half;
    anemo_totals.costs.change_before += half;
#endif
    anemo_describe();
}

/* The kernel's PendSV cannot run at the start, where the other costs are measured. */
void anemo_time_switch(void)
{
    static uint32_t least = UINT16_MAX / ANEMO_COST_SCALE;
    uint32_t ticks = ticks_since_last_call();
    least = ticks < least ? ticks : least;
    if (--anemo_switches_to_time) {
        ANEMO_ICSR = ANEMO_PENDSV_IS_PENDING;
        ticks_since_last_call();
        return;
    }
    ticks_since_last_call();
    ticks = ticks_since_last_call();
    if (ticks < least && least < UINT16_MAX / ANEMO_COST_SCALE)
        set_switch_cost((uint16_t)((least - ticks) * ANEMO_COST_SCALE / 2));
}

ANEMO_INLINE_ void count_ticks(uint32_t ticks)
{
    if (ticks >= ticks_to_step)
        anemo_step_is_wanted = true;
    else
        ticks_to_step -= ticks;
}

/* A thread that has just been given the CPU is left to get going. */
ANEMO_INLINE_ bool thread_is_new(void)
{
    static uint32_t last_thread;
    bool is_new = last_thread != anemo_this_ring()->thread && anemo_levels->role != ANEMO_ROLE_IDLE;
    last_thread = anemo_this_ring()->thread;
    return is_new;
}

void anemo_tick(bool is_bad_time)
{
    may_step = !thread_is_new() && !is_asleep && !is_bad_time; /* here, in no thread's time */
    anemo_clock_ticks();
    count_ticks(1);
    has_slept_a_tick = is_asleep;
    has_ticked = anemo_levels->depth;
    if (!has_ticked && may_step && anemo_step_is_wanted) /* no exit hook will follow */
        run_steps_unlocked(1);
}

__attribute__((noinline)) void anemo_enter_handler(int number)
{
    anemo_enter_interrupt(number);
}

/* A tick is no news in itself. Nor is any interrupt while the link is busy: it may be the link's.
 */
__attribute__((noinline)) void anemo_exit_handler(int number)
{
    if (!anemo_leave_summed())
        anemo_leave(number != ANEMO_SYSTICK && !has_ticked && !anemo_recorder.sending);
}

ANEMO_INLINE_ void step_after_tick(void)
{
    has_ticked = false;
    if (may_step && anemo_step_is_wanted && !(ANEMO_ICSR & ANYTHING_PENDING))
        run_steps(STEPS_IN_A_ROW);
}

ANEMO_LOCAL void on_interrupt(void)
{
    int number = anemo_interrupt_number();
    if (ANEMO_PORT_ABOVE_LOCK()) {
        anemo_late_status |= ANEMO_STATUS_UNSEEN_INTERRUPTS;
        anemo_unhook_interrupt(number);
        anemo_handlers[number]();
        return;
    }
    if (number == ANEMO_SYSTICK && !anemo_recording(ANEMO_CLASS_INTERRUPTS))
        (void)anemo_port_clock(); /* to see the wrap before the handler does */
    anemo_enter_handler(number);
    if (number != ANEMO_PENDSV) /* that one comes here only to be measured */
        anemo_handlers[number]();
    anemo_exit_handler(number);
    if (has_ticked && !anemo_levels->depth)
        step_after_tick();
}

/* A sleep is a span, but no news, or sending it would lead to the next. */
ANEMO_LOCAL void record_sleep(uint32_t kind)
{
    if (anemo_recording(ANEMO_CLASS_POWER) && !anemo_gives_way(ANEMO_RANK_KERNEL_CALLS))
        ANEMO_WITH_LOCK(ANEMO_AS_OWN(anemo_emit_(kind, 0, ANEMO_OPERATION_power_state)));
}

uint32_t anemo_sleep_begins(uint32_t ticks, uint32_t least)
{
    static struct anemo_name name;
    if (!name.text)
        anemo_set_name(&name, ANEMO_NAME_NUMBER, ANEMO_NUMBER_KEY(ANEMO_OPERATION_power_state, 0),
                       "tickless");
    if (anemo_step_is_wanted || anemo_tick_is_near())
        return 0;
    if (is_planned && ticks > ticks_to_step)
        ticks = ticks_to_step > least ? ticks_to_step : least;
    record_sleep(ANEMO_KIND_(kernel_begin));
    anemo_clock_sleeps(ticks);
    is_asleep = true;
    has_slept_a_tick = false;
    return ticks;
}

void anemo_sleep_ends(uint32_t skipped, bool pended)
{
    anemo_lock_key key = anemo_port_lock();
    if (is_asleep) {
        is_asleep = false;
        skipped += pended && !has_slept_a_tick;
        anemo_clock_wakes(skipped);
        (void)anemo_align_clock(true);
        count_ticks(skipped);
        record_sleep(ANEMO_KIND_(kernel_end));
    }
    anemo_port_unlock(key);
}

/* A piece at a time under the lock, so that no thread is preempted while it holds the drain. */
bool anemo_flush_some(void)
{
    uint32_t began = anemo_port_clock();
    bool progress = false;
    do {
        ANEMO_WITH_LOCK(progress = anemo_recorder.drain_free && anemo_drain_once(0));
    } while (!progress && anemo_recorder.drain_free && anemo_recorder.sending &&
             anemo_port_clock() - began < anemo_ticks_in_ms(PATIENCE_MS));
    return progress;
}

ANEMO_LOCAL void raise_interrupt(void)
{
    ANEMO_ICSR = ANEMO_PENDSV_IS_PENDING;
    __asm__ volatile("dsb\n\tisb" : : : "memory");
    ANEMO_ICSR = ANEMO_CLEAR_PENDSV;
}

ANEMO_LOCAL void do_nothing(void)
{
}

/* What is measured around the hooks is an exception, and the way through on_interrupt(). */
void anemo_measure_way_to_hooks(const struct anemo_setup *setup)
{
    const struct anemo_costs *outside = &anemo_recorder.costs[ANEMO_COST_OUTSIDE_HOOKS];
    struct anemo_measurement taken;
    struct anemo_measurement only_raised;
    if (!setup->raise_interrupt)
        return;
    table[ANEMO_PENDSV] = do_nothing;
    anemo_measure(raise_interrupt, 0, &taken);
    ANEMO_WITH_LOCK(anemo_measure(raise_interrupt, 0, &only_raised));
    uint32_t half_an_exception = (taken.total - only_raised.total) / 2;
    if (half_an_exception < outside->before)
        way_to_hooks = (uint16_t)(outside->before - half_an_exception);
}

/* That way is the recorder's time, and only the exception is the interrupt's. */
ANEMO_LOCAL void count_way_as_hooks(void)
{
    struct anemo_costs *costs = anemo_recorder.costs;
    costs[ANEMO_COST_INTERRUPT_ENTER].before += way_to_hooks;
    costs[ANEMO_COST_INTERRUPT_EXIT].after += way_to_hooks;
    costs[ANEMO_COST_OUTSIDE_HOOKS].before -= way_to_hooks;
    costs[ANEMO_COST_OUTSIDE_HOOKS].after -= way_to_hooks;
#if ANEMO_TOTALS
    anemo_totals.costs.hooks += 2 * way_to_hooks;
    anemo_totals.costs.inside = (int16_t)(anemo_totals.costs.inside + 2 * way_to_hooks);
    anemo_totals.costs.entered = (int16_t)(anemo_totals.costs.entered + way_to_hooks);
#endif
}

/* The kernel has no use for PendSV until the scheduler starts. */
void anemo_start_once(void)
{
    if (anemo_recorder.clock_hz)
        return;
    table = anemo_move_vectors(on_interrupt);
    struct anemo_setup setup = {.clock_hz = anemo_choose_clock(), .write = anemo_transport.write};
    SYSTEM_PRIORITIES |= PENDSV_PRIORITY;
    if (table) {
        table[ANEMO_PENDSV] = on_interrupt;
        setup.raise_interrupt = raise_interrupt;
    } else {
        anemo_late_status |= ANEMO_STATUS_UNSEEN_INTERRUPTS;
    }
    anemo_start(&setup);
    ANEMO_WITH_LOCK(count_way_as_hooks());
    anemo_unhook_interrupt(ANEMO_PENDSV);
    ANEMO_INTERRUPT_NAME(ANEMO_SYSTICK, "SysTick");
    if (anemo_transport.start)
        anemo_transport.start();
    ANEMO_WITH_LOCK(anemo_start_steps());
}

#endif

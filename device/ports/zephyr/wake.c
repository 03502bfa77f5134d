/* When and where steps run. On a Cortex-M that is PendSV, and elsewhere the end of an interrupt. A
 * timer brings about either, and is armed only while there is work. */
#include <timeout_q.h>

#include "zephyr_port.h"

#ifdef ANEMO_HAS_TRY_ABORT_TIMEOUT
#define z_abort_timeout z_try_abort_timeout
#endif

#if defined(CONFIG_TICKLESS_KERNEL) && !defined(CONFIG_SMP) &&                               \
    !defined(CONFIG_TIMEOUT_BACKEND_MINHEAP) && !defined(CONFIG_TIMEOUT_BACKEND_SKIPLIST) && \
    !defined(CONFIG_TIMEOUT_BACKEND_WHEEL) && !defined(CONFIG_TIMEOUT_BACKEND_BUCKET)
#define TIMEOUTS_IN_ONE_LIST 1
#else
#define TIMEOUTS_IN_ONE_LIST 0
#endif

enum {
    MAX_STEPS_IN_AN_INTERRUPT = 64
};

volatile bool anemo_step_is_wanted, anemo_has_just_switched;

struct anemo_timer anemo_timer;

static uint32_t fires_by;       /* on the recorder's clock */
static uint32_t ticks_per_tick; /* of that clock, in one of the kernel's */
static bool fires_soon;

bool anemo_first_timer_is_due_alone(void)
{
#if TIMEOUTS_IN_ONE_LIST
    if (!anemo_timer.list)
        return false;
    const struct _timeout *next =
        anemo_timer.timeout.node.next == anemo_timer.list
            ? NULL
            : CONTAINER_OF(anemo_timer.timeout.node.next, struct _timeout, node);
    /* An interrupt that serves both is the longest there is, so that case is seen with no call. */
    if (next && next->dticks <= 1)
        return false;
    anemo_recorder_enter(ANEMO_PLACE_INLINE); /* asking the kernel is slow */
    /* SysTick has no other users, and after a short period it may fire once more for nothing. */
    bool is_ours = (IS_ENABLED(CONFIG_CORTEX_M_SYSTICK) && fires_soon) ||
                   z_timeout_remaining(&anemo_timer.timeout) <= 0;
    bool is_alone = is_ours && (!next || z_timeout_remaining(next) > 1);
    anemo_recorder_exit();
    return is_alone;
#else
    return false;
#endif
}

ANEMO_INLINE_ void pend_step(void)
{
#if ANEMO_STEPS_IN_PENDSV
    if (IS_ENABLED(CONFIG_SCHED_THREAD_USAGE_ANALYSIS))
        anemo_step_is_pended = true;
    SCB->ICSR = SCB_ICSR_PENDSVSET_Msk;
#endif
}

/* A thread that has just been given the CPU is left to get going, if a step is sure to come. */
ANEMO_LOCAL void pend_step_in_good_time(void)
{
    if (!anemo_has_just_switched || !fires_soon || anemo_these_levels()->role == ANEMO_ROLE_IDLE)
        pend_step();
    anemo_has_just_switched = false;
}

ANEMO_LOCAL void on_timer(struct _timeout *unused);

ANEMO_LOCAL void add_timeout(uint32_t ticks, bool is_soon)
{
    fires_by = anemo_port_clock() + (ticks + 1) * ticks_per_tick;
    fires_soon = is_soon;
    z_add_timeout(&anemo_timer.timeout, on_timer, K_TICKS(ticks));
}

ANEMO_LOCAL void on_timer(struct _timeout *unused)
{
    ARG_UNUSED(unused);
    if (ANEMO_STEPS_IN_PENDSV) /* here it is cheap, and an urgent thread may keep the step away */
        add_timeout(k_ms_to_ticks_ceil32(ANEMO_SOON_MS), true);
    anemo_step_is_wanted = true;
    anemo_note_timer_interrupt();
    pend_step_in_good_time();
    if (!ANEMO_STEPS_IN_PENDSV && !anemo_these_levels()->depth) /* no exit hook will follow */
        anemo_run_steps(ANEMO_COST_NONE);
}

/* The timer is a little late on purpose: a busy system gives a step for free before it fires. */
ANEMO_LOCAL void arm(uint32_t wait)
{
    uint32_t soon = anemo_ticks_in_ms(ANEMO_SOON_MS);
    uint32_t ticks = wait <= soon ? wait / ticks_per_tick : (wait + wait / 8) / ticks_per_tick + 1;
    if (!ANEMO_STEPS_IN_PENDSV && !anemo_these_levels()->depth)
        ticks = MAX(ticks, 1); /* from the timer's own callback, 0 may be due at once */
    if (!z_is_inactive_timeout(&anemo_timer.timeout)) {
        uint32_t left = fires_by - anemo_port_clock();
        if (left <= (ticks + 1) * ticks_per_tick &&
            left >= (wait <= soon ? wait / 2 : wait + ticks_per_tick))
            return;
        z_abort_timeout(&anemo_timer.timeout);
    }
    add_timeout(ticks, wait <= anemo_ticks_in_ms(ANEMO_FLUSH_MS));
}

ANEMO_LOCAL bool debugger_is_attached(void)
{
#ifdef CONFIG_ARMV7_M_ARMV8_M_MAINLINE
    return *(volatile uint32_t *)0xE000EDF0 & 1; /* DHCSR: C_DEBUGEN */
#else
    return false;
#endif
}

ANEMO_LOCAL void plan(uint32_t wait)
{
    uint32_t soon = anemo_ticks_in_ms(ANEMO_SOON_MS);
    /* A probe's commands come with no interrupt, and it keeps the chip awake anyway. */
    if (wait == ANEMO_NEVER && ANEMO_COMMANDS && !ANEMO_UART && debugger_is_attached())
        wait = anemo_ticks_in_ms(CONFIG_ANEMO_THREAD_PERIOD_MS);
    if (wait <= soon)
        anemo_step_is_wanted = true;
    if (wait != ANEMO_NEVER) {
        arm(wait ? wait : soon);
    } else {
        fires_soon = false;
        z_abort_timeout(&anemo_timer.timeout);
    }
}

void anemo_request_step(void)
{
    anemo_step_is_wanted = true;
#if ANEMO_STEPS_IN_PENDSV
    /* PendSV looks at the flag before it ends. And a switch that is due must come when the kernel
     * asks for it, not sooner. */
    uint32_t exception = __get_IPSR();
    if (exception ? exception != 16 + PendSV_IRQn : !anemo_switch_is_pending())
        pend_step_in_good_time();
#else
    if (!anemo_these_levels()->depth && !anemo_is_stopping)
        arm(0);
#endif
}

void anemo_look_for_commands(void)
{
    anemo_step_is_wanted = true;
    pend_step();
}

ANEMO_INLINE_ bool interrupt_is_pending(void)
{
#ifdef CONFIG_RISCV
    return csr_read(mip) & csr_read(mie);
#else
    return false;
#endif
}

/* One step at a time, unless nothing else wants the CPU or the ring is filling up. */
ANEMO_INLINE_ bool may_go_on(uint32_t wait, unsigned steps)
{
    if (IS_ENABLED(CONFIG_ARCH_POSIX)) /* where code takes no time */
        return !wait;
    bool is_idle = anemo_these_levels()->role == ANEMO_ROLE_IDLE;
    return (anemo_step_is_wanted || (!wait && (is_idle || anemo_steps.pressed))) &&
           !anemo_switch_is_pending() &&
           (ANEMO_STEPS_IN_PENDSV ||
            (steps < MAX_STEPS_IN_AN_INTERRUPT && !interrupt_is_pending()));
}

void anemo_run_steps(enum anemo_cost outside)
{
    if (anemo_is_stopping)
        return;
    anemo_has_just_switched = false;
    anemo_serve_console();
    anemo_enter_own(outside);
    uint32_t wait = 0;
    bool goes_on = !ANEMO_STEPS_IN_PENDSV || !anemo_switch_is_pending();
    for (unsigned steps = 1; goes_on; steps++) {
        anemo_step_is_wanted = false;
        wait = anemo_step();
        goes_on = may_go_on(wait, steps) && !anemo_console_waits();
    }
    bool again = anemo_step_is_wanted || anemo_console_waits();
    if (ANEMO_STEPS_IN_PENDSV && anemo_switch_is_pending())
        anemo_step_is_wanted = true; /* the switch sees to the timer */
    else if (ANEMO_STEPS_IN_PENDSV)
        plan(again ? 0 : wait);
    else
        ANEMO_WITH_LOCK(plan(again || anemo_step_is_wanted ? 0 : wait));
    anemo_leave(false);
    if (again || anemo_switch_is_pending())
        pend_step();
}

/* Where a step would be in an urgent thread's way, the timer sees to it. */
void anemo_put_off_steps(void)
{
#if ANEMO_STEPS_IN_PENDSV
    ANEMO_WITH_LOCK(if (!anemo_switch_is_pending()) SCB->ICSR = SCB_ICSR_PENDSVCLR_Msk);
#endif
    bool is_pressing = anemo_recorder.write && !anemo_saves_time();
    if (is_pressing ? fires_soon : !z_is_inactive_timeout(&anemo_timer.timeout))
        return;
    anemo_enter_own(ANEMO_COST_NONE);
    z_abort_timeout(&anemo_timer.timeout);
    add_timeout(k_ms_to_ticks_ceil32(ANEMO_FLUSH_MS), true);
    anemo_leave(false);
}

void anemo_start_timer(uint32_t clock_hz)
{
    ticks_per_tick = MAX(clock_hz / CONFIG_SYS_CLOCK_TICKS_PER_SEC, 1);
#if TIMEOUTS_IN_ONE_LIST
    /* The last in the list is followed by its head, and this early in the boot no other is later.
     */
    z_add_timeout(&anemo_timer.timeout, on_timer, K_TICKS(INT32_MAX / 2));
    anemo_timer.list = anemo_timer.timeout.node.next;
    z_abort_timeout(&anemo_timer.timeout);
#endif
}

/* The hooks for interrupts: which one this is, and whether it is the recorder's own. */
#include <timeout_q.h>

#include "late_timer.h"
#include "lines.h"
#include "zephyr_port.h"

enum {
    NO_INTERRUPT = INT16_MIN
};

#ifdef CONFIG_CORTEX_M_SYSTICK
#define timer_interrupt SysTick_IRQn
#else
static int16_t timer_interrupt = NO_INTERRUPT;
#endif

/* A bit for each depth of interrupt: set where the one that runs there is no news. */
static uint32_t needless[ANEMO_CPUS];

#if defined(CONFIG_RISCV) && DT_HAS_COMPAT_STATUS_OKAY(sifive_plic_1_0_0)
/* All devices share one cause, and the driver has not yet claimed the source. So take the first
 * that is pending. */
ANEMO_LOCAL int external_interrupt(int cause)
{
    enum {
        PENDING_OFFSET = 0x1000
    };
    const uintptr_t pending = DT_REG_ADDR(DT_INST(0, sifive_plic_1_0_0)) + PENDING_OFFSET;
    for (int word = 0; word * 32 < DT_PROP(DT_INST(0, sifive_plic_1_0_0), riscv_ndev); word++) {
        uint32_t sources = sys_read32(pending + 4 * word);
        if (sources)
            return ANEMO_FIRST_LINE + word * 32 + (int)find_lsb_set(sources) - 1;
    }
    return cause;
}
#else
#define external_interrupt(cause) (cause)
#endif

#ifdef CONFIG_ARCH_POSIX
int posix_get_current_irq(void);
#endif

ANEMO_INLINE_ int interrupt_number(void)
{
#if defined(CONFIG_CPU_CORTEX_M)
    return (int)__get_IPSR() - 16;
#elif defined(CONFIG_RISCV)
    int cause = (int)(csr_read(mcause) & CONFIG_RISCV_MCAUSE_EXCEPTION_MASK);
    return cause == RISCV_IRQ_MEXT ? external_interrupt(cause) : cause;
#elif defined(CONFIG_ARCH_POSIX)
    return posix_get_current_irq();
#else
    return 0;
#endif
}

void anemo_note_needless_interrupt(void)
{
    needless[anemo_port_cpu()] |= 1U << anemo_these_levels()->depth;
}

void anemo_note_timer_interrupt(void)
{
#ifndef CONFIG_CORTEX_M_SYSTICK
    timer_interrupt = (int16_t)interrupt_number();
#endif
}

/* A timeout so near that the timer reaches it with no wrap tells that without the kernel's sum. */
ANEMO_INLINE_ bool only_counts_a_wrap(void)
{
    const uint32_t half_of_24_bits = 1 << 23;
    const sys_dnode_t *list = anemo_timer.list;
    if (list && list->next != list &&
        CONTAINER_OF(list->next, struct _timeout, node)->dticks <
            k_cyc_to_ticks_floor32(half_of_24_bits))
        return false;
    return z_get_next_timeout_expiry() > 1;
}

/* While the link is busy, interrupts alone are no news: they may be its DMA controller's. */
ANEMO_LOCAL bool is_needless(int number)
{
    return anemo_recorder.sending || (number == timer_interrupt && only_counts_a_wrap());
}

void sys_trace_isr_enter(void)
{
    if (ANEMO_PORT_ABOVE_LOCK()) {
        anemo_late_status |= ANEMO_STATUS_UNSEEN_INTERRUPTS;
        return;
    }
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
        anemo_calls_change_context(1);
    int number = interrupt_number();
    if (number == timer_interrupt)
        check_timer(number);
    if (number == timer_interrupt ? anemo_timer_is_due_alone() : anemo_is_own_line(number))
        anemo_enter_own(ANEMO_COST_OUTSIDE_HOOKS);
    else if (anemo_enter_interrupt(number) && anemo_steps.listening && is_needless(number))
        anemo_note_needless_interrupt();
}

ANEMO_INLINE_ bool take_news(void)
{
    uint32_t bit = 1U << anemo_these_levels()->depth;
    bool news = !(needless[anemo_port_cpu()] & bit);
    needless[anemo_port_cpu()] &= ~bit;
    return news;
}

void sys_trace_isr_exit(void)
{
    if (ANEMO_PORT_ABOVE_LOCK())
        return;
    if (!anemo_leave_summed())
        anemo_leave(take_news());
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
        anemo_calls_change_context(-1);
    /* The CPU is awake anyway, so see whether a debugger has left a command. */
    if (ANEMO_COMMANDS && anemo_steps.asleep)
        anemo_look_for_commands();
    if (!ANEMO_STEPS_IN_PENDSV && anemo_step_is_wanted && !anemo_these_levels()->depth)
        anemo_run_steps(ANEMO_COST_NONE);
    note_waiting_interrupt();
}

void anemo_leave_interrupts(void)
{
    while (anemo_these_levels()->depth)
        sys_trace_isr_exit();
}

/* Before Zephyr 4.3, SysTick's handler may lack the hooks. This is nearly all that it does. */
#ifdef ANEMO_WRAP_ANNOUNCE
void __real_sys_clock_announce(int32_t ticks);

ANEMO_UNTRACED void __wrap_sys_clock_announce(int32_t ticks)
{
    bool is_systick = interrupt_number() == SysTick_IRQn;
    if (is_systick)
        sys_trace_isr_enter();
    __real_sys_clock_announce(ticks);
    if (is_systick)
        sys_trace_isr_exit();
}
#endif

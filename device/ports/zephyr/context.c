/* The hooks for interrupts and switches. The recorder's own thread and interrupts leave no events:
 * their time is added up as the recorder's. */
#include "zephyr_port.h"

#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>
#endif

enum {
    NO_INTERRUPT = INT16_MIN
};

struct anemo_cpu anemo_cpus[ANEMO_CPUS];
uint16_t anemo_visit_cost;

#if ANEMO_CPUS > 1
atomic_t anemo_port_locked;
#endif

/* A UART may have one line for sending and one for receiving. */
static int16_t own_interrupts[2] = {NO_INTERRUPT, NO_INTERRUPT};

#if defined(CONFIG_RISCV) && DT_HAS_COMPAT_STATUS_OKAY(sifive_plic_1_0_0)
/* All devices share one cause, and the driver has not yet claimed the source. So take the first
 * that is pending, numbered after the CPU's own causes. */
ANEMO_LOCAL int external_interrupt(int cause)
{
    enum {
        PENDING_OFFSET = 0x1000,
        FIRST_SOURCE = 32
    };
    const uintptr_t pending = DT_REG_ADDR(DT_INST(0, sifive_plic_1_0_0)) + PENDING_OFFSET;
    for (int word = 0; word * 32 < DT_PROP(DT_INST(0, sifive_plic_1_0_0), riscv_ndev); word++) {
        uint32_t sources = sys_read32(pending + 4 * word);
        if (sources)
            return FIRST_SOURCE + word * 32 + (int)find_lsb_set(sources) - 1;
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

#ifdef CONFIG_RISCV
static int16_t entered[ANEMO_CPUS]; /* a claimed source is no longer pending */
#endif

void anemo_own_interrupt(int number)
{
    if (number != own_interrupts[0]) {
        own_interrupts[1] = own_interrupts[0];
        own_interrupts[0] = (int16_t)number;
    }
}

void anemo_own_this_interrupt(void)
{
    if (anemo_this_cpu()->own & 1 || !k_is_in_isr())
        return;
#ifdef CONFIG_RISCV
    anemo_own_interrupt(entered[anemo_port_cpu()]);
#else
    anemo_own_interrupt(interrupt_number());
#endif
}

void anemo_charge_locked(enum anemo_place place, uint32_t cost)
{
    static uint32_t remainder;
    struct anemo_ring *ring = anemo_this_ring();
    remainder += cost;
    if (!ring->unstated_entries)
        ring->overhead[place] += remainder / ANEMO_COST_SCALE;
    remainder %= ANEMO_COST_SCALE;
    ring->limit = 0;
}

ANEMO_LOCAL __attribute__((noinline)) void enter_recorder(enum anemo_place place,
                                                          enum anemo_cost outside)
{
    const struct anemo_costs *cost = &anemo_recorder.costs[outside];
    anemo_lock_key key = anemo_port_lock();
    anemo_charge_locked(place, cost->before + cost->after +
                                   (place == ANEMO_PLACE_THREAD ? anemo_visit_cost : 0));
    anemo_port_unlock(key);
    anemo_recorder_enter(place);
}

void sys_trace_isr_enter(void)
{
    if (IS_ENABLED(CONFIG_ANEMO_CLOCK_TIMING))
        anemo_clock_make_up_sleep();
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
        anemo_calls_change_context(1);
    struct anemo_cpu *cpu = anemo_this_cpu();
    int number = interrupt_number();
#ifdef CONFIG_RISCV
    entered[anemo_port_cpu()] = (int16_t)number;
#endif
    if (number == own_interrupts[0] || number == own_interrupts[1]) {
        cpu->own = cpu->own << 1 | 1;
        enter_recorder(ANEMO_PLACE_INLINE, ANEMO_COST_OUTSIDE_HOOKS);
    } else {
        cpu->own <<= 1;
        anemo_interrupt_enter(number);
    }
}

void sys_trace_isr_exit(void)
{
    struct anemo_cpu *cpu = anemo_this_cpu();
    uint32_t own = cpu->own;
    cpu->own = own >> 1;
    if (own & 1)
        anemo_recorder_exit();
    else
        anemo_interrupt_exit();
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
        anemo_calls_change_context(-1);
}

ANEMO_INLINE_ enum anemo_switch_reason reason_for_leaving(const struct k_thread *thread)
{
    uint8_t state = thread->base.thread_state;
    if (state & _THREAD_PENDING)
        return ANEMO_SWITCH_BLOCKED;
    if (state & (_THREAD_DEAD | _THREAD_DUMMY))
        return ANEMO_SWITCH_EXITED;
#ifdef _THREAD_SLEEPING
    if (state & _THREAD_SLEEPING)
        return ANEMO_SWITCH_ASLEEP;
#else
    if (state & _THREAD_SUSPENDED && sys_dnode_is_linked(&thread->base.timeout.node))
        return ANEMO_SWITCH_ASLEEP;
#endif
    return state & _THREAD_SUSPENDED ? ANEMO_SWITCH_SUSPENDED : ANEMO_SWITCH_PREEMPTED;
}

void anemo_hook_switch_(void)
{
    struct anemo_cpu *cpu = anemo_this_cpu();
    const struct _cpu *kernel = &_kernel.cpus[anemo_port_cpu()];
    struct k_thread *previous = cpu->thread;
    struct k_thread *next = kernel->current;
    if (next == previous)
        return;
    cpu->thread = next;
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
        anemo_calls_change_context(0);
    if (IS_ENABLED(CONFIG_ANEMO_CPU_LOAD) &&
        (next == kernel->idle_thread || previous == kernel->idle_thread))
        anemo_note_idle(next == kernel->idle_thread);

    bool was_own = cpu->own;
    cpu->own = next == &anemo_thread || anemo_transport_owns(next);
    if (!was_own && previous)
        cpu->reason = reason_for_leaving(previous);
    if (cpu->own) {
        if (IS_ENABLED(CONFIG_ANEMO_TRANSPORT_USB) && was_own) {
            anemo_recorder_exit();
            anemo_note_sleep();
        }
        enter_recorder(ANEMO_PLACE_THREAD, ANEMO_COST_OUTSIDE_SWITCH);
        return;
    }
    if (was_own) {
        anemo_recorder_exit();
        anemo_note_sleep();
        if (next == cpu->shown && cpu->reason == ANEMO_SWITCH_PREEMPTED)
            return;
    }
    cpu->shown = next;
    anemo_thread_switch((uintptr_t)next, cpu->reason);
}

void anemo_hook_ready_(struct k_thread *thread)
{
    if (thread == &anemo_thread)
        anemo_note_wake_up();
    else if (!anemo_transport_owns(thread))
        anemo_thread_ready((uintptr_t)thread);
}

void anemo_hook_priority_(struct k_thread *thread, int priority)
{
    if (thread != &anemo_thread && !anemo_transport_owns(thread))
        anemo_thread_priority((uintptr_t)thread, priority);
}

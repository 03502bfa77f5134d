/* Sending all that waits: when the application asks, and before a fatal error or a reboot. */
#include <zephyr/fatal.h>

#include "drain.h"
#include "kept.h"
#include "uart.h"
#include "zephyr_port.h"

enum {
    UART_FIFO_BYTES = 34 /* the deepest that is common, and what is on the wire */
};

bool anemo_is_stopping;

/* Returns whether that got anywhere. */
ANEMO_LOCAL bool drain_once(void)
{
    if (!anemo_claim_drain())
        return false;
    bool progress = anemo_drain_once(0);
    if (anemo_transport.poll)
        anemo_transport.poll();
    anemo_release_drain();
    return progress;
}

ANEMO_INLINE_ bool link_is_busy(void)
{
#if ANEMO_UART
    if (!anemo_uart_is_empty())
        return true;
#endif
    return anemo_recorder.sending;
}

/* A thread waits for the link. Elsewhere no callback can come, so what cannot be polled stays. */
bool anemo_flush_some(void)
{
    if (k_is_in_isr() || !anemo_interrupts_are_open()) {
        bool was_stopping = anemo_is_stopping;
        anemo_is_stopping = true;
        bool progress = drain_once();
        anemo_is_stopping = was_stopping;
        return progress;
    }
    k_sched_lock(); /* or a preemption would keep the drain from everyone */
    bool progress = drain_once();
    bool is_contended = ANEMO_CPUS > 1 && !anemo_recorder.drain_free;
    k_sched_unlock();
    if (!progress && link_is_busy() && ANEMO_UART != ANEMO_UART_BY_POLLING)
        k_msleep(1);
    return progress || is_contended || link_is_busy();
}

/* The caller has locked interrupts. A drain under way may never go on. */
ANEMO_LOCAL void drain_for_good(void (*drain)(void))
{
    bool was_free = anemo_recorder.drain_free;
    anemo_recorder.drain_free = true;
    drain();
    anemo_recorder.drain_free = was_free;
}

ANEMO_LOCAL void make_room_for_crash(void)
{
    anemo_put_off_description();
    while (anemo_this_ring()->free_count < 2 && drain_once()) {
    }
}

ANEMO_LOCAL void send_crash(unsigned int reason, const struct arch_esf *registers)
{
    if (ANEMO_POLICY == ANEMO_POLICY_DROP)
        drain_for_good(make_room_for_crash);
    anemo_record_fault(reason, registers);
    if (IS_ENABLED(CONFIG_ANEMO_TRANSPORT_RAM))
        anemo_freeze(true); /* also if the system goes on without that thread */
    else
        drain_for_good(anemo_flush_after_crash);
}

static const struct k_thread *faulted;

void anemo_survive_fault_of(const struct k_thread *thread)
{
    if (thread != faulted)
        return;
    faulted = NULL;
    anemo_expect_reset(false);
    anemo_is_stopping = false;
    anemo_lock_and_wake();
}

void __real_z_fatal_error(unsigned int reason, const struct arch_esf *registers);

ANEMO_UNTRACED void __wrap_z_fatal_error(unsigned int reason, const struct arch_esf *registers)
{
    unsigned int key = arch_irq_lock();
    bool first = !anemo_is_stopping && anemo_classes_;
    const struct k_thread *thread = _kernel.cpus[anemo_port_cpu()].current;
    faulted = thread;
    anemo_is_stopping = true;
    if (first)
        send_crash(reason, registers);
    arch_irq_unlock(key);
    __real_z_fatal_error(reason, registers);
    anemo_survive_fault_of(thread);
}

#ifdef CONFIG_REBOOT
FUNC_NORETURN void __real_sys_reboot(int type);

ANEMO_UNTRACED FUNC_NORETURN void __wrap_sys_reboot(int type)
{
    (void)arch_irq_lock();
    anemo_expect_reset(true);
    if (anemo_steps.started && !anemo_is_stopping) {
        anemo_is_stopping = true;
        drain_for_good(anemo_flush);
#if ANEMO_UART
        uint32_t began = anemo_port_clock();
        while (anemo_port_clock() - began < UART_FIFO_BYTES * anemo_uart_byte_ticks()) {
        }
#endif
    }
    __real_sys_reboot(type);
}
#endif

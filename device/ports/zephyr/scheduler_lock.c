/* The linker puts these around the kernel's two calls. Its hooks run with interrupts locked, and
 * where the thread may already have been preempted. */
#include "zephyr_port.h"

void __real_k_sched_lock(void);
void __real_k_sched_unlock(void);

/* The count goes down from 0. The idle thread takes the lock to sleep. */
ANEMO_INLINE_ bool holds_outermost_lock(void)
{
    const struct k_thread *thread = _kernel.cpus[anemo_port_cpu()].current;
    return thread->base.sched_locked == UINT8_MAX && thread->base.prio != K_IDLE_PRIO;
}

ANEMO_UNTRACED void __wrap_k_sched_lock(void)
{
    __real_k_sched_lock();
    if (holds_outermost_lock())
        anemo_scheduler_locked((uintptr_t)__builtin_return_address(0));
}

ANEMO_UNTRACED void __wrap_k_sched_unlock(void)
{
    if (holds_outermost_lock())
        anemo_scheduler_unlocks();
    __real_k_sched_unlock();
}

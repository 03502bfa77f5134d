/* Three faults for the report to find. */
#include "demo.h"

/* A priority inversion: the bus is guarded by a semaphore, which lends no priority to its holder.
 */

K_SEM_DEFINE(demo_bus, 1, 1);
K_SEM_DEFINE(demo_alarm, 0, 1);
K_SEM_DEFINE(demo_batch, 0, 1);

static void use_bus(uint32_t microseconds)
{
    ANEMO_SCOPE("use bus");
    k_sem_take(&demo_bus, K_FOREVER);
    demo_work(microseconds);
    k_sem_give(&demo_bus);
}

DEMO_THREAD(demo_urgent, 1)
{
    for (;;) {
        k_sem_take(&demo_alarm, K_FOREVER);
        use_bus(500);
    }
}

DEMO_THREAD(demo_cruncher, 6)
{
    for (;;) {
        k_sem_take(&demo_batch, K_FOREVER);
        ANEMO_SCOPE("crunch");
        demo_work(40000);
    }
}

DEMO_THREAD(demo_careless, 8)
{
    for (;;) {
        k_msleep(700);
        k_sem_take(&demo_bus, K_FOREVER);
        k_sem_give(&demo_alarm);
        k_sem_give(&demo_batch);
        demo_work(2000);
        k_sem_give(&demo_bus);
    }
}

/* A nearly full stack, and a leak. */

K_HEAP_DEFINE(demo_heap, 4096);

static __attribute__((noinline)) void fill_stack(void)
{
    const struct k_thread *self = k_current_get();
    volatile char here = 0;
    size_t left = (uintptr_t)&here - self->stack_info.start;
    /* Leaves room for an interrupt's frame. A simulated thread is not on this stack at all. */
    size_t spare = self->stack_info.size / 8;
    if (left > spare && left < self->stack_info.size) {
        volatile char scratch[left - spare];
        scratch[0] = here;
        here = scratch[0];
    }
}

DEMO_THREAD(demo_leaker, 12)
{
    fill_stack();
    for (;;) {
        k_msleep(150);
        if (!k_heap_alloc(&demo_heap, 16, K_NO_WAIT))
            return;
    }
}

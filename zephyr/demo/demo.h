#ifndef ANEMO_DEMO_H
#define ANEMO_DEMO_H

#include <anemo/anemo.h>
#include <zephyr/kernel.h>

#define DEMO_STACK_BYTES (IS_ENABLED(CONFIG_CPU_CORTEX_M) ? 640 : 2048)

#define DEMO_THREAD(name, priority)                                                          \
    static void run_##name(void);                                                            \
    static void enter_##name(void *first, void *second, void *third)                         \
    {                                                                                        \
        run_##name();                                                                        \
    }                                                                                        \
    K_THREAD_DEFINE(name, DEMO_STACK_BYTES, enter_##name, NULL, NULL, NULL, priority, 0, 0); \
    static void run_##name(void)

/* Stands for work that takes this much of the CPU, however often it is preempted. */
static inline void demo_work(uint32_t microseconds)
{
    for (uint32_t done = 0; done < microseconds; done += 100)
        k_busy_wait(100);
}

#endif

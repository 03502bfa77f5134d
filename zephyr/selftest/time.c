/* Puts the kernel's own figures into the trace, for the report to be checked against. */
#include <anemo/anemo.h>
#include <zephyr/kernel.h>

enum {
    BUSY_SECONDS = 3,
    SLEEP_SECONDS = 200 /* a 32-bit counter at 25 MHz wraps after 172 */
};

static void record_kernel_time(const struct k_thread *thread, void *unused)
{
    k_thread_runtime_stats_t stats;
    k_thread_runtime_stats_get((k_tid_t)thread, &stats);
    anemo_event(k_thread_name_get((k_tid_t)thread),
                (uint32_t)k_cyc_to_us_floor64(stats.execution_cycles), 0);
}

static void stop_if_demo(const struct k_thread *thread, void *unused)
{
    if (strncmp(k_thread_name_get((k_tid_t)thread), "demo_", 5) == 0)
        k_thread_abort((k_tid_t)thread);
}

extern struct k_timer demo_sensor;

static void run(void *first, void *second, void *third)
{
    k_sleep(K_SECONDS(BUSY_SECONDS));
    ANEMO_MARK("kernel statistics", 0);
    k_thread_foreach_unlocked(record_kernel_time, NULL);
    k_thread_foreach_unlocked(stop_if_demo, NULL);
    if (IS_ENABLED(CONFIG_ANEMO_DEMO))
        k_timer_stop(&demo_sensor);
    anemo_enable(ANEMO_CLASS_MEMORY | ANEMO_CLASS_CPU_LOAD, false);
    for (int nap = 0; nap < 3; nap++) {
        k_sleep(K_SECONDS(SLEEP_SECONDS));
        ANEMO_MARK("uptime ms", k_uptime_get_32()); /* on a tick, so it is exact */
    }
    printk("selftest done\n");
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, -1, 0, 0);

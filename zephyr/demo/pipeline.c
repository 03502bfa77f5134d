/* A timer samples a made-up signal, one thread filters it, and another logs the results. */
#include "demo.h"

enum {
    WINDOW = 8,
    SAMPLE_PERIOD_MS = 20
};

K_MSGQ_DEFINE(demo_samples, sizeof(int32_t), WINDOW, 4);
K_MUTEX_DEFINE(demo_level_lock);
K_SEM_DEFINE(demo_level_ready, 0, 1);

static int32_t level;

static void take_sample(struct k_timer *timer)
{
    static uint32_t noise = 1;
    static int32_t phase;
    noise = noise * 1664525U + 1013904223U;
    phase = (phase + 5) % 400;
    int32_t sample = MIN(phase, 400 - phase) + (int32_t)(noise >> 28);
    k_msgq_put(&demo_samples, &sample, K_NO_WAIT);
}

K_TIMER_DEFINE(demo_sensor, take_sample, NULL);

static int32_t smooth(const int32_t *window)
{
    ANEMO_SCOPE("smooth");
    int32_t sum = 0;
    for (int i = 0; i < WINDOW; i++)
        sum += window[i];
    demo_work(1500);
    return sum / WINDOW;
}

static void publish(int32_t value)
{
    ANEMO_SCOPE("publish");
    k_mutex_lock(&demo_level_lock, K_FOREVER);
    level = value;
    k_mutex_unlock(&demo_level_lock);
    ANEMO_COUNTER("level", value);
    k_sem_give(&demo_level_ready);
}

DEMO_THREAD(demo_filter, 2)
{
    int32_t window[WINDOW] = {0};
    k_timer_start(&demo_sensor, K_MSEC(SAMPLE_PERIOD_MS), K_MSEC(SAMPLE_PERIOD_MS));
    for (uint32_t count = 1;; count++) {
        k_msgq_get(&demo_samples, &window[count % WINDOW], K_FOREVER);
        int32_t value = smooth(window);
        if (count % WINDOW == 0)
            publish(value);
    }
}

DEMO_THREAD(demo_logger, 10)
{
    for (uint32_t count = 1;; count++) {
        k_sem_take(&demo_level_ready, K_FOREVER);
        ANEMO_SCOPE("store");
        k_mutex_lock(&demo_level_lock, K_FOREVER);
        int32_t value = level;
        k_mutex_unlock(&demo_level_lock);
        demo_work(25000);
        sys_trace_named_event("stored", count, (uint32_t)value);
        if (count % 6 == 0)
            printk("level %d\n", value);
    }
}

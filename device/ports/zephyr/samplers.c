/* When each sampler runs. A round goes on item by item as the ring has room, so that a system with
 * many threads does not overflow it. */
#include "zephyr_port.h"

struct sampler {
    bool (*sample)(size_t item);
    uint32_t class;
    uint32_t interval_ms, started_ms;
    size_t next_item;
    bool waiting; /* for the next round */
};

static struct sampler samplers[] = {
#ifdef CONFIG_ANEMO_MEMORY
    {anemo_sample_memory, ANEMO_CLASS_MEMORY, CONFIG_ANEMO_MEMORY_INTERVAL_MS},
#endif
#ifdef CONFIG_ANEMO_CPU_LOAD
    {anemo_sample_load, ANEMO_CLASS_CPU_LOAD, CONFIG_ANEMO_CPU_LOAD_INTERVAL_MS},
#endif
#ifdef CONFIG_ANEMO_SENSORS
    {anemo_sample_sensors, ANEMO_CLASS_SENSORS, CONFIG_ANEMO_SENSORS_INTERVAL_MS},
#endif
#ifdef CONFIG_ANEMO_FUNCTIONS_TOTALS
    /* Also after the stopper has switched function events off. */
    {anemo_sample_totals, ANEMO_CLASS_ALL, MSEC_PER_SEC},
#endif
};

bool anemo_set_interval(uint32_t classes, uint32_t milliseconds)
{
    ARRAY_FOR_EACH_PTR (samplers, sampler) {
        if (sampler->class == classes && milliseconds && milliseconds <= INT32_MAX) {
            sampler->interval_ms = milliseconds;
            return true;
        }
    }
    return false;
}

ANEMO_LOCAL bool ring_has_room(void)
{
    return ANEMO_POLICY != ANEMO_POLICY_DROP || anemo_this_ring()->free_count > 0;
}

uint32_t anemo_sample(void)
{
    uint32_t now_ms = k_uptime_get_32();
    uint32_t until_next = UINT32_MAX;
    ARRAY_FOR_EACH_PTR (samplers, sampler) {
        uint32_t since = now_ms - sampler->started_ms;
        if (since >= sampler->interval_ms) {
            since %= sampler->interval_ms;
            sampler->started_ms = now_ms - since;
            sampler->waiting = false;
        }
        while (!sampler->waiting && anemo_classes_ & sampler->class && ring_has_room()) {
            sampler->waiting = !sampler->sample(sampler->next_item++);
            if (sampler->waiting)
                sampler->next_item = 0;
        }
        until_next = MIN(until_next, sampler->interval_ms - since);
    }
    return until_next;
}

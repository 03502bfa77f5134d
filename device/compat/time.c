#include <errno.h>
#include <zephyr/kernel.h>
#include <zpl/time.h>

/* The uptime gives the high bits that the cycle counter lacks. */
static uint64_t system_cycles(void)
{
    uint64_t roughly = k_ticks_to_cyc_floor64(k_uptime_ticks());
    return roughly + (uint64_t)(int32_t)(k_cycle_get_32() - (uint32_t)roughly);
}

static uint64_t system_nanoseconds(uint64_t cycles)
{
    return k_cyc_to_ns_floor64(cycles);
}

static zpl_clock_t chosen = {system_cycles, system_nanoseconds};

uint64_t zpl_cycles_get(void)
{
    return chosen.cycles_get();
}

uint64_t zpl_timestamp_get_from_cycles(uint64_t cycles)
{
    return chosen.timestamp_get(cycles);
}

uint64_t zpl_timestamp_get(void)
{
    return zpl_timestamp_get_from_cycles(zpl_cycles_get());
}

int zpl_clock_set(zpl_clock_t clock)
{
    if (!clock.cycles_get || !clock.timestamp_get)
        return -EINVAL;
    chosen = clock;
    return 0;
}

/* Zephyr's timing counter as the clock. It may stop in sleep, which the system timer does not. */
#include <zephyr/timing/timing.h>

#include "zephyr_port.h"

static uint32_t made_up; /* ticks that the counter has missed */
static uint32_t last_ticks, last_cycles;

void anemo_port_start(void)
{
    timing_init();
    timing_start();
    last_ticks = anemo_port_clock();
    last_cycles = k_cycle_get_32();
}

uint32_t anemo_port_clock_hz(void)
{
    return (uint32_t)timing_freq_get();
}

uint32_t anemo_port_clock(void)
{
    return (uint32_t)timing_counter_get() + made_up;
}

/* Only an interrupt ends a sleep, and it then finds the idle thread running. */
void anemo_clock_make_up_sleep(void)
{
    const struct _cpu *cpu = &_kernel.cpus[anemo_port_cpu()];
    if (cpu->current != cpu->idle_thread || !anemo_recorder.clock_hz)
        return;
    anemo_lock_key key = anemo_port_lock();
    uint32_t cycles = k_cycle_get_32() - last_cycles;
    uint32_t due = (uint32_t)((uint64_t)cycles * anemo_recorder.clock_hz /
                              (uint32_t)sys_clock_hw_cycles_per_sec());
    last_cycles += cycles;
    last_ticks += due;
    int32_t behind = (int32_t)(last_ticks - anemo_port_clock());
    if (behind > 0)
        made_up += (uint32_t)behind;
    anemo_port_unlock(key);
}

#include <anemo/systick.h>

#include "recorder.h"

#if !defined(ANEMO_CLOCK) && !defined(ANEMO_TICK_HZ) /* tick_clock.c has its own */

#define SYST_CSR ANEMO_REGISTER(0xE000E010)
#define SYST_RVR ANEMO_REGISTER(0xE000E014)
#define SYST_CVR ANEMO_REGISTER(0xE000E018)

enum {
    SYST_ENABLE = 1 << 0,
    SYST_CORE_CLOCK = 1 << 2,
    SYST_COUNTED_TO_ZERO = 1 << 16, /* reading the register clears it */
    SYST_LONGEST_RELOAD = 0xFFFFFF
};

struct anemo_counter anemo_counter;

#ifdef ANEMO_CLOCK_SYSTICK
#define has_systick true
#else
/* One that the application runs was not offered to us, and its periods would go uncounted. */
static bool has_systick;
#endif

void anemo_port_start(void)
{
#ifndef ANEMO_CLOCK_SYSTICK
    if (anemo_dwt_runs()) {
        anemo_counter.cycles = &ANEMO_CYCLE_COUNTER;
        anemo_counter.counts_cpu_cycles = true;
        return;
    }
    has_systick = !(SYST_CSR & SYST_ENABLE);
#endif
    if (!(SYST_CSR & SYST_ENABLE)) {
        SYST_RVR = SYST_LONGEST_RELOAD;
        SYST_CVR = 0;
        SYST_CSR = SYST_ENABLE | SYST_CORE_CLOCK;
    }
    anemo_counter.counts_cpu_cycles = has_systick && SYST_CSR & SYST_CORE_CLOCK;
}

/* Right as long as it is read once in each of SysTick's periods. */
uint32_t anemo_systick_clock(void)
{
    static uint32_t period_start;
    if (!has_systick)
        return 0;
    anemo_lock_key key = anemo_port_lock();
    uint32_t period = SYST_RVR + 1;
    uint32_t remaining = SYST_CVR;
    if (SYST_CSR & SYST_COUNTED_TO_ZERO) {
        period_start += period;
        remaining = SYST_CVR;
    }
    uint32_t now = period_start + (remaining ? period - remaining : 0);
    anemo_port_unlock(key);
    return now;
}

void anemo_systick(void)
{
    anemo_systick_clock();
}

#ifdef ANEMO_SLEEP_CLOCK
uint64_t anemo_sleep_time(void)
{
    static uint64_t time;
    time += (uint32_t)((ANEMO_SLEEP_CLOCK) - (uint32_t)time);
    return time;
}
#endif

#endif

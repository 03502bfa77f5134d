#include <anemo/systick.h>

#include "recorder.h"

#if defined(ANEMO_CLOCK_SYSTICK)

#define SYST_CSR ANEMO_REGISTER(0xE000E010)
#define SYST_RVR ANEMO_REGISTER(0xE000E014)
#define SYST_CVR ANEMO_REGISTER(0xE000E018)

enum {
    SYST_ENABLE = 1 << 0,
    SYST_CORE_CLOCK = 1 << 2,
    SYST_COUNTED_TO_ZERO = 1 << 16, /* reading the register clears it */
    SYST_LONGEST_RELOAD = 0xFFFFFF
};

void anemo_port_start(void)
{
    if (SYST_CSR & SYST_ENABLE)
        return;
    SYST_RVR = SYST_LONGEST_RELOAD;
    SYST_CVR = 0;
    SYST_CSR = SYST_ENABLE | SYST_CORE_CLOCK;
}

/* Right as long as it is read once in each of SysTick's periods. */
uint32_t anemo_port_clock(void)
{
    static uint32_t period_start;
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
    anemo_port_clock();
}

#elif !defined(ANEMO_CLOCK)

void anemo_port_start(void)
{
    ANEMO_REGISTER(0xE000EDFC) |= 1U << 24;  /* DEMCR: TRCENA */
    ANEMO_REGISTER(0xE0001FB0) = 0xC5ACCE55; /* DWT_LAR: the Cortex-M7 locks the unit */
    ANEMO_REGISTER(0xE0001000) |= 1U;        /* DWT_CTRL: CYCCNTENA */
}

#endif

/* The cycle counter of the Cortex-M3 and up. Where there is none, its registers read as 0. */
#ifndef ANEMO_DWT_H
#define ANEMO_DWT_H

#include "registers.h"

#define ANEMO_DEMCR ANEMO_REGISTER(0xE000EDFC)

/* QEMU has no DWT, so there another counter of the board's may be given in its place. */
#ifndef ANEMO_CYCLE_COUNTER
#define ANEMO_CYCLE_COUNTER ANEMO_REGISTER(0xE0001004) /* DWT_CYCCNT */
#define ANEMO_CYCLE_CONTROL ANEMO_REGISTER(0xE0001000) /* DWT_CTRL */
#endif

/* Returns whether it was off. A debugger switches it off when it leaves. */
ANEMO_INLINE_ bool anemo_start_dwt(void)
{
#ifdef ANEMO_CYCLE_CONTROL
    const uint32_t trace_enable = 1U << 24;
    const uint32_t count_enable = 1U;
    if (ANEMO_DEMCR & trace_enable && ANEMO_CYCLE_CONTROL & count_enable)
        return false;
    ANEMO_DEMCR |= trace_enable;
    ANEMO_REGISTER(0xE0001FB0) = 0xC5ACCE55; /* DWT_LAR: the Cortex-M7 locks the unit */
    ANEMO_CYCLE_CONTROL |= count_enable;
    return true;
#else
    return false;
#endif
}

ANEMO_INLINE_ bool anemo_dwt_runs(void)
{
    anemo_start_dwt();
    uint32_t first = ANEMO_CYCLE_COUNTER;
    for (int reading = 0; reading < 1000; reading++) { /* an emulator's may move in leaps */
        if (ANEMO_CYCLE_COUNTER != first)
            return true;
    }
    return false;
}

#endif

/* Whether a timer's interrupt was held off by a thread that had interrupts locked. */
#ifndef ANEMO_HELD_OFF_H
#define ANEMO_HELD_OFF_H

#include "recorder.h"
#include "registers.h"

ANEMO_INLINE_ uint32_t anemo_systick_period(void)
{
    return ANEMO_REGISTER(0xE000E014) + 1;
}

/* Its cycles since it last ran out. In the first of them, that reads as a whole period. */
ANEMO_INLINE_ uint32_t anemo_systick_lateness(void)
{
    return anemo_systick_period() - ANEMO_REGISTER(0xE000E018);
}

/* Takes ANEMO_ICSR as it was when the last handler ended. An interrupt that was next in
 * line then has waited for that handler, and not for a thread. */
ANEMO_INLINE_ bool anemo_waited_for_handler(uint32_t state, int number)
{
    return (state >> 12 & 0x1FF) == (uint32_t)(number + 16);
}

/* The instruction that unlocked interrupts just before `pc`, or 0. A barrier may lie between. With
 * none, the interrupt was late for another reason, and the code at `pc` is not to blame. After a
 * fault `pc` may be anything, so only the image is read. */
ANEMO_INLINE_ uintptr_t anemo_find_unlock(uintptr_t pc)
{
    enum {
        REACH = 4, /* in halfwords */
        CPSIE_I = 0xB662,
        MSR_TO_A_MASK = 0x8810 /* its second half; the low two bits say which mask */
    };
    uintptr_t offset = pc - (uintptr_t)ANEMO_IMAGE_START;
    if (pc & 1 || offset < REACH * sizeof(uint16_t) || offset > ANEMO_IMAGE_SIZE)
        return 0;
    for (const uint16_t *code = (const uint16_t *)pc - 1; code >= (const uint16_t *)pc - REACH;
         code--) {
        if (*code == CPSIE_I || (*code & ~3U) == MSR_TO_A_MASK)
            return (uintptr_t)code;
    }
    return 0;
}

#endif

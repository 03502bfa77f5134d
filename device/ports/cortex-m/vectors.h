/* A vector table in RAM, which leads interrupts and faults through the recorder. */
#ifndef ANEMO_CORTEX_M_VECTORS_H
#define ANEMO_CORTEX_M_VECTORS_H

#include <anemo/vectors.h>

#include "recorder.h"
#include "registers.h"

enum {
    ANEMO_FIRST_INTERRUPT = 16, /* among the exceptions */
    ANEMO_PENDSV = -2,
    ANEMO_SYSTICK = -1,

    /* Bits of ICSR. */
    ANEMO_SYSTICK_IS_PENDING = 1 << 26,
    ANEMO_CLEAR_PENDSV = 1 << 27,
    ANEMO_PENDSV_IS_PENDING = 1 << 28
};

typedef void (*anemo_handler)(void);

/* The firmware's own table, by an interrupt's number, or NULL while the CPU uses that. */
extern const volatile anemo_handler *anemo_handlers;

/* -ANEMO_FIRST_INTERRUPT in a thread. */
ANEMO_INLINE_ int anemo_interrupt_number(void)
{
    int exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception - ANEMO_FIRST_INTERRUPT;
}

/* SysTick and all interrupts enter `entry`, which is to call their handler. Returns the new table
 * by an interrupt's number, or NULL. */
ANEMO_UNTRACED volatile anemo_handler *anemo_move_vectors(anemo_handler entry);

#endif

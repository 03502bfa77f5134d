/* Starts a test's recording: to a board's UART, or on POSIX to the file that TRACE names. */
#ifndef HARNESS_H
#define HARNESS_H

#define APART __attribute__((noinline))

#ifdef __unix__

#include <anemo/posix.h>
#include <stdlib.h>

ANEMO_UNTRACED static inline void start_recording(void)
{
    if (anemo_posix_start(getenv("TRACE")) != 0)
        abort();
}

#else

#include <anemo/anemo.h>

#include "board.h"

ANEMO_UNTRACED static inline void start_recording(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ, .write = board_write});
}

/* Two instructions for each round. */
ANEMO_UNTRACED __attribute__((always_inline)) static inline void spin(uint32_t rounds)
{
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n\tbne 1b" : "+l"(rounds) : : "cc");
}

#endif

#endif

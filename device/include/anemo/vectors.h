/* For Cortex-M: interrupts and faults with no edit to their handlers. */
#ifndef ANEMO_VECTORS_H
#define ANEMO_VECTORS_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* On bare metal, after anemo_start(): from now on SysTick, every interrupt and every fault is
 * recorded. It gives the CPU a vector table in RAM, whose entries call the firmware's handlers.
 * Returns false if the CPU cannot move its table, or has more entries than ANEMO_VECTORS. */
ANEMO_CALL_(bool, anemo_hook_interrupts, (void), return true;)

/* Lets the CPU enter this interrupt's handler directly again, as one needs that reads its
 * exception's frame. `number` is as for anemo_interrupt_enter(). */
ANEMO_CALL_(void, anemo_unhook_interrupt, (int number), (void)number;)

#ifdef __cplusplus
}
#endif

#endif

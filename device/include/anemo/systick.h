/* For the bare-metal Cortex-M port, when its clock is a SysTick that the application runs. */
#ifndef ANEMO_SYSTICK_H
#define ANEMO_SYSTICK_H

#include <anemo/anemo.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Call it from the SysTick handler. The clock loses any period in which nothing reads it. */
ANEMO_CALL_(void, anemo_systick, (void), )

#ifdef __cplusplus
}
#endif

#endif

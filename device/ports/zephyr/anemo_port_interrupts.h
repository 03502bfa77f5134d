/* What Zephyr's hooks can tell of interrupts, on each architecture. */
#ifndef ANEMO_PORT_INTERRUPTS_H
#define ANEMO_PORT_INTERRUPTS_H

#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>
#endif

/* PendSV is the least urgent exception, so a step there holds up no interrupt. */
#if defined(CONFIG_CPU_CORTEX_M) && !defined(CONFIG_USE_SWITCH)
#define ANEMO_STEPS_IN_PENDSV 1
#else
#define ANEMO_STEPS_IN_PENDSV 0
#endif

/* SysTick can tell how late its interrupt is: see late_timer.h. */
#if defined(CONFIG_ANEMO_LOCKOUTS) && defined(CONFIG_CORTEX_M_SYSTICK)
#define ANEMO_WATCHES_TIMER 1
#else
#define ANEMO_WATCHES_TIMER 0
#endif

#if defined(CONFIG_XTENSA) || defined(CONFIG_X86_64)
#define ANEMO_PORT_STATUS ANEMO_STATUS_UNSEEN_INTERRUPTS
#elif !defined(CONFIG_CPU_CORTEX_M) && !defined(CONFIG_RISCV) && !defined(CONFIG_ARCH_POSIX)
#define ANEMO_PORT_STATUS ANEMO_STATUS_UNNUMBERED_INTERRUPTS
#endif

#if defined(CONFIG_ZERO_LATENCY_IRQS) && defined(CONFIG_CPU_CORTEX_M)
ANEMO_INLINE_ bool anemo_is_above_lock(void)
{
    /* NVIC_GetPriority() would make a line's hooks much slower than SysTick's. */
    const volatile uint8_t *priorities = (const volatile uint8_t *)0xE000E400;
    int number = (int)__get_IPSR() - 16;
    return number >= 0 ? priorities[number] < _IRQ_PRIO_OFFSET << (8 - __NVIC_PRIO_BITS)
                       : number == NonMaskableInt_IRQn;
}
#define ANEMO_PORT_ABOVE_LOCK anemo_is_above_lock
#endif

#endif

/* The lock masks all interrupts. From the Cortex-M3 up, ANEMO_LOCK_LEVEL may give a value for
 * BASEPRI instead. More urgent interrupts are then never delayed, and never recorded. */
#ifndef ANEMO_CORTEX_M_LOCK_H
#define ANEMO_CORTEX_M_LOCK_H

#define ANEMO_PORT_LOCK_NESTS

typedef uint32_t anemo_lock_key; /* 0 opens all interrupts */

#ifdef ANEMO_LOCK_LEVEL
#define ANEMO_PORT_ABOVE_LOCK anemo_is_above_lock

ANEMO_INLINE_ bool anemo_is_above_lock(void)
{
    const volatile uint8_t *priorities = (const volatile uint8_t *)0xE000E3F0; /* by exception */
    const uint32_t nmi = 2;
    uint32_t exception;
    __asm__ volatile("mrs %0, ipsr" : "=r"(exception));
    return exception &&
           (exception < 16 ? exception == nmi : priorities[exception] < (ANEMO_LOCK_LEVEL));
}
#endif

ANEMO_INLINE_ anemo_lock_key anemo_port_lock(void)
{
    anemo_lock_key key;
#ifdef ANEMO_LOCK_LEVEL
    __asm__ volatile("mrs %0, basepri\n\tmsr basepri_max, %1\n\tisb"
                     : "=&r"(key)
                     : "r"(ANEMO_LOCK_LEVEL)
                     : "memory");
#else
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(key) : : "memory");
#endif
    return key;
}

ANEMO_INLINE_ void anemo_port_unlock(anemo_lock_key key)
{
#ifdef ANEMO_LOCK_LEVEL
    __asm__ volatile("msr basepri, %0" : : "r"(key) : "memory");
#else
    __asm__ volatile("msr primask, %0" : : "r"(key) : "memory");
#endif
}

#endif

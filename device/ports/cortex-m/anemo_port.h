/* Bare-metal Cortex-M, from the M0 up. It needs no vendor header. Choose the clock by defining one
 * of these; with neither it is the DWT cycle counter, or SysTick on cores that lack that.
 *
 *   ANEMO_CLOCK=expression  a 32-bit counter that counts up
 *   ANEMO_CLOCK_SYSTICK     SysTick, as the application set it up or else running free
 *
 * Define ANEMO_CODE_START and ANEMO_CODE_END as the linker symbols around the code, and the host
 * can tell any other build's ELF from the right one. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

#define ANEMO_REGISTER(address) (*(volatile uint32_t *)(address))

#if !defined(ANEMO_CLOCK) && !defined(ANEMO_CLOCK_SYSTICK) && __ARM_ARCH_ISA_THUMB < 2
#define ANEMO_CLOCK_SYSTICK
#endif

#ifdef ANEMO_CODE_START
extern const char ANEMO_CODE_START[], ANEMO_CODE_END[];
#define ANEMO_IMAGE_START ANEMO_CODE_START
#define ANEMO_IMAGE_END ANEMO_CODE_END
#endif

#define ANEMO_PORT_LOCK_NESTS

typedef uint32_t anemo_lock_key;

#ifdef ANEMO_CLOCK
#define anemo_port_start() ((void)0)
#else
ANEMO_UNTRACED void anemo_port_start(void);
#endif

ANEMO_INLINE_ anemo_lock_key anemo_port_lock(void)
{
    anemo_lock_key key;
    __asm__ volatile("mrs %0, primask\n\tcpsid i" : "=r"(key) : : "memory");
    return key;
}

ANEMO_INLINE_ void anemo_port_unlock(anemo_lock_key key)
{
    __asm__ volatile("msr primask, %0" : : "r"(key) : "memory");
}

#ifdef ANEMO_CLOCK_SYSTICK
ANEMO_UNTRACED uint32_t anemo_port_clock(void);
#else
ANEMO_INLINE_ uint32_t anemo_port_clock(void)
{
#ifdef ANEMO_CLOCK
    uint32_t now = ANEMO_CLOCK;
    ANEMO_HIDE(now);
    return now;
#else
    return ANEMO_REGISTER(0xE0001004); /* DWT_CYCCNT */
#endif
}
#endif

ANEMO_INLINE_ uint32_t anemo_port_cpu(void)
{
    return 0;
}

ANEMO_INLINE_ uint32_t anemo_port_thread(size_t cpu)
{
    (void)cpu;
    return 0;
}

#endif

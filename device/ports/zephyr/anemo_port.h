/* The Zephyr port, as the core sees it. */
#ifndef ANEMO_PORT_H
#define ANEMO_PORT_H

#include <zephyr/kernel.h>
#include <zephyr/linker/linker-defs.h>

#define ANEMO_CPUS CONFIG_MP_MAX_NUM_CPUS
#define ANEMO_RING_BYTES CONFIG_ANEMO_RING_BYTES
#define ANEMO_PACKET_BYTES CONFIG_ANEMO_PACKET_BYTES
#define ANEMO_PLACES (1 + IS_ENABLED(CONFIG_ANEMO_THREAD))

#ifdef CONFIG_ANEMO_SAMPLES
#define ANEMO_SAMPLING_HZ CONFIG_ANEMO_SAMPLING_HZ
#define ANEMO_SAMPLED_STACK_BYTES CONFIG_ANEMO_SAMPLED_STACK_BYTES
#endif

#ifdef CONFIG_ANEMO_LOCKOUTS
#define ANEMO_LOCKOUT_US CONFIG_ANEMO_LOCKOUT_US
#endif

#ifdef CONFIG_ANEMO_KEEP_RING
#define ANEMO_KEPT_SECTION ".noinit.anemo"
#define ANEMO_KEPT_NAMES (IS_ENABLED(CONFIG_ANEMO_TRANSPORT_RAM) ? 32 : 0)
#endif

#ifndef CONFIG_ARCH_POSIX
#define ANEMO_IMAGE_START __text_region_start
#define ANEMO_IMAGE_END __text_region_end
#endif

#define ANEMO_PORT_WAKE anemo_request_step
#define ANEMO_PORT_FLUSH_SOME anemo_flush_some
#define ANEMO_PORT_DESCRIBE anemo_describe_thread
#define ANEMO_PORT_EXECUTE anemo_execute_on_zephyr
#define ANEMO_PORT_CALIBRATE anemo_calibrate_zephyr
#define ANEMO_PORT_ENTER_HOOK sys_trace_isr_enter
#define ANEMO_PORT_EXIT_HOOK sys_trace_isr_exit
#define ANEMO_PORT_SWITCH_HOOK() (anemo_running[anemo_port_cpu()] = NULL, anemo_hook_switch_())
#ifdef CONFIG_ANEMO_FUNCTIONS
#define ANEMO_PORT_WANTS_CALL COND_CODE_1(CONFIG_ZPL, (zpl_wants_call), (anemo_wants_call))
#define ANEMO_PORT_FORGET_CALLS anemo_calls_forget
#endif
#ifdef CONFIG_ZPL
#define ANEMO_PORT_HEAR zpl_hear
#endif

#define ANEMO_SAMPLERS                                                     \
    (IS_ENABLED(CONFIG_ANEMO_MEMORY) + IS_ENABLED(CONFIG_ANEMO_CPU_LOAD) + \
     IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))

#include "anemo_port_interrupts.h"
#include "anemo_port_link.h"

extern struct k_thread *anemo_running[ANEMO_CPUS]; /* as the switch hook last saw it */

ANEMO_UNTRACED void anemo_request_step(void);
ANEMO_UNTRACED bool anemo_flush_some(void);
ANEMO_UNTRACED bool anemo_describe_thread(bool first);
ANEMO_UNTRACED bool anemo_execute_on_zephyr(uint32_t command, uint32_t key, uint32_t value);
ANEMO_UNTRACED void anemo_calibrate_zephyr(const struct anemo_setup *setup);
ANEMO_UNTRACED bool anemo_wants_call(bool entering, uintptr_t function);
ANEMO_UNTRACED void anemo_calls_forget(void);
ANEMO_UNTRACED bool zpl_wants_call(bool entering, uintptr_t function);
ANEMO_UNTRACED void zpl_hear(uint8_t byte);

typedef unsigned int anemo_lock_key;

/* Not a k_spinlock: the hooks run inside those, and during a switch, where its checks object. */
#if ANEMO_CPUS > 1
extern atomic_t anemo_port_locked;
#else
#define ANEMO_PORT_LOCK_NESTS
#endif

ANEMO_INLINE_ anemo_lock_key anemo_port_lock(void)
{
    anemo_lock_key key = arch_irq_lock();
#if ANEMO_CPUS > 1
    while (!atomic_cas(&anemo_port_locked, 0, 1)) {
    }
#endif
    return key;
}

ANEMO_INLINE_ void anemo_port_unlock(anemo_lock_key key)
{
#if ANEMO_CPUS > 1
    atomic_clear(&anemo_port_locked);
#endif
    arch_irq_unlock(key);
}

ANEMO_INLINE_ uint32_t anemo_port_cpu(void)
{
#if ANEMO_CPUS > 1
    return arch_curr_cpu()->id;
#else
    return 0;
#endif
}

/* The other CPUs start later, with their idle threads. */
ANEMO_INLINE_ uint32_t anemo_port_thread(size_t cpu)
{
    extern struct k_thread z_idle_threads[CONFIG_MP_MAX_NUM_CPUS];
    return (uint32_t)(uintptr_t)(cpu == anemo_port_cpu() ? _kernel.cpus[cpu].current
                                                         : &z_idle_threads[cpu]);
}

#include "anemo_port_clock.h"

#endif

/* What the files of the Zephyr port, and its transports, share. */
#ifndef ANEMO_ZEPHYR_PORT_H
#define ANEMO_ZEPHYR_PORT_H

#include "levels.h"
#include "lockouts.h"
#include "samplers.h"

#define ANEMO_ID_OF(pointer) ((uint32_t)(uintptr_t)(pointer))

/* interrupts.c */

/* Leaves the interrupts that had no exit hook, once a switch shows that they are over. */
ANEMO_UNTRACED void anemo_leave_interrupts(void);

/* The running interrupt is the system timer's. */
ANEMO_UNTRACED void anemo_note_timer_interrupt(void);

/* From now on, a late interrupt of that timer shows that interrupts were locked. */
ANEMO_UNTRACED void anemo_watch_timer(void);

/* The running interrupt is no news in itself, as when it came for the link. */
ANEMO_UNTRACED void anemo_note_needless_interrupt(void);

/* wake.c */
extern volatile bool anemo_step_is_wanted, anemo_has_just_switched;
ANEMO_UNTRACED void anemo_start_timer(uint32_t clock_hz);
ANEMO_UNTRACED void anemo_look_for_commands(void);
ANEMO_UNTRACED void anemo_run_steps(enum anemo_cost outside);
ANEMO_UNTRACED void anemo_put_off_steps(void);
ANEMO_UNTRACED bool anemo_first_timer_is_due_alone(void);

extern struct anemo_timer {
    struct _timeout timeout;
    const sys_dnode_t *list; /* the head of the kernel's, where it has one list */
} anemo_timer;

/* If it is, the system timer's interrupt is for the recorder and nothing else. */
ANEMO_INLINE_ bool anemo_timer_is_due_alone(void)
{
    return anemo_timer.timeout.node.prev == anemo_timer.list && anemo_first_timer_is_due_alone();
}

ANEMO_INLINE_ bool anemo_switch_is_pending(void)
{
#ifdef CONFIG_SMP
    return false;
#else
    return _kernel.ready_q.cache != _kernel.cpus[0].current;
#endif
}

ANEMO_INLINE_ bool anemo_interrupts_are_open(void)
{
    unsigned int key = arch_irq_lock();
    arch_irq_unlock(key);
    return arch_irq_unlocked(key);
}

/* usage.c */
extern volatile bool anemo_step_is_pended;

/* faults.c */
ANEMO_UNTRACED void anemo_record_fault(unsigned int reason, const struct arch_esf *registers);
ANEMO_UNTRACED enum anemo_reset anemo_find_reset_cause(void);

/* flush.c: while it is set, the kernel may be broken and interrupts will not come. */
extern bool anemo_is_stopping;

/* For each thread that ends, as on some CPUs z_fatal_error() does not return from aborting it. */
ANEMO_UNTRACED void anemo_survive_fault_of(const struct k_thread *thread);

/* thread.c: what may block, which is a USB stack and sensors. */
#ifdef CONFIG_ANEMO_THREAD
ANEMO_UNTRACED void anemo_start_thread(void);
ANEMO_UNTRACED void anemo_wake_thread(void);
ANEMO_UNTRACED bool anemo_owns(const struct k_thread *thread);
ANEMO_UNTRACED bool anemo_set_sensor_interval(uint32_t milliseconds);
#else
#define anemo_start_thread() (void)0
#define anemo_owns(thread) false
#define anemo_set_sensor_interval(milliseconds) false
#endif

/* transports/usb.c */
ANEMO_UNTRACED void anemo_usb_serve(void);
ANEMO_UNTRACED bool anemo_usb_owns(const struct k_thread *thread);
ANEMO_UNTRACED bool anemo_usb_is_configured(void);

/* transports/uart_console.c: runs the callback of whoever uses the console by interrupts. */
#ifdef CONFIG_ANEMO_UART_ON_CONSOLE
ANEMO_UNTRACED bool anemo_console_waits(void);
ANEMO_UNTRACED void anemo_serve_console(void);
#else
#define anemo_console_waits() false
#define anemo_serve_console() (void)0
#endif

/* compat/link.c */
ANEMO_UNTRACED size_t zpl_write_after_tag(const void *bytes, size_t size);

/* The samplers, as in struct anemo_sampler. */
ANEMO_UNTRACED bool anemo_sample_memory(size_t piece);
ANEMO_UNTRACED bool anemo_sample_sensors(size_t piece);
ANEMO_UNTRACED bool anemo_sample_totals(size_t piece);

/* sample_sensors.c: whether the devicetree lists any. */
ANEMO_UNTRACED bool anemo_has_sensors(void);

/* sample_memory.c */
ANEMO_UNTRACED void anemo_stack_begins(const struct k_thread *thread);
ANEMO_UNTRACED void anemo_stack_ends(const struct k_thread *thread);

/* threads.c. A walk through the kernel's threads, which goes on right when one of them ends. */
enum anemo_walk {
    ANEMO_WALK_NAMES,
    ANEMO_WALK_ROLES,
    ANEMO_WALK_STACKS,
    ANEMO_WALKS
};

ANEMO_UNTRACED struct k_thread *anemo_next_thread(enum anemo_walk walk, bool first);

/* calls.c */
ANEMO_UNTRACED void anemo_calls_calibrate(void);
ANEMO_UNTRACED void anemo_calls_start(void);
ANEMO_UNTRACED void anemo_calls_limit_depth(uint32_t depth);
ANEMO_UNTRACED void anemo_calls_change_context(int interrupts);

#endif

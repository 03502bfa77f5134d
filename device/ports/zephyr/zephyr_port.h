/* What the files of the Zephyr port, and its transports, share. */
#ifndef ANEMO_ZEPHYR_PORT_H
#define ANEMO_ZEPHYR_PORT_H

#include "recorder.h"

#define ANEMO_ID_OF(pointer) ((uint32_t)(uintptr_t)(pointer))

/* context.c */

struct anemo_cpu {
    /* A bit for the thread and one for each interrupt above it, the innermost lowest: set where
     * that is the recorder's own. */
    uint32_t own;
    struct k_thread *thread; /* the one that runs, which may be the recorder's */
    struct k_thread *shown;  /* the one that the stream says runs */
    uint8_t reason;          /* why `shown` stopped */
};

extern struct anemo_cpu anemo_cpus[ANEMO_CPUS];

ANEMO_INLINE_ struct anemo_cpu *anemo_this_cpu(void)
{
    return &anemo_cpus[anemo_port_cpu()];
}

/* Called in a transport's interrupt: from its next occurrence, it counts as the recorder's. */
ANEMO_UNTRACED void anemo_own_this_interrupt(void);
ANEMO_UNTRACED void anemo_own_interrupt(int number); /* the same, from anywhere */

/* Whether a thread works for the transport, which makes it the recorder's too. */
#ifdef CONFIG_ANEMO_TRANSPORT_USB
ANEMO_UNTRACED bool anemo_transport_owns(const struct k_thread *thread);
#else
#define anemo_transport_owns(thread) false
#endif

/* Sixteenths of a tick that the hooks take, beyond a switch, around a run of Anemo's thread. */
extern uint16_t anemo_visit_cost;

/* Adds sixteenths of a tick to the recorder's time in the running context. */
ANEMO_UNTRACED void anemo_charge_locked(enum anemo_place place, uint32_t cost);

/* start.c: the sixteenths of a tick that a call takes and does not charge itself. What it records
 * is discarded. */
ANEMO_UNTRACED int32_t anemo_cost_of(void (*probe)(void));

/* thread.c */
extern struct k_thread anemo_thread;
extern struct k_sem anemo_wake_up;
ANEMO_UNTRACED void anemo_start_thread(void);
ANEMO_UNTRACED void anemo_wake(void); /* from a transport, once it can take more */
ANEMO_UNTRACED void anemo_note_wake_up(void);
ANEMO_UNTRACED void anemo_note_sleep(void);

/* fatal.c: while it is set, the kernel may be broken and interrupts will not come. */
extern bool anemo_in_fatal_error;

/* What each transport provides. */
struct anemo_transport {
    /* As in struct anemo_setup. Under anemo_in_fatal_error it polls, or else takes nothing. */
    size_t (*write)(const void *bytes, size_t size);
    void (*start)(void); /* may be NULL; once the kernel and the recorder run */
    void (*poll)(void);  /* may be NULL; each time Anemo's thread runs */
};

extern const struct anemo_transport anemo_transport;

/* compat/link.c */
ANEMO_UNTRACED size_t zpl_write_after_tag(const void *bytes, size_t size);
ANEMO_UNTRACED void zpl_hear(uint8_t byte);

#if defined(CONFIG_ZPL) && !defined(CONFIG_ANEMO_TRANSPORT_RAM)
#define ANEMO_LINK_WRITE zpl_write_after_tag
#else
#define ANEMO_LINK_WRITE anemo_transport.write
#endif

/* Gives a byte from the host to the recorder. Returns whether it was part of a command. */
ANEMO_INLINE_ bool anemo_take_from_host(uint8_t byte)
{
    bool taken = ANEMO_COMMANDS && anemo_receive(byte);
    if (taken)
        anemo_wake();
    else if (IS_ENABLED(CONFIG_ZPL))
        zpl_hear(byte);
    return taken;
}

/* samplers.c */
#if defined(CONFIG_ANEMO_MEMORY) || defined(CONFIG_ANEMO_CPU_LOAD) || \
    defined(CONFIG_ANEMO_SENSORS) || defined(CONFIG_ANEMO_FUNCTIONS_TOTALS)
#define ANEMO_HAS_SAMPLERS 1
#else
#define ANEMO_HAS_SAMPLERS 0
#endif

/* Takes the samples that are due, and returns the milliseconds until the next. */
ANEMO_UNTRACED uint32_t anemo_sample(void);
ANEMO_UNTRACED bool anemo_set_interval(uint32_t classes, uint32_t milliseconds);

/* A sampler records its next item, counted from 0, and returns false once there is none. */
ANEMO_UNTRACED bool anemo_sample_memory(size_t item);
ANEMO_UNTRACED bool anemo_sample_load(size_t item);
ANEMO_UNTRACED bool anemo_sample_sensors(size_t item);
ANEMO_UNTRACED bool anemo_sample_totals(size_t item);
ANEMO_UNTRACED void anemo_sample_stack(const struct k_thread *thread);
ANEMO_UNTRACED void anemo_note_idle(bool entering);

/* thread_names.c: the thread at this place in the kernel's list, or NULL. */
ANEMO_UNTRACED struct k_thread *anemo_thread_at(size_t index);

/* calls.c */
ANEMO_UNTRACED void anemo_calls_start(void);
ANEMO_UNTRACED void anemo_calls_limit_depth(uint32_t depth);
ANEMO_UNTRACED void anemo_calls_change_context(int interrupts);

/* timing_clock.c */
ANEMO_UNTRACED void anemo_clock_make_up_sleep(void);

#endif

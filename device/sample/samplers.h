/* Samples, taken a little at a time. A round is due once in each interval in which the application
 * ran, so a sleeping one is left to sleep. */
#ifndef ANEMO_SAMPLERS_H
#define ANEMO_SAMPLERS_H

#include "../core/steps.h"

struct anemo_sampler {
    /* Does a bounded piece of a round, counted from 0, and returns false once there is none. */
    bool (*sample)(size_t piece);
    uint32_t classes; /* it runs while any of these is recorded */
    uint32_t interval_ms;

    bool wanted, running;
    uint16_t next_piece;
    uint64_t due; /* on the recorder's clock */
};

/* The port defines the array `anemo_samplers`, and its length as ANEMO_SAMPLERS. */
#if ANEMO_STEPS && defined(ANEMO_SAMPLERS) && ANEMO_SAMPLERS
#define ANEMO_HAS_SAMPLERS 1
#define ANEMO_SAMPLES_LOAD (((ANEMO_CLASSES)&ANEMO_CLASS_CPU_LOAD) != 0)

extern struct anemo_sampler anemo_samplers[ANEMO_SAMPLERS];

/* Does one piece and returns 0, or else returns a wait as anemo_step() does. */
ANEMO_UNTRACED uint32_t anemo_sample_next(bool link_is_stalled);

ANEMO_UNTRACED bool anemo_set_interval(uint32_t classes, uint32_t milliseconds);

/* The caller of these holds the lock. */
ANEMO_UNTRACED void anemo_start_samplers(void);
ANEMO_UNTRACED void anemo_want_samples(void);
ANEMO_UNTRACED bool anemo_wants_samples(void);
ANEMO_UNTRACED bool anemo_samples_are_due(void);

#else
#define ANEMO_HAS_SAMPLERS 0
#define ANEMO_SAMPLES_LOAD false
#define anemo_sample_next(link_is_stalled) ANEMO_NEVER
#define anemo_set_interval(classes, milliseconds) false
#define anemo_start_samplers() (void)0
#define anemo_want_samples() (void)0
#define anemo_wants_samples() false
#define anemo_samples_are_due() false
#endif

/* load.c */
ANEMO_UNTRACED void anemo_start_load(void);
ANEMO_UNTRACED bool anemo_sample_load(size_t cpu);

/* stacks.c. A stack grows downwards, and was filled with ANEMO_STACK_PAINT. */
#ifndef ANEMO_STACK_PAINT
#define ANEMO_STACK_PAINT 0xAAAAAAAAU
#endif

struct anemo_stack {
    uint32_t thread;
    uintptr_t base;
    uint32_t size;
    uint32_t unread; /* bytes at the base that are not to be read, such as a sentinel */
};

/* The `thread` of the stack that a CPU's interrupts use. */
#define ANEMO_INTERRUPTS_OF(cpu) (~(uint32_t)(cpu))

/* Has its high-water mark found and recorded by the next steps. Does nothing if many wait. */
ANEMO_UNTRACED void anemo_queue_stack(const struct anemo_stack *stack);

/* A new thread has taken this thread's id or part of this memory, so what waits there is void. */
ANEMO_UNTRACED void anemo_forget_stack(const struct anemo_stack *stack);

ANEMO_UNTRACED bool anemo_stacks_wait(void);
ANEMO_UNTRACED void anemo_scan_stack(void);

#endif

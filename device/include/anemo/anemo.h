/* The recorder's API, for C99 and C++ with GCC or Clang; docs/recorder.md is its guide.
 *
 * Every event may be recorded from a thread or an interrupt. A name must stay valid for as long as
 * the firmware runs, as a string literal does; other text is copied at once. */
#ifndef ANEMO_ANEMO_H
#define ANEMO_ANEMO_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <anemo/config.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Keeps a function out of function tracing. */
#define ANEMO_UNTRACED __attribute__((no_instrument_function))

/* Something with a name: a scope, a counter, a thread. Its members belong to the recorder. */
struct anemo_name {
    struct anemo_name *next;
    const char *text;
    uint32_t key;
    uint8_t kind;
    uint8_t off;
    uint16_t begin_kind; /* of a scope that is ready to record, or else 0 */
};

#include <anemo/detail.h>

/* Starting and draining */

struct anemo_setup {
    uint32_t clock_hz; /* the rate of the port's clock, which by default is the CPU's */

    /* Takes as many of the bytes as it can without waiting, and returns how many. The rest stay
     * where they are and are offered again, so it may start a DMA transfer and return 0 until that
     * is done. NULL leaves the packets in the ring, for a debugger. */
    size_t (*write)(const void *bytes, size_t size);

    /* Optional: raises an interrupt whose handler holds the two hooks and nothing else, so that
     * the time to enter and leave an interrupt can be measured. */
    void (*raise_interrupt)(void);

    /* Optional: the same for the exception that switches threads, which is to call
     * anemo_thread_switch() with the thread that runs already. */
    void (*raise_switch)(void);

    /* Optional, for a ring that is kept across a reset: what the chip says of the latest. */
    enum anemo_reset reset_cause;
};

/* Starts the recorder, after measuring what its own events cost. Call it once; events before that
 * are ignored. Returns false if the clock does not run, and the trace then says so too. */
ANEMO_CALL_(bool, anemo_start, (const struct anemo_setup *setup), (void)setup; return true;)

/* Hands waiting packets to `write`, and returns whether some still wait. Call it from the idle
 * loop, at least twice in the time that the 32-bit clock takes to wrap. The time that it takes is
 * left out of the application's figures. */
ANEMO_CALL_(bool, anemo_poll, (void), return false;)

/* Sends everything recorded so far, and waits for the transport as long as that takes. It does
 * nothing if it interrupts anemo_poll() or other sending. */
ANEMO_CALL_(void, anemo_flush, (void), )

/* Gives the recorder one byte that arrived from the host. Returns true if the byte is part of a
 * command, which the next poll carries out, and false if it is the application's. Needs
 * ANEMO_COMMANDS. */
ANEMO_CALL_(bool, anemo_receive, (uint8_t byte), (void)byte; return false;)

/* Control */

/* Switches kinds of event on or off. `classes` is a set of `enum anemo_class` bits, such as
 * ANEMO_CLASS_LAYERS | ANEMO_CLASS_LOG. A class that is not compiled in stays off. */
ANEMO_CALL_(void, anemo_enable, (uint32_t classes, bool on), (void)classes; (void)on;)

/* A muted interrupt is still counted and timed, but only its totals are sent. `number` is as for
 * anemo_interrupt_enter(). Needs ANEMO_TOTALS. */
ANEMO_CALL_(void, anemo_mute_interrupt, (int number, bool muted), (void)number; (void)muted;)

/* Stops all recording, or resumes it, so that a flight recorder keeps what led up to now. */
ANEMO_CALL_(void, anemo_freeze, (bool frozen), (void)frozen;)

/* Records a fatal error, and stops recording as anemo_freeze() does. `reason` is a number of your
 * own, which the report shows. Call anemo_flush() afterwards to send it. */
ANEMO_CALL_(void, anemo_fatal, (uint32_t reason), (void)reason;)

/* Where a fault happened. On a Cortex-M the exception's frame has `pc` and `link`, and the stack
 * goes on above it. */
struct anemo_fault {
    uintptr_t pc, link;
    const void *stack, *stack_end; /* searched for the callers; both may be NULL */
};

/* As anemo_fatal(), with the place of the fault, so that the report can name the function and its
 * callers. */
ANEMO_CALL_(void, anemo_fatal_at, (uint32_t reason, const struct anemo_fault *fault), (void)reason;
            (void)fault;)

/* Records instrumented functions only from each entry to `trigger` until `stopper` returns. With
 * no trigger they are recorded at once, and with no stopper for ever. */
#define ANEMO_TRACE_FUNCTIONS(trigger, stopper) \
    anemo_trace_functions((uintptr_t)(trigger), (uintptr_t)(stopper))

/* As ANEMO_TRACE_FUNCTIONS(), with the functions' addresses, or 0 for none. */
ANEMO_CALL_(void, anemo_trace_functions, (uintptr_t trigger, uintptr_t stopper), (void)trigger;
            (void)stopper;)

/* Scopes */

/* Times the rest of the enclosing block, however the block is left. */
#define ANEMO_SCOPE(name) ANEMO_SCOPE_(name, ANEMO_UNIQUE_(anemo_scope_))

/* Defines a scope as a variable, which must be static, for the forms below. It records nothing. */
#define ANEMO_SCOPE_DEFINE(variable, name) ANEMO_DEFINE_(variable, name, ANEMO_NAME_SCOPE)

/* As ANEMO_SCOPE(), for a scope from ANEMO_SCOPE_DEFINE(). */
#define ANEMO_SCOPE_OF(variable) ANEMO_GUARD_(&(variable))

/* Begins a scope that is not a block. The same thread must end it with anemo_scope_end(). */
ANEMO_INLINE_ void anemo_scope_begin(struct anemo_name *scope)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_SCOPES) && (ANEMO_IN_USER_MODE_ || !ANEMO_PEEK_(scope->off)))
        ANEMO_OR_FORWARD_(anemo_scope_begin_(scope), scope_begin, scope, false, 0, NULL);
}

/* Ends the scope that anemo_scope_begin() began. */
ANEMO_INLINE_ void anemo_scope_end(struct anemo_name *scope)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_SCOPES) && (ANEMO_IN_USER_MODE_ || !ANEMO_PEEK_(scope->off)))
        ANEMO_OR_FORWARD_(anemo_scope_end_(scope), scope_end, scope, false, 0, NULL);
}

/* Switches one scope on or off. Scopes start switched on. */
ANEMO_CALL_(void, anemo_scope_enable, (struct anemo_name * scope, bool on), (void)scope; (void)on;)

/* Switches every scope of this name that has run at least once. Returns whether there was one. */
ANEMO_CALL_(bool, anemo_scope_enable_named, (const char *name, bool on), (void)name; (void)on;
            return false;)

/* Instants, counters and text */

/* Records that something happened at this instant, with a 32-bit value. */
#define ANEMO_MARK(name, value) ANEMO_VALUE_(mark, ANEMO_NAME_MARK, name, (uint32_t)(value))

/* Records an int32_t, which the viewer plots over time. `value` is not evaluated while
 * ANEMO_CLASS_VALUES is off. */
#define ANEMO_COUNTER(name, value) \
    ANEMO_VALUE_(counter, ANEMO_NAME_COUNTER, name, (uint32_t)(int32_t)(value))

/* As ANEMO_COUNTER(), for a float. */
#define ANEMO_COUNTER_REAL(name, value) \
    ANEMO_VALUE_(counter_real, ANEMO_NAME_COUNTER, name, anemo_float_bits_((float)(value)))

/* Records an instant with two values. The name is copied each time, so it may be made at run time.
 * That takes more time and bytes than ANEMO_MARK(). */
ANEMO_INLINE_ void anemo_event(const char *name, uint32_t arg0, uint32_t arg1)
{
    if (anemo_recording(ANEMO_CLASS_VALUES))
        ANEMO_OR_FORWARD_(anemo_event_(name, arg0, arg1), named_event, NULL, arg0, arg1, name);
}

/* Records a line of text, which is copied at once. NULL is an empty line. */
ANEMO_INLINE_ void anemo_log(const char *text)
{
    if (anemo_recording(ANEMO_CLASS_LOG))
        ANEMO_OR_FORWARD_(anemo_text_(ANEMO_ID_log, text), log, NULL, 0, 0, text);
}

/* Interrupts and threads */

/* Make this a handler's first statement, so that its time is not charged to the code that it
 * interrupted. `number` is as CMSIS numbers interrupts, so SysTick is -1. */
ANEMO_INLINE_ void anemo_interrupt_enter(int number)
{
    if (anemo_recording(ANEMO_CLASS_INTERRUPTS))
        anemo_interrupt_enter_(number);
}

/* Make this the last statement of a handler that called anemo_interrupt_enter(). */
ANEMO_INLINE_ void anemo_interrupt_exit(void)
{
    if (anemo_recording(ANEMO_CLASS_INTERRUPTS))
        anemo_interrupt_exit_();
}

/* For a scheduler: `thread` runs from now on, and `reason` is why the one before it stopped. Any
 * number that is unique to a thread will do as its id; the first thread is 0. */
ANEMO_INLINE_ void anemo_thread_switch(uintptr_t thread, enum anemo_switch_reason reason)
{
    if (ANEMO_BUILT_(ANEMO_CLASS_THREADS))
        anemo_thread_switch_((uint32_t)thread, reason);
}

/* For a scheduler: `thread` can run again. Its wake-up latency is measured from here. */
ANEMO_INLINE_ void anemo_thread_ready(uintptr_t thread)
{
    if (anemo_recording(ANEMO_CLASS_THREADS) && !ANEMO_PEEK_(anemo_omits_wakes_))
        ANEMO_EMIT_(thread_ready, (uint32_t)thread, 0);
}

/* For a scheduler: `thread` has this priority from now on. Lower is more urgent. */
ANEMO_INLINE_ void anemo_thread_priority(uintptr_t thread, int priority)
{
    if (anemo_recording(ANEMO_CLASS_THREADS))
        ANEMO_EMIT_(thread_priority, (uint32_t)thread, (uint32_t)priority);
}

/* Names a thread, an interrupt or a kernel object. `storage` starts zeroed, stays valid from now
 * on, and may be used again for a new name. */
ANEMO_CALL_(void, anemo_set_name,
            (struct anemo_name * storage, enum anemo_name_kind kind, uintptr_t id,
             const char *name),
            (void)storage;
            (void)kind; (void)id; (void)name;)

/* Names a thread. The macro brings one piece of storage, so in a loop use anemo_set_name(). */
#define ANEMO_THREAD_NAME(thread, name) ANEMO_SET_NAME_(ANEMO_NAME_THREAD, thread, name)

/* Names an interrupt, with storage of its own as ANEMO_THREAD_NAME() has. */
#define ANEMO_INTERRUPT_NAME(number, name) ANEMO_SET_NAME_(ANEMO_NAME_INTERRUPT, number, name)

/* Likewise names a kernel's object by its address, for one that is not static. */
#define ANEMO_OBJECT_NAME(object, name) ANEMO_SET_NAME_(ANEMO_NAME_OBJECT, object, name)

#ifdef __cplusplus
}
#endif

#include <anemo/flows.h>
#include <anemo/inference.h>
#include <anemo/sync.h>

#endif

/* What the kernel's tracing hooks expand to. zephyr/hooks.txt says which hook takes which action.
 */
#ifndef ANEMO_HOOKS_H
#define ANEMO_HOOKS_H

#include <anemo/handlers.h>
#include <zephyr/version.h>

#ifdef __cplusplus
extern "C" {
#endif

struct k_thread;
struct k_heap;

ANEMO_UNTRACED void anemo_hook_switch_(void);
ANEMO_UNTRACED void anemo_hook_switch_out_(void);
ANEMO_UNTRACED void anemo_hook_birth_(struct k_thread *thread);
ANEMO_UNTRACED void anemo_hook_ready_(struct k_thread *thread);
ANEMO_UNTRACED void anemo_hook_priority_(struct k_thread *thread, int priority);
ANEMO_UNTRACED void anemo_hook_name_(struct k_thread *thread);
ANEMO_UNTRACED void anemo_hook_stop_(struct k_thread *thread, enum anemo_switch_reason reason);
ANEMO_UNTRACED void anemo_hook_resume_(void);

/* `what` packs a class and an operation, so that a hook adds little code to the kernel. */
ANEMO_UNTRACED void anemo_hook_record_(uint32_t kind, const void *object, uint32_t what);
ANEMO_UNTRACED void anemo_hook_value_(int value, const void *object, uint32_t what);
ANEMO_UNTRACED void anemo_hook_allocation_(struct k_heap *heap, void *block);

#ifdef __cplusplus
}
#endif

#define ANEMO_HOOK_WHAT_(class, operation) \
    ((uint32_t)ANEMO_CLASS_##class << 8 | ANEMO_OPERATION_##operation)

#define ANEMO_HOOK_RECORD_(event, class, operation, object)                                     \
    do {                                                                                        \
        if (ANEMO_BUILT_(ANEMO_CLASS_##class))                                                  \
            anemo_hook_record_(ANEMO_KIND_(event), object, ANEMO_HOOK_WHAT_(class, operation)); \
    } while (0)

#define ANEMO_HOOK_CALL_(...) ANEMO_HOOK_RECORD_(kernel_call, __VA_ARGS__)
#define ANEMO_HOOK_BEGIN_(...) ANEMO_HOOK_RECORD_(kernel_begin, __VA_ARGS__)
#define ANEMO_HOOK_END_(...) ANEMO_HOOK_RECORD_(kernel_end, __VA_ARGS__)
#define ANEMO_HOOK_WAIT_(...) ANEMO_HOOK_RECORD_(kernel_wait, __VA_ARGS__)

/* For waits that can be part of a deadlock, which a timeout would end. */
#define ANEMO_HOOK_WAIT_UNTIL_(class, operation, object, timeout)                 \
    do {                                                                          \
        ANEMO_HOOK_WAIT_(class, operation, object);                               \
        ANEMO_HOOK_RECORD_(wait_timeout, class, operation,                        \
                           (void *)(uintptr_t)!K_TIMEOUT_EQ(timeout, K_FOREVER)); \
    } while (0)

/* For hooks that the kernel calls before it looks at the timeout. */
#define ANEMO_HOOK_WAIT_UNLESS_(class, operation, object, timeout) \
    do {                                                           \
        if (!K_TIMEOUT_EQ(timeout, K_NO_WAIT))                     \
            ANEMO_HOOK_WAIT_(class, operation, object);            \
    } while (0)

/* A call with its result: a count, or a negative error. */
#define ANEMO_HOOK_VALUE_(class, operation, object, value)                               \
    do {                                                                                 \
        if (ANEMO_BUILT_(ANEMO_CLASS_##class))                                           \
            anemo_hook_value_((int)(value), object, ANEMO_HOOK_WHAT_(class, operation)); \
    } while (0)

#define ANEMO_HOOK_ALLOCATION_(heap, block)      \
    do {                                         \
        if (ANEMO_BUILT_(ANEMO_CLASS_HEAPS))     \
            anemo_hook_allocation_(heap, block); \
    } while (0)

/* With CONFIG_USE_SWITCH, a Cortex-M tells only of the thread that leaves. */
#if defined(CONFIG_CPU_CORTEX_M) && defined(CONFIG_USE_SWITCH)
#define ANEMO_HOOK_SWITCH_OUT_() anemo_hook_switch_out_()
#else
#define ANEMO_HOOK_SWITCH_OUT_()
#endif

#define ANEMO_HOOK_RESUME_() IF_ENABLED(CONFIG_ANEMO_POWER, (anemo_hook_resume_()))

/* For allocators that, before Zephyr 4.2, went through k_heap_aligned_alloc() and its hook. */
#if KERNEL_VERSION_NUMBER >= 0x040200
#define ANEMO_HOOK_OWN_ALLOCATION_ ANEMO_HOOK_ALLOCATION_
#else
#define ANEMO_HOOK_OWN_ALLOCATION_(heap, block)
#endif

#define ANEMO_HOOK_RUN_(kind, function, object)                                                    \
    ({                                                                                             \
        __typeof__(function) anemo_function = (function);                                          \
        uint32_t anemo_run = anemo_handler_begin((uintptr_t)anemo_function, ANEMO_HANDLER_##kind); \
        anemo_function(object);                                                                    \
        anemo_handler_end((uintptr_t)anemo_function, ANEMO_HANDLER_##kind, anemo_run);             \
    })

/* zephyr/cmake/handlers.cmake sets each condition for one file of the kernel. */
#if defined(ANEMO_SURROUND_WORK)
#define handler(work) ANEMO_HOOK_RUN_(WORK, handler, work)
#elif defined(ANEMO_SURROUND_POLLED_WORK)
/* It follows a `->`, and so has to begin with the member's name. */
#define real_handler(work) real_handler ? ANEMO_HOOK_RUN_(WORK, twork->real_handler, work) : (void)0
#elif defined(ANEMO_SURROUND_TIMER)
/* The same, up to Zephyr 4.3. Later ones call a copy of the member. */
#define expiry_fn(timer) expiry_fn ? ANEMO_HOOK_RUN_(TIMER, (timer)->expiry_fn, timer) : (void)0
#elif defined(ANEMO_SURROUND_COPIED_TIMER)
#define expiry_fn(timer) ANEMO_HOOK_RUN_(TIMER, expiry_fn, timer)
#endif

#include <anemo/hook_table.h>

#undef sys_trace_named_event
#define sys_trace_named_event(name, arg0, arg1) anemo_event(name, arg0, arg1)

#endif

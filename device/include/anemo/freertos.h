/* Include this at the end of FreeRTOSConfig.h; docs/freertos.md is the guide. Its macros are the
 * kernel's hooks, and use the variables of the functions that they are expanded in. */
#if !defined(ANEMO_FREERTOS_H) && !defined(__ASSEMBLER__)
#define ANEMO_FREERTOS_H

#include <anemo/handlers.h>
#include <anemo/memory.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Yours to define: takes the trace's bytes, as `write` in struct anemo_setup does. */
size_t anemo_link_write(const void *bytes, size_t size);

/* For your configASSERT(): records a crash in the caller, and sends it. */
ANEMO_CALL_(void, anemo_assertion_failed, (void), )

struct tskTaskControlBlock;
extern struct anemo_tasks {
    const void *running, *idle; /* none runs until the scheduler starts */
    uint8_t leaving;            /* why that one will stop: enum anemo_switch_reason */
} anemo_tasks_;

ANEMO_UNTRACED void anemo_hook_birth_(const void *task);
ANEMO_UNTRACED void anemo_hook_switch_(const void *task);
ANEMO_UNTRACED void anemo_hook_ready_(const void *task);
ANEMO_UNTRACED void anemo_hook_priority_(const void *task, uint32_t priority);
ANEMO_UNTRACED void anemo_hook_stop_(const void *task, enum anemo_switch_reason reason);
ANEMO_UNTRACED void anemo_hook_overflow_(struct tskTaskControlBlock *task, char *name);
ANEMO_UNTRACED void anemo_hook_name_(enum anemo_name_kind kind, const void *id, const char *text);
ANEMO_UNTRACED void anemo_hook_call_(const void *object, uint32_t what);
ANEMO_UNTRACED void anemo_hook_value_(const void *object, uint32_t what, int32_t value);
ANEMO_UNTRACED void anemo_hook_wait_(uint32_t what, const void *object);
ANEMO_UNTRACED void anemo_hook_take_(uint32_t what, const void *queue, bool has_timeout);
ANEMO_UNTRACED void anemo_hook_stream_(uint32_t what, const void *buffer);
ANEMO_UNTRACED void anemo_hook_malloc_(const void *block, size_t size, const void *caller);
ANEMO_UNTRACED void anemo_suspend_all_(void);
ANEMO_UNTRACED long anemo_resume_all_(void);
ANEMO_UNTRACED void anemo_hook_tick_(bool is_first_in_lock);
ANEMO_UNTRACED uint32_t anemo_hook_sleep_(uint32_t ticks, const volatile void *pended);
ANEMO_UNTRACED void anemo_hook_wake_(uint32_t skipped, bool pended);
extern const uint32_t anemo_queue_calls_[2][6]; /* to send and to receive, by the queue's type */

struct anemo_callback {
    uintptr_t function;
    uint32_t run;
};

ANEMO_INLINE_ void anemo_callback_ends_(const struct anemo_callback *callback)
{
    anemo_handler_end(callback->function, ANEMO_HANDLER_TIMER, callback->run);
}

#ifdef __cplusplus
}
#endif

#if ANEMO_ENABLED
#undef configUSE_TRACE_FACILITY
#define configUSE_TRACE_FACILITY 1 /* for the type of a queue, and painted stacks */
#undef configRECORD_STACK_HIGH_ADDRESS
#define configRECORD_STACK_HIGH_ADDRESS 1
#undef INCLUDE_xTaskGetIdleTaskHandle
#define INCLUDE_xTaskGetIdleTaskHandle 1

#define ANEMO_WHAT_(class, name) ((uint32_t)ANEMO_CLASS_##class << 8 | ANEMO_OPERATION_##name)
#define ANEMO_RESULT_(classes, what, object, value)                             \
    (!ANEMO_BUILT_(classes) ? (void)0                                           \
     : (value) != 0         ? anemo_hook_value_(object, what, (int32_t)(value)) \
                            : anemo_hook_call_(object, what))
#define ANEMO_DID_(class, name, object, value) \
    ANEMO_RESULT_(ANEMO_CLASS_##class, ANEMO_WHAT_(class, name), object, value)
#define ANEMO_QUEUE_(queue, receives, value)             \
    ANEMO_RESULT_(ANEMO_CLASS_SYNC | ANEMO_CLASS_QUEUES, \
                  anemo_queue_calls_[receives][(queue)->ucQueueType], queue, value)

#define traceTASK_CREATE anemo_hook_birth_
#define traceTASK_DELETE(task) anemo_hook_stop_(task, ANEMO_SWITCH_EXITED)
#define traceTASK_SUSPEND(task) anemo_hook_stop_(task, ANEMO_SWITCH_SUSPENDED)
#define traceTASK_DELAY() (anemo_tasks_.leaving = ANEMO_SWITCH_ASLEEP)
#define traceTASK_DELAY_UNTIL(time) traceTASK_DELAY()
#define traceMOVED_TASK_TO_READY_STATE anemo_hook_ready_
#define traceTASK_PRIORITY_SET anemo_hook_priority_
#define traceTASK_PRIORITY_INHERIT anemo_hook_priority_
#define traceTASK_PRIORITY_DISINHERIT anemo_hook_priority_
#define traceTASK_SWITCHED_IN() anemo_hook_switch_(pxCurrentTCB)
#define traceTASK_INCREMENT_TICK(count) anemo_hook_tick_(uxSchedulerSuspended && !xPendedTicks)
#define traceINCREASE_TICK_COUNT(ticks) anemo_hook_wake_(ticks, xPendedTicks != 0)
#define traceLOW_POWER_IDLE_BEGIN() \
    (xExpectedIdleTime = anemo_hook_sleep_(xExpectedIdleTime, &xPendedTicks))
#define traceLOW_POWER_IDLE_END() anemo_hook_wake_(0, false)

/* The kernel suspends the scheduler for a moment in each wait, and timing that would cost more than
 * the wait's events. Its own files define this name, so only other files' calls are timed. */
#ifndef MPU_WRAPPERS_INCLUDED_FROM_API_FILE
#define vTaskSuspendAll anemo_suspend_all_
#define xTaskResumeAll anemo_resume_all_
#endif
#define traceENTER_uxTaskGetSystemState(...) anemo_suspend_all_() /* its one long lock */
#define traceRETURN_uxTaskGetSystemState(...) anemo_resume_all_()

/* The kernel's check of the stack comes next, and finds this in place of the application's hook. */
#if configCHECK_FOR_STACK_OVERFLOW
#define traceTASK_SWITCHED_OUT()                                                         \
    _Pragma("GCC diagnostic push")                                                       \
        _Pragma("GCC diagnostic ignored \"-Wshadow\"") __typeof__(&anemo_hook_overflow_) \
            vApplicationStackOverflowHook = anemo_hook_overflow_;                        \
    _Pragma("GCC diagnostic pop")
#endif

#define traceQUEUE_SEND(queue) ANEMO_QUEUE_(queue, 0, 0)
#define traceQUEUE_SEND_FAILED(queue) ANEMO_QUEUE_(queue, 0, -1)
#define traceQUEUE_RECEIVE(queue) ANEMO_QUEUE_(queue, 1, 0)
#define traceQUEUE_RECEIVE_FAILED(queue) ANEMO_QUEUE_(queue, 1, -1)
#define traceQUEUE_PEEK(queue) ANEMO_DID_(QUEUES, queue_peek, queue, 0)
#define traceQUEUE_PEEK_FAILED(queue) ANEMO_DID_(QUEUES, queue_peek, queue, -1)
#define traceQUEUE_SEND_FROM_ISR traceQUEUE_SEND
#define traceQUEUE_SEND_FROM_ISR_FAILED traceQUEUE_SEND_FAILED
#define traceQUEUE_RECEIVE_FROM_ISR traceQUEUE_RECEIVE
#define traceQUEUE_RECEIVE_FROM_ISR_FAILED traceQUEUE_RECEIVE_FAILED
#define traceQUEUE_PEEK_FROM_ISR traceQUEUE_PEEK
#define traceBLOCKING_ON_QUEUE_SEND(queue) anemo_hook_wait_(ANEMO_WHAT_(QUEUES, queue_put), queue)
#define traceBLOCKING_ON_QUEUE_PEEK(queue) anemo_hook_wait_(ANEMO_WHAT_(QUEUES, queue_peek), queue)
#define traceBLOCKING_ON_QUEUE_RECEIVE(queue)                            \
    anemo_hook_take_(anemo_queue_calls_[1][(queue)->ucQueueType], queue, \
                     !INCLUDE_vTaskSuspend || xTicksToWait != portMAX_DELAY)
#define traceQUEUE_REGISTRY_ADD(queue, name) anemo_hook_name_(ANEMO_NAME_OBJECT, queue, name)
#define traceQUEUE_DELETE(queue) anemo_hook_name_(ANEMO_NAME_OBJECT, queue, NULL)

#define traceTASK_NOTIFY(...) ANEMO_DID_(SYNC, notify, pxTCB, 0)
#define traceTASK_NOTIFY_FROM_ISR traceTASK_NOTIFY
#define traceTASK_NOTIFY_GIVE_FROM_ISR traceTASK_NOTIFY
#define traceTASK_NOTIFY_WAIT_BLOCK(...) \
    anemo_hook_wait_(ANEMO_WHAT_(SYNC, notify_wait), pxCurrentTCB)
#define traceTASK_NOTIFY_TAKE_BLOCK traceTASK_NOTIFY_WAIT_BLOCK
#define traceTASK_NOTIFY_WAIT(...) anemo_hook_stream_(0, NULL)

#define traceEVENT_GROUP_SET_BITS(group, bits) ANEMO_DID_(SYNC, event_post, group, (bits)&0x7FFFFF)
#define traceEVENT_GROUP_WAIT_BITS_BLOCK(group, ...) \
    anemo_hook_wait_(ANEMO_WHAT_(SYNC, event_wait), group)
#define traceEVENT_GROUP_WAIT_BITS_END(group, bits, failed) \
    ANEMO_DID_(SYNC, event_wait, group, (failed) ? -1 : (int32_t)(uxReturn & 0x7FFFFF))
#define traceEVENT_GROUP_SYNC_BLOCK traceEVENT_GROUP_WAIT_BITS_BLOCK
#define traceEVENT_GROUP_SYNC_END(group, set, ...) \
    traceEVENT_GROUP_WAIT_BITS_END(group, __VA_ARGS__)

#define traceSTREAM_BUFFER_SEND(buffer, bytes) ANEMO_DID_(QUEUES, stream_write, buffer, bytes)
#define traceSTREAM_BUFFER_RECEIVE(buffer, bytes) ANEMO_DID_(QUEUES, stream_read, buffer, bytes)
#define traceSTREAM_BUFFER_SEND_FAILED(buffer) traceSTREAM_BUFFER_SEND(buffer, -1)
#define traceSTREAM_BUFFER_RECEIVE_FAILED(buffer) traceSTREAM_BUFFER_RECEIVE(buffer, -1)
#define traceSTREAM_BUFFER_SEND_FROM_ISR traceSTREAM_BUFFER_SEND
#define traceSTREAM_BUFFER_RECEIVE_FROM_ISR traceSTREAM_BUFFER_RECEIVE
#define traceBLOCKING_ON_STREAM_BUFFER_SEND(buffer) \
    anemo_hook_stream_(ANEMO_WHAT_(QUEUES, stream_write), buffer)
#define traceBLOCKING_ON_STREAM_BUFFER_RECEIVE(buffer) \
    anemo_hook_stream_(ANEMO_WHAT_(QUEUES, stream_read), buffer)

#define traceTIMER_CREATE(timer) anemo_hook_name_(ANEMO_NAME_OBJECT, timer, (timer)->pcTimerName)
#define traceTIMER_COMMAND_RECEIVED(timer, command, value)                             \
    ((command) == tmrCOMMAND_DELETE ? anemo_hook_name_(ANEMO_NAME_OBJECT, timer, NULL) \
     : (command) == tmrCOMMAND_STOP || (command) == tmrCOMMAND_STOP_FROM_ISR           \
         ? ANEMO_DID_(WORK, timer_stop, timer, 0)                                      \
         : ANEMO_DID_(WORK, timer_start, timer, 0))

/* No hook follows a callback, but the block that calls it ends there. */
#define traceTIMER_EXPIRED(timer)                                                                  \
    __attribute__((cleanup(anemo_callback_ends_))) const struct anemo_callback anemo_callback_ = { \
        (uintptr_t)(timer)->pxCallbackFunction,                                                    \
        anemo_handler_begin((uintptr_t)(timer)->pxCallbackFunction, ANEMO_HANDLER_TIMER)}

#define traceMALLOC(block, size) anemo_hook_malloc_(block, size, ANEMO_CALLER())
#define traceFREE(block, size) anemo_freed(block, ANEMO_MEMORY_HEAP)
#endif

#endif

/* The hooks for tasks, and their names, stacks and crashes. */
#define MPU_WRAPPERS_INCLUDED_FROM_API_FILE /* for the kernel's own vTaskSuspendAll() */

#include "../cortex-m/exception_frame.h"
#include "../cortex-m/vectors.h"
#include "levels.h"
#include "lockouts.h"

#ifndef __OPTIMIZE__
#warning "Compile Anemo's sources with -Os, or its hooks may overflow a task's stack"
#endif

/* How many tasks and named objects a host can learn of at any time. */
#ifndef ANEMO_KERNEL_NAMES
#define ANEMO_KERNEL_NAMES 48
#endif

/* The kernel's public mirror of a task's control block. */
#define STATE_ITEM xDummy3
#define PRIORITY uxDummy5
#define STACK_LIMIT pxDummy6
#define NAME ucDummy7
#define STACK_TOP pxDummy8

#define ID_OF(pointer) ((uint32_t)(uintptr_t)(pointer))

struct anemo_tasks anemo_tasks_ = {.idle = &anemo_tasks_, .leaving = ANEMO_SWITCH_PREEMPTED};
static struct anemo_name names[ANEMO_KERNEL_NAMES]; /* free where there is no text */
static uint8_t suspensions;                         /* of the scheduler */

ANEMO_LOCAL const StaticTask_t *task_at(size_t index)
{
    const struct anemo_name *name = &names[index];
    return name->text && name->kind == ANEMO_NAME_THREAD ? (const StaticTask_t *)name->key : NULL;
}

ANEMO_INLINE_ enum anemo_role role_of(const void *task)
{
    return task == anemo_tasks_.idle ? ANEMO_ROLE_IDLE : ANEMO_ROLE_APPLICATION;
}

ANEMO_LOCAL struct anemo_stack stack_of(const StaticTask_t *task)
{
    uintptr_t base = (uintptr_t)task->STACK_LIMIT;
    return (struct anemo_stack){ID_OF(task), base,
                                (uintptr_t)task->STACK_TOP + sizeof(StackType_t) - base, 0};
}

/* A text of NULL gives the entry up. */
void anemo_hook_name_(enum anemo_name_kind kind, const void *id, const char *text)
{
    struct anemo_name *entry = NULL;
    anemo_lock_key key = anemo_port_lock();
    for (struct anemo_name *name = names; name < names + ANEMO_KERNEL_NAMES; name++) {
        if (name->key == ID_OF(id))
            name->text = NULL;
        entry = entry || name->text ? entry : name;
        if (!name->key)
            break;
    }
    if (entry && text)
        anemo_set_name(entry, kind, (uintptr_t)id, text);
    anemo_port_unlock(key);
    const uint32_t fields[] = {ID_OF(id), kind};
    if (text && anemo_recorder.clock_hz)
        ANEMO_EMIT_LONG(name, fields, text);
}

void anemo_hook_birth_(const void *new_task)
{
    const StaticTask_t *task = new_task;
    anemo_start_once();
    if (anemo_switches_are_summed()) { /* an earlier task at this address may have a total */
        anemo_recorder_enter(ANEMO_PLACE_INLINE);
        ANEMO_WITH_LOCK(anemo_settle_thread_locked(ID_OF(task)));
        anemo_recorder_exit();
    }
    if (anemo_recording(ANEMO_CLASS_THREADS))
        ANEMO_EMIT_(thread_birth, ID_OF(task), 0);
    anemo_hook_name_(ANEMO_NAME_THREAD, task, (const char *)task->NAME);
    anemo_thread_priority((uintptr_t)task, -(int)task->PRIORITY);
}

/* Like wake-ups, these two are left out while switches are summed. */
void anemo_hook_priority_(const void *task, uint32_t priority)
{
    if (!anemo_omits_wakes_)
        anemo_thread_priority((uintptr_t)task, -(int)priority);
}

void anemo_hook_stop_(const void *task, enum anemo_switch_reason reason)
{
    if (task == anemo_running)
        anemo_tasks_.leaving = (uint8_t)reason;
    if (anemo_recording(ANEMO_CLASS_THREADS) &&
        (reason == ANEMO_SWITCH_EXITED || !anemo_omits_wakes_))
        ANEMO_EMIT_(thread_stop, ID_OF(task), reason);
    if (reason == ANEMO_SWITCH_EXITED) {
        struct anemo_stack stack = stack_of(task);
        anemo_forget_stack(&stack);
        anemo_hook_name_(ANEMO_NAME_THREAD, task, NULL);
    }
}

/* The kernel also calls this when it moves a task to another priority. */
void anemo_hook_ready_(const void *task)
{
    if (task == anemo_running)
        anemo_tasks_.leaving = ANEMO_SWITCH_PREEMPTED;
    else
        anemo_thread_ready((uintptr_t)task);
}

/* A task is chosen twice if the interrupt that woke it came as a switch began. Timing a switch
 * would take the turn from a task that shares its priority with a ready one. */
ANEMO_LOCAL __attribute__((noinline)) void use_switch(const StaticTask_t *previous)
{
    const ListItem_t *item = (const void *)anemo_running->STATE_ITEM;
    const List_t *ready = listLIST_ITEM_CONTAINER(item);
    if (anemo_running->PRIORITY > previous->PRIORITY ||
        (anemo_running == previous && previous != anemo_tasks_.idle))
        return;
    if (anemo_switches_to_time && listCURRENT_LIST_LENGTH(ready) == 1)
        anemo_time_switch();
    else
        anemo_step_at_switch();
}

ANEMO_LOCAL __attribute__((noinline)) void switch_to_first(const void *task)
{
    anemo_tasks_.idle = xTaskGetIdleTaskHandle();
    ANEMO_EMIT_(thread_role, ID_OF(anemo_tasks_.idle), ANEMO_ROLE_IDLE);
    anemo_switch_to(ID_OF(task), role_of(task), ANEMO_SWITCH_EXITED);
    anemo_scheduler_starts();
}

void anemo_hook_switch_(const void *task)
{
    const StaticTask_t *previous = anemo_running;
    anemo_tasks_.running = task;
    if (!previous) {
        switch_to_first(task);
    } else if (task == previous && anemo_switches_to_time) {
        anemo_time_switch();
    } else {
        if (task != previous)
            anemo_switch_locked(ID_OF(task), role_of(task), anemo_tasks_.leaving);
        anemo_tasks_.leaving = ANEMO_SWITCH_PREEMPTED;
        if (anemo_step_is_wanted)
            use_switch(previous);
    }
}

__attribute__((noinline)) void anemo_suspend_all_(void)
{
    vTaskSuspendAll();
    if (!suspensions++ && anemo_running)
        anemo_scheduler_locked((uintptr_t)ANEMO_CALLER());
}

BaseType_t anemo_resume_all_(void)
{
    if (suspensions && !--suspensions && anemo_running)
        anemo_scheduler_unlocks();
    return xTaskResumeAll();
}

/* The kernel calls it again, from a task, for a tick that came while the scheduler was locked. */
void anemo_hook_tick_(bool is_first_in_lock)
{
    if (anemo_interrupt_number() != -ANEMO_FIRST_INTERRUPT)
        anemo_tick(is_first_in_lock);
}

/* After a yield the kernel leaves the sleep out, and the switch brings the step. */
uint32_t anemo_hook_sleep_(uint32_t ticks, const volatile void *pended)
{
    uint32_t allowed = 0;
    ANEMO_WITH_LOCK(if (!*(const volatile TickType_t *)pended) allowed =
                        anemo_sleep_begins(ticks, configEXPECTED_IDLE_TIME_BEFORE_SLEEP));
    if (!allowed)
        taskYIELD();
    return allowed ? allowed : ticks;
}

void anemo_hook_wake_(uint32_t skipped, bool pended)
{
    anemo_sleep_ends(skipped, pended);
}

/* The recorder's own list has the names. */
bool anemo_describe_task(bool first)
{
    static size_t next;
    next = first ? 0 : next + 1;
    if (first)
        anemo_describe_lockouts(false);
    const StaticTask_t *task = task_at(next);
    if (task)
        anemo_thread_priority((uintptr_t)task, -(int)task->PRIORITY);
    if (task == anemo_tasks_.idle)
        ANEMO_EMIT_(thread_role, ID_OF(task), ANEMO_ROLE_IDLE);
    return next + 1 < ANEMO_KERNEL_NAMES && names[next + 1].key;
}

ANEMO_LOCAL bool sample_memory(size_t piece)
{
    if (piece == ANEMO_KERNEL_NAMES || !names[piece].key) {
        anemo_sample_heap();
        return false;
    }
    if (task_at(piece)) {
        struct anemo_stack stack = stack_of(task_at(piece));
        anemo_queue_stack(&stack);
    }
    return true;
}

struct anemo_sampler anemo_samplers[ANEMO_SAMPLERS] = {
    {.sample = anemo_sample_load, .classes = ANEMO_CLASS_CPU_LOAD, .interval_ms = 1000},
    {.sample = sample_memory, .classes = ANEMO_CLASS_MEMORY, .interval_ms = 1000}};

bool anemo_execute_on_freertos(uint32_t command, uint32_t key, uint32_t value)
{
    return command == ANEMO_COMMAND_INTERVAL && anemo_set_interval(key, value);
}

const uintptr_t *anemo_end_of_task_stack(const uintptr_t *stack)
{
    struct anemo_stack own = stack_of(anemo_running);
    return (uintptr_t)stack - own.base <= own.size ? (const uintptr_t *)(own.base + own.size)
                                                   : NULL;
}

__attribute__((noinline)) void anemo_assertion_failed(void)
{
    const uintptr_t *stack = __builtin_dwarf_cfa();
    bool is_task = anemo_running && anemo_interrupt_number() == -ANEMO_FIRST_INTERRUPT;
    const struct anemo_fault fault = {
        0, (uintptr_t)ANEMO_CALLER(), stack,
        anemo_end_of_stack(stack, is_task ? ANEMO_FROM_PROCESS_STACK : 0)};
    anemo_send_crash(ANEMO_CHECK_ASSERTION, ANEMO_SYSTEM_CHECKS, &fault);
}

#if configCHECK_FOR_STACK_OVERFLOW
void vApplicationStackOverflowHook(TaskHandle_t task, char *name); /* NOLINT: 10.3 lacks it */

void anemo_hook_overflow_(TaskHandle_t task, char *name)
{
    struct anemo_stack stack = stack_of(anemo_running);
    const uint32_t full[] = {stack.base, stack.size,   stack.size,
                             stack.size, stack.thread, ANEMO_MEMORY_STACK};
    struct anemo_interrupted code = anemo_read_exception_frame(NULL, ANEMO_FROM_PROCESS_STACK);
    const struct anemo_fault fault = {code.pc, code.link, (void *)stack.base,
                                      (void *)(stack.base + stack.size)};
    ANEMO_EMIT_LONG(memory, full, NULL);
    anemo_send_crash(ANEMO_CHECK_STACK, ANEMO_SYSTEM_CHECKS, &fault);
    vApplicationStackOverflowHook(task, name);
}
#endif

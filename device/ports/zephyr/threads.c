/* The hooks for threads: switches, births and ends, and names for a host that listens late. */
#include "extent.h"
#include "zephyr_port.h"

struct k_thread *anemo_running[ANEMO_CPUS];

#if ANEMO_CPUS > 1
atomic_t anemo_port_locked;
#endif

static struct k_thread *walks[ANEMO_WALKS]; /* the next of each */
static struct extent born = {.lowest = UINTPTR_MAX};

struct k_thread *anemo_next_thread(enum anemo_walk walk, bool first)
{
    anemo_lock_key key = anemo_port_lock();
    struct k_thread *thread = first ? _kernel.threads : walks[walk];
    if (!IS_ALIGNED(thread, __alignof__(*thread)) || !extent_holds(&born, (uintptr_t)thread))
        thread = NULL;
    walks[walk] = thread ? thread->next_thread : NULL;
    anemo_port_unlock(key);
    return thread;
}

ANEMO_INLINE_ enum anemo_switch_reason reason_for_leaving(const struct k_thread *thread)
{
    uint8_t state = thread->base.thread_state;
    if (state & _THREAD_PENDING)
        return ANEMO_SWITCH_BLOCKED;
    if (state & (_THREAD_DEAD | _THREAD_DUMMY))
        return ANEMO_SWITCH_EXITED;
#ifdef _THREAD_SLEEPING
    if (state & _THREAD_SLEEPING)
        return ANEMO_SWITCH_ASLEEP;
#else
    if (state & _THREAD_SUSPENDED && sys_dnode_is_linked(&thread->base.timeout.node))
        return ANEMO_SWITCH_ASLEEP;
#endif
    return state & _THREAD_SUSPENDED ? ANEMO_SWITCH_SUSPENDED : ANEMO_SWITCH_PREEMPTED;
}

ANEMO_INLINE_ enum anemo_role role_of(const struct k_thread *thread)
{
    if (thread->base.prio == K_IDLE_PRIO)
        return ANEMO_ROLE_IDLE;
    return anemo_owns(thread) ? ANEMO_ROLE_RECORDER : ANEMO_ROLE_APPLICATION;
}

/* A switch to a thread that is no more urgent is a good moment for a step, and costs no interrupt.
 */
ANEMO_LOCAL __attribute__((noinline)) void step_at_switch(const struct k_thread *previous,
                                                          const struct k_thread *next)
{
    if (anemo_switch_is_pending())
        return;
    if ((!previous || next->base.prio >= previous->base.prio) && anemo_interrupts_are_open())
        anemo_run_steps(next == previous ? ANEMO_COST_OUTSIDE_SWITCH : ANEMO_COST_NONE);
    else
        anemo_put_off_steps();
}

ANEMO_INLINE_ void switch_to(struct k_thread *next)
{
    struct k_thread **running = &anemo_running[anemo_port_cpu()];
    struct k_thread *previous = *running;
    if (IS_ENABLED(CONFIG_CORTEX_M_SYSTICK_LPM_TIMER_COUNTER)) /* it skips an exit hook */
        anemo_leave_interrupts();
    if (next != previous) {
        if (IS_ENABLED(CONFIG_ANEMO_LOCKOUTS) && anemo_scheduler_holders)
            anemo_switch_while_locked(next->base.sched_locked && next->base.prio != K_IDLE_PRIO);
        *running = next;
        if (ANEMO_STEPS_IN_PENDSV)
            anemo_has_just_switched = true;
        if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS_TOTALS))
            anemo_calls_change_context(0);
        if (!anemo_switch_summed(ANEMO_ID_OF(next), role_of(next)))
            anemo_switch_to(ANEMO_ID_OF(next), role_of(next),
                            previous ? reason_for_leaving(previous) : ANEMO_SWITCH_UNKNOWN);
    }
    if (ANEMO_STEPS_IN_PENDSV && anemo_step_is_wanted)
        step_at_switch(previous, next);
}

void anemo_hook_switch_(void)
{
    switch_to(_kernel.cpus[anemo_port_cpu()].current);
}

#if defined(CONFIG_CPU_CORTEX_M) && defined(CONFIG_USE_SWITCH)
void anemo_hook_switch_out_(void)
{
    switch_to(_kernel.ready_q.cache);
}
#endif

void anemo_hook_ready_(struct k_thread *thread)
{
    if (!anemo_owns(thread))
        anemo_thread_ready((uintptr_t)thread);
}

void anemo_hook_priority_(struct k_thread *thread, int priority)
{
    if (!anemo_owns(thread))
        anemo_thread_priority((uintptr_t)thread, priority);
}

#ifdef CONFIG_ANEMO_TRANSPORT_RAM
/* The ring overwrites its records, so a debugger needs the names in the recorder's list. */
ANEMO_LOCAL void keep_name(struct k_thread *thread, const char *name)
{
    static struct anemo_name kept[CONFIG_ANEMO_RAM_THREAD_NAMES];
    ARRAY_FOR_EACH_PTR (kept, entry) {
        if (!entry->text || entry->key == ANEMO_ID_OF(thread)) {
            anemo_set_name(entry, ANEMO_NAME_THREAD, (uintptr_t)thread, name);
            return;
        }
    }
}
#else
#define keep_name(thread, name) (void)0
#endif

void anemo_hook_name_(struct k_thread *thread)
{
    const char *name = k_thread_name_get(thread);
    const uint32_t fields[] = {ANEMO_ID_OF(thread), ANEMO_NAME_THREAD};
    if (anemo_recorder.clock_hz && name && *name) {
        keep_name(thread, name);
        ANEMO_EMIT_LONG(name, fields, name);
    }
}

void anemo_hook_birth_(struct k_thread *thread)
{
    extent_widen(&born, (uintptr_t)thread, (uintptr_t)thread);
    if (IS_ENABLED(CONFIG_ANEMO_MEMORY))
        anemo_stack_begins(thread);
    if (anemo_switches_are_summed()) { /* an earlier thread at this address may have a total */
        anemo_recorder_enter(ANEMO_PLACE_INLINE);
        ANEMO_WITH_LOCK(anemo_settle_thread_locked(ANEMO_ID_OF(thread)));
        anemo_recorder_exit();
    }
    if (anemo_recording(ANEMO_CLASS_THREADS))
        ANEMO_EMIT_(thread_birth, ANEMO_ID_OF(thread), 0);
    anemo_hook_name_(thread);
    anemo_hook_priority_(thread, thread->base.prio);
}

/* Two walks keep step, so that a thread's name takes one call and the rest of it the next. */
bool anemo_describe_thread(bool first)
{
    static bool was_name;
    was_name = first || !was_name;
    if (first)
        ANEMO_WITH_LOCK(walks[ANEMO_WALK_ROLES] = _kernel.threads);
    struct k_thread *thread =
        anemo_next_thread(was_name ? ANEMO_WALK_NAMES : ANEMO_WALK_ROLES, first);
    if (thread && was_name) {
        anemo_hook_name_(thread);
    } else if (thread) {
        anemo_hook_priority_(thread, thread->base.prio);
        if (role_of(thread) != ANEMO_ROLE_APPLICATION)
            ANEMO_EMIT_(thread_role, ANEMO_ID_OF(thread), role_of(thread));
    } else {
        anemo_describe_lockouts(ANEMO_WATCHES_TIMER);
    }
    return walks[ANEMO_WALK_ROLES] || thread;
}

void anemo_hook_stop_(struct k_thread *thread, enum anemo_switch_reason reason)
{
    if (anemo_recording(ANEMO_CLASS_THREADS))
        ANEMO_EMIT_(thread_stop, ANEMO_ID_OF(thread), reason);
    if (reason != ANEMO_SWITCH_EXITED)
        return;
    anemo_lock_key key = anemo_port_lock();
    ARRAY_FOR_EACH_PTR (walks, next) {
        if (*next == thread)
            *next = thread->next_thread;
    }
    anemo_port_unlock(key);
    if (IS_ENABLED(CONFIG_ANEMO_MEMORY))
        anemo_stack_ends(thread);
    anemo_survive_fault_of(thread);
}

/* Threads' names and priorities: when they are set, and again for a host that listens late. */
#include "zephyr_port.h"

struct k_thread *anemo_thread_at(size_t index)
{
    anemo_lock_key key = anemo_port_lock();
    struct k_thread *thread = _kernel.threads;
    for (; thread && index; index--)
        thread = thread->next_thread;
    anemo_port_unlock(key);
    return thread;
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
    if (!anemo_recorder.clock_hz)
        return;
    const char *name = k_thread_name_get(thread);
    const uint32_t fields[] = {ANEMO_ID_OF(thread), ANEMO_NAME_THREAD};
    if (name && *name) {
        keep_name(thread, name);
        ANEMO_EMIT_LONG(name, fields, name);
    }
    anemo_hook_priority_(thread, thread->base.prio);
}

bool anemo_describe_thread(bool first)
{
    static uint16_t next;
    if (first)
        next = 0;
    struct k_thread *thread = next == UINT16_MAX ? NULL : anemo_thread_at(next++);
    if (thread)
        anemo_hook_name_(thread);
    else
        next = UINT16_MAX;
    return thread != NULL;
}

void anemo_hook_stop_(struct k_thread *thread, enum anemo_switch_reason reason)
{
    if (anemo_recording(ANEMO_CLASS_THREADS))
        ANEMO_EMIT_(thread_stop, ANEMO_ID_OF(thread), reason);
    /* A thread may come and go between two samples of the stacks, as main() often does. */
    if (reason == ANEMO_SWITCH_EXITED && IS_ENABLED(CONFIG_ANEMO_MEMORY) &&
        anemo_recording(ANEMO_CLASS_MEMORY)) {
        anemo_recorder_enter(ANEMO_PLACE_INLINE);
        anemo_sample_stack(thread);
        anemo_recorder_exit();
    }
}

/* The hooks for queues and the kernel's other objects, and for its heap. */
#include "levels.h"

/* Not every heap has them. */
#pragma weak xPortGetFreeHeapSize
#pragma weak xPortGetMinimumEverFreeHeapSize

enum {
    HEADER_BYTES = 8
};

#define BY_TYPE(queue, mutex, semaphore)                                                \
    ANEMO_WHAT_(QUEUES, queue), ANEMO_WHAT_(SYNC, mutex), ANEMO_WHAT_(SYNC, semaphore), \
        ANEMO_WHAT_(SYNC, semaphore), ANEMO_WHAT_(SYNC, mutex), ANEMO_WHAT_(QUEUES, queue)

const uint32_t anemo_queue_calls_[2][6] = {{BY_TYPE(queue_put, mutex_unlock, semaphore_give)},
                                           {BY_TYPE(queue_get, mutex_lock, semaphore_take)}};

/* A stream buffer waits for a notification, and only this tells on whose behalf. */
static struct {
    const void *task, *buffer;
    uint32_t what;
} stream;

static const char *heap;
static uint32_t heap_size;

ANEMO_INLINE_ bool is_wanted(uint32_t what)
{
    if (!(anemo_classes_ & what >> 8))
        return false;
    if (!anemo_gives_way(ANEMO_RANK_KERNEL_CALLS))
        return true;
    anemo_shed(ANEMO_RANK_KERNEL_CALLS);
    return false;
}

/* No interrupt above the lock may call the kernel. */
void anemo_hook_call_(const void *object, uint32_t what)
{
    if (is_wanted(what))
        ANEMO_WITH_LOCK(anemo_put_record(ANEMO_KIND_(kernel_call), (uintptr_t)object, what));
}

void anemo_hook_value_(const void *object, uint32_t what, int32_t value)
{
    if (is_wanted(what))
        ANEMO_EMIT_(kernel_value, (uintptr_t)object, (what & UINT8_MAX) | (uint32_t)value << 8);
}

void anemo_hook_wait_(uint32_t what, const void *object)
{
    bool is_stream = object == stream.task && stream.buffer;
    anemo_tasks_.leaving = ANEMO_SWITCH_BLOCKED;
    what = is_stream ? stream.what : what;
    if (is_wanted(what))
        ANEMO_EMIT_(kernel_wait, (uintptr_t)(is_stream ? stream.buffer : object), what);
}

/* A timeout would end a deadlock. */
void anemo_hook_take_(uint32_t what, const void *queue, bool has_timeout)
{
    anemo_hook_wait_(what, queue);
    if (what == ANEMO_WHAT_(SYNC, mutex_lock) && is_wanted(what))
        ANEMO_EMIT_(wait_timeout, has_timeout, 0);
}

void anemo_hook_stream_(uint32_t what, const void *buffer)
{
    ANEMO_WITH_LOCK(stream.task = anemo_running; stream.buffer = buffer; stream.what = what);
}

/* The first block and what it leaves free are the whole heap, in whichever regions. */
void anemo_hook_malloc_(const void *block, size_t size, const void *caller)
{
    anemo_start_once();
    if (!heap_size && block && xPortGetFreeHeapSize) {
        /* For the ELF to name: where heap_4 begins, or else a byte that begins no object. */
        heap = (const char *)block + (xPortGetMinimumEverFreeHeapSize ? -HEADER_BYTES : 1);
        heap_size = xPortGetFreeHeapSize() + size;
    }
    anemo_allocated(block, &(struct anemo_allocation){caller, heap, size, ANEMO_MEMORY_HEAP});
}

void anemo_sample_heap(void)
{
    if (!heap_size)
        return;
    uint32_t peak =
        xPortGetMinimumEverFreeHeapSize ? heap_size - xPortGetMinimumEverFreeHeapSize() : 0;
    const uint32_t fields[] = {
        (uintptr_t)heap, heap_size, heap_size - xPortGetFreeHeapSize(), peak, 0, ANEMO_MEMORY_HEAP};
    ANEMO_EMIT_LONG(memory, fields, NULL);
}

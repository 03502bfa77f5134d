/* Work items in a stream that has their submissions but not their runs. If a submission wakes a
 * queue, its thread runs that item until it waits for the next. Once another is submitted, nothing
 * shows where the first ends, so its span is cut there. The site's address is the item's. */
#include "import/anemo/mapper.h"

static struct woken_queue *find_queue(struct lone_work *work, uint32_t thread)
{
    for (size_t i = 0; i < work->queue_count; i++) {
        if (work->queues[i].thread == thread)
            return &work->queues[i];
    }
    return NULL;
}

static void lose_track(struct mapper *mapper)
{
    if (mapper->boot.lone_work.queue_count)
        mapper_cut(mapper, SITE_WORK);
    mapper->boot.lone_work = (struct lone_work){0};
}

/* An idle queue's wait is the one that has no record. */
static bool may_be_idle_queue(struct mapper *mapper, uint32_t id)
{
    uint32_t row = mapper_thread(mapper, id);
    const struct trace_thread *thread = row == NO_INDEX ? NULL : &mapper->trace->threads.items[row];
    return thread && thread->states.count && VEC_LAST(&thread->states)->state == THREAD_BLOCKED &&
           VEC_LAST(&thread->states)->cause == NO_INDEX;
}

static void follow_submission(struct mapper *mapper, const struct record *next)
{
    struct lone_work *work = &mapper->boot.lone_work;
    uint32_t thread =
        next->id == ANEMO_ID_thread_ready ? (uint32_t)next->fields->thread_ready.thread.integer : 0;
    if (thread && work->queue_count < COUNT_OF(work->queues) && !find_queue(work, thread) &&
        may_be_idle_queue(mapper, thread))
        work->queues[work->queue_count++] =
            (struct woken_queue){.thread = thread, .item = work->submitted};
    else
        lose_track(mapper);
    work->submitted = 0;
}

static void leave(struct mapper *mapper, struct woken_queue *queue, uint64_t reason)
{
    struct lone_work *work = &mapper->boot.lone_work;
    if (reason != ANEMO_SWITCH_BLOCKED || queue->waits_for_object) {
        queue->waits_for_object = false;
        return;
    }
    struct trace_event end = mapper_event(mapper, EVENT_END);
    end.detail = SITE_WORK;
    trace_append(mapper->trace, &end);
    *queue = work->queues[--work->queue_count];
}

void mapper_before_lone_work(struct mapper *mapper, const struct record *record)
{
    struct lone_work *work = &mapper->boot.lone_work;
    const struct mapper_cpu *cpu = &mapper->boot.cpus[mapper->cpu];
    if (cpu->after_gap || record->id == ANEMO_ID_left_out || record->id == ANEMO_ID_summing)
        lose_track(mapper);
    if (record->cost == ANEMO_COST_NONE)
        return;
    if (work->submitted)
        follow_submission(mapper, record);
    struct woken_queue *running = find_queue(work, cpu->thread);
    if (running && record->id == ANEMO_ID_kernel_wait)
        running->waits_for_object = true;
    else if (running && record->id == ANEMO_ID_thread_switch)
        leave(mapper, running, record->fields->thread_switch.reason.integer);
}

void mapper_after_lone_work(struct mapper *mapper, const struct record *record)
{
    struct lone_work *work = &mapper->boot.lone_work;
    if (record->id == ANEMO_ID_kernel_call) {
        /* With several CPUs, the record after a submission need not be its own CPU's. */
        if (record->fields->kernel_call.operation.integer == ANEMO_OPERATION_work_submit &&
            !(mapper->boot.classes & ANEMO_CLASS_HANDLERS) && mapper->trace->cpus.count == 1)
            work->submitted = (uint32_t)record->fields->kernel_call.object.integer;
        return;
    }
    struct woken_queue *queue = find_queue(work, mapper->boot.cpus[mapper->cpu].thread);
    if (!queue || queue->has_begun || record->id != ANEMO_ID_thread_switch)
        return;
    struct trace_event begin = mapper_event(mapper, EVENT_BEGIN);
    begin.subject =
        trace_site(mapper->trace, (struct site_key){.kind = SITE_WORK, .address = queue->item});
    trace_append(mapper->trace, &begin);
    queue->has_begun = true;
}

#include <inttypes.h>

#include "trace/builder.h"
#include "trace/periods.h"

struct trace_boot *trace_current_boot(struct trace *trace)
{
    struct trace_builder *builder = trace->builder;
    if (!builder->boot_exists) {
        struct trace_boot *boot = VEC_PUSH(&trace->boots);
        if (!boot) {
            trace_no_memory(trace);
            return NULL;
        }
        boot->start = boot->end = builder->now;
        boot->first_byte = builder->next_first_byte;
        builder->boot_exists = true;
    }
    return VEC_LAST(&trace->boots);
}

static bool advance_clock(struct trace *trace, int64_t device_time)
{
    struct trace_builder *builder = trace->builder;
    if (!builder->boot_started) {
        if (!trace_current_boot(trace))
            return false;
        VEC_LAST(&trace->boots)->device_start = device_time;
        builder->boot_started = true;
    }
    struct trace_boot *boot = VEC_LAST(&trace->boots);
    int64_t time;
    if (__builtin_sub_overflow(device_time, boot->device_start, &time) ||
        time > TRACE_MAX_TIME - boot->start) {
        trace_fail(trace, "its times span more than 146 years; check the unit of its timestamps");
        return false;
    }
    time += boot->start;
    if (time < builder->now)
        builder->steps_back++;
    else
        boot->end = builder->now = time;
    return true;
}

static bool add_cpus(struct trace *trace, uint8_t cpu)
{
    while (trace->cpus.count <= cpu) {
        struct trace_cpu *row = VEC_PUSH(&trace->cpus);
        if (!row) {
            trace_no_memory(trace);
            return false;
        }
        row->interrupts = NO_INDEX;
        struct core *core = &trace->builder->cores[trace->cpus.count - 1];
        core->running = NO_INDEX;
        core->last = VEC_LAST(&trace->boots)->start;
    }
    return true;
}

/* An event that names its thread shows that the thread runs, whatever switch went missing. */
static uint32_t running_thread(struct trace *trace, const struct trace_event *event)
{
    struct core *core = &trace->builder->cores[event->cpu];
    if (event->thread != NO_INDEX && event->thread != core->running) {
        if (trace->has_scheduler)
            schedule_switch_in(trace, event->cpu, event->thread, THREAD_UNKNOWN);
        else
            core->running = event->thread;
    }
    if (core->running != NO_INDEX)
        return core->running;
    return core->hidden ? core->hidden - 1 : trace_thread(trace, 0, 0);
}

struct place {
    uint32_t thread;
    size_t floor;
};

static struct place place_of(struct trace *trace, const struct trace_event *event)
{
    const struct core *core = &trace->builder->cores[event->cpu];
    if (!core->levels.count)
        return (struct place){running_thread(trace, event), 0};
    const struct interrupt_level *level = VEC_LAST(&core->levels);
    return (struct place){trace->cpus.items[event->cpu].interrupts,
                          level->frames_below + level->entry_seen};
}

static void begin(struct trace *trace, const struct trace_event *event)
{
    struct place place = place_of(trace, event);
    if (place.thread != NO_INDEX)
        span_begin(trace, place.thread, place.floor, event);
}

static void end(struct trace *trace, const struct trace_event *event)
{
    struct place place = place_of(trace, event);
    if (place.thread == NO_INDEX)
        return;
    activity_of(trace, place.thread)->wait_state = THREAD_UNKNOWN;
    if (span_end(trace, place.thread, place.floor, event))
        return;
    /* A thread's own span ends inside an interrupt only if the interrupt's exit was lost. */
    if (event->thread != NO_INDEX && event->thread != place.thread &&
        span_end(trace, event->thread, 0, event))
        schedule_end_interrupts(trace, event->cpu);
    else if (event->subject != NO_INDEX)
        trace->sites.items[event->subject].orphan_ends++;
}

static void mark(struct trace *trace, const struct trace_event *event)
{
    uint32_t thread = place_of(trace, event).thread;
    struct trace_mark *added = thread == NO_INDEX ? NULL : VEC_PUSH(&trace->marks);
    if (!added) {
        trace_no_memory(trace);
        return;
    }
    *added = (struct trace_mark){.time = trace->builder->now,
                                 .values = {event->values[0], event->values[1]},
                                 .site = event->subject,
                                 .thread = thread,
                                 .args = event->args};
}

struct trace_place trace_here(struct trace *trace, uint8_t cpu)
{
    struct trace_event event = {.thread = NO_INDEX, .cpu = cpu};
    return (struct trace_place){trace->builder->now, place_of(trace, &event).thread};
}

uint32_t trace_recorder_depth(struct trace *trace, uint8_t cpu)
{
    return schedule_recorder_stay(trace, &trace->builder->cores[cpu])->depth;
}

void trace_insert_marks(struct trace *trace, const struct trace_mark *marks, size_t count)
{
    size_t kept = trace->marks.count;
    if (trace->failed || !count)
        return;
    if (!VEC_EXTEND(&trace->marks, kept + count)) {
        trace_no_memory(trace);
        return;
    }
    struct trace_mark *all = trace->marks.items;
    trace->revision += kept && all[kept - 1].time > marks->time;
    while (count) {
        size_t slot = kept + count - 1;
        bool is_kept = kept && all[kept - 1].time > marks[count - 1].time;
        all[slot] = is_kept ? all[--kept] : marks[--count];
        struct trace_site *site = &trace->sites.items[all[slot].site];
        site->first_mark = MIN(site->first_mark, (uint32_t)slot);
    }
}

static void point(struct trace *trace, const struct trace_event *event)
{
    struct trace_point *added = VEC_PUSH(&trace->series.items[event->subject].points);
    if (added)
        *added = (struct trace_point){trace->builder->now, event->real};
    else
        trace_no_memory(trace);
}

static void priority(struct trace *trace, const struct trace_event *event)
{
    struct trace_thread *thread = &trace->threads.items[event->subject];
    int32_t value = (int32_t)event->values[0];
    thread->negates_priority |= event->detail;
    if (thread->priorities.count && VEC_LAST(&thread->priorities)->priority == value)
        return;
    struct trace_priority *added = VEC_PUSH(&thread->priorities);
    if (added)
        *added = (struct trace_priority){trace->builder->now, value};
    else
        trace_no_memory(trace);
}

static void note_wait(struct trace *trace, const struct trace_event *event)
{
    uint32_t thread = running_thread(trace, event);
    if (thread == NO_INDEX)
        return;
    struct activity *activity = activity_of(trace, thread);
    if (activity->wait_state == THREAD_UNKNOWN || event->subject != NO_INDEX) {
        activity->wait_site = event->subject;
        activity->wait_state = event->detail;
        activity->wait_timeout = TIMEOUT_UNKNOWN;
    }
    activity->woken_while_running = false;
}

static void note_timeout(struct trace *trace, const struct trace_event *event)
{
    uint32_t thread = running_thread(trace, event);
    if (thread != NO_INDEX)
        activity_of(trace, thread)->wait_timeout = event->detail;
}

static bool goes_on_with_freeze(const struct trace *trace, const struct trace_event *event,
                                const struct trace_gap *last)
{
    return last->cause == GAP_FROZEN && event->values[1] &&
           (!trace->spans.count || VEC_LAST(&trace->spans)->start <= last->end);
}

static void gap(struct trace *trace, const struct trace_event *event)
{
    struct trace_gap added = {trace->builder->cores[event->cpu].last, trace->builder->now,
                              (uint64_t)event->values[0], event->detail, event->cpu};
    trace->lost_events += added.events;
    if (gap_is_partial(added.cause)) {
        spans_abandon(trace, SITE_FUNCTION, added.start);
        if (added.cause != GAP_FUNCTIONS)
            spans_abandon(trace, SITE_KERNEL, added.start);
        schedule_charge(trace, event);
    } else {
        schedule_forget(trace, event->cpu);
        trace->builder->cores[event->cpu].last = added.end;
    }
    struct trace_gap *last = trace->gaps.count ? VEC_LAST(&trace->gaps) : NULL;
    if (trace->gaps.count && last->cause == added.cause && last->cpu == added.cpu &&
        (last->end == added.start || goes_on_with_freeze(trace, event, last)) &&
        last->start >= VEC_LAST(&trace->boots)->start) {
        last->end = added.end;
        last->events += added.events;
    } else if (VEC_PUSH(&trace->gaps)) {
        *VEC_LAST(&trace->gaps) = added;
    } else {
        trace_no_memory(trace);
    }
}

static void resume_context(struct trace *trace, const struct trace_event *event)
{
    const struct core *core = &trace->builder->cores[event->cpu];
    schedule_switch_in(trace, event->cpu, event->subject, THREAD_UNKNOWN);
    struct trace_event unseen = {.cpu = event->cpu, .subject = NO_INDEX};
    while (core->levels.count < event->detail && !trace->failed)
        schedule_enter_interrupt(trace, &unseen);
}

static void change_recorder_stay(struct trace *trace, const struct trace_event *event)
{
    struct recorder_stay *stay = schedule_recorder_stay(trace, &trace->builder->cores[event->cpu]);
    if (event->type == EVENT_RECORDER_EXIT)
        stay->depth -= stay->depth > 0;
    else if (stay->depth++ == 0)
        stay->place = event->detail;
}

void trace_append(struct trace *trace, const struct trace_event *event)
{
    if (trace->failed || !advance_clock(trace, event->time) || !add_cpus(trace, event->cpu))
        return;
    if (event->type != EVENT_GAP && event->type != EVENT_GAP_BEGINS)
        schedule_charge(trace, event);

    switch ((enum event_type)event->type) {
    case EVENT_NOTHING:
    case EVENT_OVERHEAD:
        break;
    case EVENT_BEGIN:
        begin(trace, event);
        break;
    case EVENT_END:
        end(trace, event);
        break;
    case EVENT_MARK:
        mark(trace, event);
        break;
    case EVENT_POINT:
        point(trace, event);
        break;
    case EVENT_INTERRUPT_ENTER:
        schedule_enter_interrupt(trace, event);
        break;
    case EVENT_INTERRUPT_EXIT:
        schedule_exit_interrupt(trace, event);
        break;
    case EVENT_INTERRUPTS_OVER:
        schedule_end_interrupts(trace, event->cpu);
        break;
    case EVENT_SWITCH_OUT:
        if (event->thread != NO_INDEX)
            running_thread(trace, event);
        schedule_switch_out(trace, event->cpu, event->detail, NO_INDEX);
        break;
    case EVENT_SWITCH_IN:
        schedule_take_for_interrupt(trace, event->cpu, (double)event->values[0]);
        schedule_switch_in(trace, event->cpu, event->subject, event->detail);
        schedule_take_for_interrupt(trace, event->cpu, (double)event->values[1]);
        break;
    case EVENT_READY:
        schedule_ready(trace, event->cpu, event->subject);
        break;
    case EVENT_STOP:
        schedule_stop(trace, event->cpu, event->subject, event->detail);
        break;
    case EVENT_WAIT:
        note_wait(trace, event);
        break;
    case EVENT_WAIT_TIMEOUT:
        note_timeout(trace, event);
        break;
    case EVENT_PRIORITY:
        priority(trace, event);
        break;
    case EVENT_CONTEXT:
        resume_context(trace, event);
        break;
    case EVENT_GAP:
        gap(trace, event);
        break;
    case EVENT_GAP_BEGINS:
        schedule_begin_gap(trace, event->cpu);
        break;
    case EVENT_SWITCHES_OFF:
        schedule_forget_states(trace);
        break;
    case EVENT_CUT:
        spans_abandon(trace, event->detail, trace->builder->now);
        break;
    case EVENT_RECORDER_ENTER:
    case EVENT_RECORDER_EXIT:
        change_recorder_stay(trace, event);
        break;
    case EVENT_TAKEN:
        schedule_take_for_sums(trace, event->cpu, event->real);
        break;
    case EVENT_HIDE:
        schedule_take_for_sums(trace, event->cpu, event->real);
        schedule_hide(trace, event->cpu);
        break;
    case EVENT_REVEAL:
        schedule_reveal_interrupt(trace, event);
        break;
    case EVENT_ESTIMATE:
        schedule_note_estimate(trace, event->cpu, event->real);
        break;
    }
}

void trace_reset(struct trace *trace, uint64_t first_byte)
{
    struct trace_builder *builder = trace->builder;
    builder->next_first_byte = first_byte;
    if (!builder->boot_started)
        return;
    for (size_t cpu = 0; cpu < trace->cpus.count; cpu++) {
        builder->cores[cpu].last = builder->now;
        schedule_forget(trace, (uint8_t)cpu);
    }
    trace_state_summing(trace, (struct summing){.is_settled = true});
    builder->is_summing = false;
    builder->boot_exists = builder->boot_started = false;
}

void trace_finish(struct trace *trace)
{
    trace_reset(trace, 0);
    if (trace->builder->steps_back)
        trace_warn(trace,
                   "%" PRIu64 " events were stamped earlier than the one before them, and "
                   "were moved up to it",
                   trace->builder->steps_back);
    trace->builder->steps_back = 0;
}

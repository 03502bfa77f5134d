/* Follows what each CPU runs, and gives every nanosecond to a thread, an interrupt or the recorder.
 */
#include "trace/builder.h"

void list_as_active(struct trace *trace, uint32_t thread)
{
    uint32_t *entry = VEC_PUSH(&trace->builder->active);
    if (!entry) {
        trace_no_memory(trace);
        return;
    }
    *entry = thread;
    activity_of(trace, thread)->listed = true;
}

static void set_state(struct trace *trace, uint32_t thread, struct trace_state state)
{
    struct trace_thread *row = &trace->threads.items[thread];
    struct trace_state *added = VEC_PUSH(&row->states);
    if (!added) {
        trace_no_memory(trace);
        return;
    }
    if (row->states.count > 1)
        state.time = MAX(state.time, added[-1].time);
    *added = state;
    struct activity *activity = activity_of(trace, thread);
    activity->state = state.state;
    row->has_exited |= state.state == THREAD_EXITED;
    if (!activity->listed)
        list_as_active(trace, thread);
}

struct recorder_stay *schedule_recorder_stay(struct trace *trace, struct core *core)
{
    if (core->levels.count)
        return &VEC_LAST(&core->levels)->recorder;
    return core->running == NO_INDEX ? &core->between_threads
                                     : &activity_of(trace, core->running)->recorder;
}

static void update_run(struct trace *trace, uint8_t cpu)
{
    const struct core *core = &trace->builder->cores[cpu];
    if (!core->in_run)
        return;
    struct trace_run *run = VEC_LAST(&trace->cpus.items[cpu].runs);
    run->end = core->last;
    run->interrupts = round_ns(core->interrupts);
    run->recorder = round_ns(core->recorder);
    run->recorder_thread = round_ns(core->recorder_thread);
    run->summed = round_ns(core->summed);
}

/* Costs are means, so one may exceed the interval it falls in. They are not clamped here, because
 * the errors of a coarse clock then cancel over a span. */
void schedule_charge(struct trace *trace, const struct trace_event *event)
{
    struct core *core = &trace->builder->cores[event->cpu];
    double elapsed = (double)(trace->builder->now - core->last);
    double cost = core->owed + event->cost_before;
    double in_thread = 0;
    const struct recorder_stay *stay = schedule_recorder_stay(trace, core);
    if (stay->depth) {
        cost = elapsed;
        in_thread = stay->place == RECORDER_THREAD ? elapsed : 0;
    } else if (event->type == EVENT_OVERHEAD) {
        cost += event->real;
        in_thread = event->detail == RECORDER_THREAD ? event->real : 0;
    }
    core->last = trace->builder->now;
    core->owed = event->cost_after;
    if (cost == 0 && !core->levels.count) {
        if (core->in_run)
            VEC_LAST(&trace->cpus.items[event->cpu].runs)->end = core->last;
        return;
    }
    core->recorder += cost - in_thread;
    core->recorder_thread += in_thread;
    if (core->levels.count) {
        core->interrupts += elapsed - cost;
        activity_of(trace, trace->cpus.items[event->cpu].interrupts)->away += cost;
    }
    if (core->running != NO_INDEX)
        activity_of(trace, core->running)->away += core->levels.count ? elapsed : cost;
    update_run(trace, event->cpu);
}

void schedule_switch_out(struct trace *trace, uint8_t cpu, uint8_t state, uint32_t successor)
{
    struct core *core = &trace->builder->cores[cpu];
    uint32_t thread = core->running;
    trace->has_scheduler = true;
    core->running = NO_INDEX;
    core->in_run = false;
    if (thread == NO_INDEX)
        return;
    struct activity *activity = activity_of(trace, thread);
    bool woken = activity->woken_while_running && activity->wait_state != THREAD_UNKNOWN;
    if (activity->is_exiting)
        state = THREAD_EXITED;
    else if (state == THREAD_UNKNOWN)
        state = woken ? THREAD_READY : activity->wait_state;
    struct trace_state next = {core->last, state == THREAD_READY ? successor : NO_INDEX, state,
                               .cpu = cpu};
    if (state == THREAD_BLOCKED && activity->wait_state != THREAD_UNKNOWN) {
        next.cause = activity->wait_site;
        next.timeout = activity->wait_timeout;
    }
    set_state(trace, thread, next);
    activity->switched_out = true;
    activity->switched_out_at = core->last;
    activity->wait_state = THREAD_UNKNOWN;
    activity->woken_while_running = activity->is_exiting = false;
    if (state == THREAD_EXITED)
        spans_cut(trace, thread, 0, core->last);
}

/* The recorder's thread may have displaced it there, and stays behind. */
static void leave_other_cpu(struct trace *trace, struct activity *activity)
{
    if (activity->recorder.depth && activity->recorder.place == RECORDER_THREAD) {
        trace->builder->cores[activity->cpu].between_threads = activity->recorder;
        activity->recorder.depth = 0;
    }
    schedule_switch_out(trace, activity->cpu, THREAD_UNKNOWN, NO_INDEX);
}

void schedule_switch_in(struct trace *trace, uint8_t cpu, uint32_t thread, uint8_t leaving_state)
{
    struct core *core = &trace->builder->cores[cpu];
    if (core->running == thread && core->in_run)
        return;
    if (core->running == thread)
        core->running = NO_INDEX;
    schedule_switch_out(trace, cpu, leaving_state, thread);

    struct activity *activity = activity_of(trace, thread);
    if (activity->cpu != cpu && trace->builder->cores[activity->cpu].running == thread)
        leave_other_cpu(trace, activity);
    if (trace->builder->cores_in_gaps && activity->switched_out)
        spans_cut(trace, thread, 0, activity->switched_out_at); /* it may have run there since */
    if (activity->switched_out)
        activity->away += (double)(core->last - activity->switched_out_at);
    activity->switched_out = false;
    activity->cpu = cpu;
    set_state(trace, thread,
              (struct trace_state){core->last, NO_INDEX, THREAD_RUNNING, .cpu = cpu});

    struct trace_run *run = VEC_PUSH(&trace->cpus.items[cpu].runs);
    if (!run) {
        trace_no_memory(trace);
        return;
    }
    *run = (struct trace_run){.start = core->last, .end = core->last, .thread = thread};
    core->running = thread;
    core->in_run = true;
    core->interrupts = core->recorder = core->recorder_thread = core->summed = 0;
}

void schedule_ready(struct trace *trace, uint8_t cpu, uint32_t thread)
{
    const struct core *core = &trace->builder->cores[cpu];
    struct activity *activity = activity_of(trace, thread);
    if (activity->state == THREAD_RUNNING) {
        activity->woken_while_running = true;
    } else if (activity->state != THREAD_READY) {
        uint32_t waker = core->levels.count ? trace->cpus.items[cpu].interrupts : core->running;
        set_state(trace, thread,
                  (struct trace_state){core->last, waker, THREAD_READY, cpu, .woken = true});
    }
}

void schedule_stop(struct trace *trace, uint8_t cpu, uint32_t thread, uint8_t state)
{
    int64_t now = trace->builder->now;
    struct activity *activity = activity_of(trace, thread);
    if (activity->state == THREAD_RUNNING) { /* its state changes at its switch */
        activity->is_exiting |= state == THREAD_EXITED;
        trace->threads.items[thread].has_exited |= activity->is_exiting;
        return;
    }
    set_state(trace, thread, (struct trace_state){now, NO_INDEX, state, .cpu = cpu});
    if (state == THREAD_EXITED)
        spans_cut(trace, thread, 0, now);
}

void schedule_take_for_interrupt(struct trace *trace, uint8_t cpu, double ns)
{
    struct core *core = &trace->builder->cores[cpu];
    if (ns == 0 || core->levels.count || core->running == NO_INDEX ||
        schedule_recorder_stay(trace, core)->depth)
        return;
    activity_of(trace, core->running)->away += ns;
    core->interrupts += ns;
    update_run(trace, cpu);
}

/* The time has been given to whatever ran, as any other is. */
void schedule_take_for_sums(struct trace *trace, uint8_t cpu, double ns)
{
    struct core *core = &trace->builder->cores[cpu];
    const struct recorder_stay *stay = schedule_recorder_stay(trace, core);
    if (stay->depth) {
        *(stay->place == RECORDER_THREAD ? &core->recorder_thread : &core->recorder) -= ns;
    } else if (core->levels.count) {
        core->interrupts -= ns;
        activity_of(trace, trace->cpus.items[cpu].interrupts)->away += ns;
    } else if (core->running != NO_INDEX) {
        activity_of(trace, core->running)->away += ns;
    }
    core->summed += ns;
    update_run(trace, cpu);
}

void schedule_hide(struct trace *trace, uint8_t cpu)
{
    uint32_t thread = trace->builder->cores[cpu].running;
    if (thread != NO_INDEX) {
        activity_of(trace, thread)->wait_state = THREAD_UNKNOWN; /* its end will not be seen */
        trace->builder->cores[cpu].hidden = thread + 1;
    }
    schedule_switch_out(trace, cpu, THREAD_UNKNOWN, NO_INDEX);
    schedule_forget_states(trace);
}

void schedule_note_estimate(struct trace *trace, uint8_t cpu, double ns)
{
    const struct core *core = &trace->builder->cores[cpu];
    uint32_t thread = core->levels.count ? trace->cpus.items[cpu].interrupts : core->running;
    if (thread != NO_INDEX)
        activity_of(trace, thread)->estimated += ns;
}

void schedule_enter_interrupt(struct trace *trace, const struct trace_event *event)
{
    struct core *core = &trace->builder->cores[event->cpu];
    uint32_t thread = trace_interrupt_thread(trace, event->cpu);
    if (thread == NO_INDEX)
        return;
    if (core->levels.count >= UINT8_MAX)
        schedule_end_interrupts(trace, event->cpu);
    schedule_take_for_interrupt(trace, event->cpu, event->real);
    struct interrupt_level *level = VEC_PUSH(&core->levels);
    if (!level) {
        trace_no_memory(trace);
        return;
    }
    struct activity *activity = activity_of(trace, thread);
    level->frames_below = activity->frames.count;
    level->entry_seen = event->subject != NO_INDEX;
    if (level->entry_seen)
        span_begin(trace, thread, level->frames_below, event);
    if (level->entry_seen && !trace->failed)
        VEC_LAST(&activity->frames)->away_at_start += event->real;
}

/* Its span reaches back to its entry, as far as the order of spans allows. */
void schedule_reveal_interrupt(struct trace *trace, const struct trace_event *event)
{
    uint32_t thread = trace_interrupt_thread(trace, event->cpu);
    if (thread == NO_INDEX)
        return;
    int64_t now = trace->builder->now;
    int64_t start = MAX(now - event->values[0], VEC_LAST(&trace->boots)->start);
    start = MAX(start, activity_of(trace, thread)->last_span_time);
    if (trace->spans.count)
        start = MAX(start, VEC_LAST(&trace->spans)->start);
    activity_of(trace, thread)->away -= (double)event->values[1]; /* outer ones have lost it once */
    schedule_enter_interrupt(trace,
                             &(struct trace_event){.cpu = event->cpu, .subject = event->subject});
    if (trace->failed)
        return;
    struct activity *activity = activity_of(trace, thread);
    VEC_LAST(&trace->spans)->start = activity->last_span_time = start;
    VEC_LAST(&activity->frames)->away_at_start -= (double)(now - start - event->values[1]);
    add_time(&trace->builder->period.interrupts, event->values[1]);
}

void schedule_exit_interrupt(struct trace *trace, const struct trace_event *event)
{
    struct core *core = &trace->builder->cores[event->cpu];
    if (!core->levels.count)
        return;
    struct interrupt_level level = core->levels.items[--core->levels.count];
    uint32_t thread = trace->cpus.items[event->cpu].interrupts;
    struct activity *activity = activity_of(trace, thread);
    spans_cut(trace, thread, level.frames_below + level.entry_seen, core->last);
    if (activity->frames.count > level.frames_below) {
        struct frame *frame = VEC_LAST(&activity->frames);
        frame->away_at_start += event->real;
        span_close_innermost(trace, thread, core->last, !frame->abandoned);
    }
    schedule_take_for_interrupt(trace, event->cpu, event->real);
}

void schedule_end_interrupts(struct trace *trace, uint8_t cpu)
{
    struct core *core = &trace->builder->cores[cpu];
    if (core->levels.count)
        spans_cut(trace, trace->cpus.items[cpu].interrupts, 0, core->last);
    core->levels.count = 0;
}

/* Any thread may have run on this CPU since its last event, so no open span can be trusted. */
void schedule_forget(struct trace *trace, uint8_t cpu)
{
    struct trace_builder *builder = trace->builder;
    struct core *core = &builder->cores[cpu];
    core->running = NO_INDEX;
    core->in_run = false;
    core->levels.count = 0;
    core->owed = 0;
    core->between_threads.depth = 0;
    builder->cores_in_gaps -= core->in_gap;
    core->in_gap = false;
    for (size_t other = 0; other < trace->cpus.count; other++) {
        VEC_EACH (level, &builder->cores[other].levels)
            *level = (struct interrupt_level){.recorder = level->recorder}; /* its spans go too */
    }

    size_t kept = 0;
    for (size_t i = 0; i < builder->active.count; i++) {
        uint32_t thread = builder->active.items[i];
        struct activity *activity = activity_of(trace, thread);
        spans_cut(trace, thread, 0, core->last);
        if (builder->cores[activity->cpu].running == thread) {
            builder->active.items[kept++] = thread;
            continue;
        }
        if (activity->state != THREAD_UNKNOWN)
            set_state(trace, thread, (struct trace_state){.time = core->last, .cause = NO_INDEX});
        activity_forget(activity);
        activity->listed = false;
    }
    builder->active.count = kept;
}

void schedule_begin_gap(struct trace *trace, uint8_t cpu)
{
    schedule_forget(trace, cpu);
    trace->builder->cores[cpu].in_gap = true;
    trace->builder->cores_in_gaps++;
}

void schedule_forget_states(struct trace *trace)
{
    struct trace_state unknown = {.time = trace->builder->now, .cause = NO_INDEX};
    VEC_EACH (thread, &trace->builder->active) {
        uint8_t state = activity_of(trace, *thread)->state;
        if (state != THREAD_UNKNOWN && state != THREAD_RUNNING && state != THREAD_EXITED)
            set_state(trace, *thread, unknown);
    }
}

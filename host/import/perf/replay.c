#include "import/perf/replay.h"

#include "os/machine.h"
#include "os/path.h"
#include "trace/append.h"

#define LONGEST_SILENCE_NS (UINT64_C(1) << 55) /* over a year: such a time is damage */

/* By the first record, a recording in pipe mode has described itself too. */
static void start(struct replay *replay)
{
    struct description *description = &replay->description;
    struct trace *trace = replay->trace;
    struct search *search = &replay->code.search;
    replay->started = true;
    search->kernel_release = description->release ? trace_text(trace, description->release) : NULL;
    search->is_this_machine =
        search->kernel_release &&
        machine_is(trace_text(trace, description->host_name), search->kernel_release);
    search->recorded_at = replay->options->path ? path_modified(replay->options->path) : 0;
    description_add_events(description);
    waits_start(replay);
}

static bool is_timely(const struct replay *replay, uint64_t time)
{
    return time <= TRACE_MAX_TIME &&
           (!replay->latest_time || time <= replay->latest_time + LONGEST_SILENCE_NS);
}

/* A recording may say that it began before its first record. Every CPU counts, used or not, or a
 * thread's load would depend on where it happened to run. */
static void begin_time(struct replay *replay, uint64_t time)
{
    const struct description *description = &replay->description;
    uint64_t stated = description->first_time;
    replay->latest_time = stated && time - stated < LONGEST_SILENCE_NS ? stated : time;
    schedule_note_time(replay, MIN(description->cpus_online, TRACE_MAX_CPUS) - 1);
}

static void pass_time(struct replay *replay, uint64_t time)
{
    if (time && !replay->latest_time)
        begin_time(replay, time);
    replay->latest_time = MAX(replay->latest_time, time);
}

static void add_sample(struct replay *replay, struct trace_sample sample, uint32_t attribute,
                       uint64_t weight)
{
    sample.event = replay->description.attributes.items[attribute].event;
    sample.weight = (int64_t)MIN(weight, (uint64_t)TRACE_MAX_TIME);
    if (sample.event != NO_INDEX && weight)
        trace_add_sample(replay->trace, sample);
}

/* The leader of a group samples for all, and each member gets what it counted since last time. */
static void add_group_samples(struct replay *replay, struct trace_sample sample,
                              const struct record *record)
{
    for (size_t i = 0; i < record->counter_count; i++) {
        const uint8_t *counter = record->body + record->counters_at + i * record->counter_bytes;
        uint64_t id = load_u64(counter + 8);
        uint32_t attribute = map_get(&replay->description.attributes_by_id, id);
        if (attribute == NO_INDEX)
            continue;
        uint32_t slot = MAP_ROW(&replay->counters_by_id, id, &replay->counters, 0);
        if (slot == NO_INDEX) {
            trace_no_memory(replay->trace);
            return;
        }
        uint64_t *last = &replay->counters.items[slot];
        add_sample(replay, sample, attribute, load_u64(counter) - MIN(*last, load_u64(counter)));
        *last = load_u64(counter);
    }
}

static void follow_sample(struct replay *replay, const struct record *record)
{
    struct trace *trace = replay->trace;
    struct task *task = task_find(replay, record->pid, record->tid);
    if (!task || task_thread(replay, task) == NO_INDEX)
        return;
    schedule_note_sample(replay, task, record);
    struct stack_found found =
        stack_of_sample(replay, &replay->tasks.items[task->process].space, record);
    if (replay->code.out_of_memory)
        trace_no_memory(trace);
    if (trace->failed)
        return;
    if (attribute_samples_switches(&replay->description,
                                   &replay->description.attributes.items[record->attribute])) {
        task->switch_stack = found;
        task->has_switch_stack = true;
    }
    struct trace_sample sample = {.time = trace_end(trace),
                                  .thread = task->thread,
                                  .stack = found.stack,
                                  .ending = (uint8_t)found.ending,
                                  .has_cpu = record->cpu < TRACE_MAX_CPUS};
    sample.cpu = sample.has_cpu ? (uint8_t)record->cpu : 0;
    if (record->counter_count)
        add_group_samples(replay, sample, record);
    else
        add_sample(replay, sample, record->attribute, MAX(record->period, 1));
}

/* False for a record that makes no sense. */
static bool follow(struct replay *replay, const struct record *record)
{
    struct cursor body = {record->body, record->size, false};
    if (record->type == RECORD_SAMPLE) {
        follow_sample(replay, record);
    } else if (record->type == RECORD_SWITCH || record->type == RECORD_SWITCH_CPU_WIDE) {
        schedule_follow_switch(replay, record);
    } else if (record->type == RECORD_LOST) {
        take_u64(&body);
        schedule_note_loss(replay, record, (uint32_t)take_u64(&body));
    } else if (record->type == RECORD_LOST_SAMPLES) {
        replay->lost_by_count += (uint32_t)take_u64(&body);
    } else if (record->type == RECORD_THROTTLE) {
        replay->throttles++;
    } else {
        return tasks_follow(replay, record);
    }
    return !body.overran;
}

void replay_record(void *context, const struct record *record)
{
    struct replay *replay = context;
    if (replay->trace->failed)
        return;
    if (!replay->started)
        start(replay);
    bool is_sound = is_timely(replay, record->time);
    if (is_sound)
        pass_time(replay, record->time);
    if (!is_sound || !follow(replay, record))
        replay->trace->damaged_bytes += RECORD_HEADER_BYTES + record->size;
}

void replay_finish(struct replay *replay)
{
    if (replay->started) {
        if (is_timely(replay, replay->description.last_time))
            pass_time(replay, replay->description.last_time);
        if (replay->latest_time)
            schedule_note_time(replay, 0);
        waits_finish(replay);
        /* Only `anemo record` states an end alone: it stopped the command, so that is no run. */
        VEC_EACH (event, &replay->trace->profile.events)
            event->is_of_run &= replay->description.first_time || !replay->description.last_time;
    }
    /* A newer perf ends with a count of the same losses that the kernel reported on the way. */
    replay->trace->lost_events = MAX(replay->lost, replay->lost_by_count);
    locator_name_namesakes(&replay->locator);
    locator_copy_sources(&replay->locator, &replay->code.search);
    replay_warn(replay);
}

void replay_free(struct replay *replay)
{
    description_free(&replay->description);
    code_free(&replay->code);
    kallsyms_free(&replay->kernel.symbols);
    out_free(&replay->kernel.path);
    space_free(&replay->kernel.modules);
    map_free(&replay->kernel.locations);
    map_free(&replay->kernel.binaries);
    VEC_EACH (task, &replay->tasks)
        space_free(&task->space);
    VEC_FREE(&replay->tasks);
    map_free(&replay->tasks_by_tid);
    map_free(&replay->counters_by_id);
    VEC_FREE(&replay->counters);
    locator_free(&replay->locator);
    out_free(&replay->text);
    out_free(&replay->folder);
}

/* The trace event that each record stands for. */
#include "import/anemo/mapper.h"
#include "trace/arenas.h"
#include "trace/sources.h"

static uint32_t u32(struct ctf_value value)
{
    return (uint32_t)value.integer;
}

static uint32_t row(struct mapper *mapper, enum anemo_name_kind kind, struct ctf_value key)
{
    return dictionary_row(&mapper->dictionary, kind, u32(key));
}

static void set(struct trace_event *event, enum event_type type, uint32_t subject)
{
    event->type = (uint8_t)type;
    event->subject = subject;
}

static void describe_cost(struct mapper *mapper, const union record_fields *fields)
{
    uint32_t kind = u32(fields->cost.kind);
    double unit = (double)NS_PER_SECOND / ANEMO_COST_SCALE / mapper->clock_hz;
    if (kind >= ANEMO_COST_NONE)
        return;
    mapper->boot.costs[kind].before = (float)(u32(fields->cost.before) * unit);
    mapper->boot.costs[kind].after = (float)(u32(fields->cost.after) * unit);
    mapper->trace->has_costs = true;
}

static void describe_model(struct mapper *mapper, const union record_fields *fields)
{
    static const char *const runtimes[] = {"", "TFLite Micro", "microTVM", "ExecuTorch"};
    uint32_t index = row(mapper, ANEMO_NAME_MODEL, fields->model.model);
    if (index == NO_INDEX)
        return;
    struct trace_model *model = &mapper->trace->models.items[index];
    if (u32(fields->model.runtime) < COUNT_OF(runtimes))
        model->runtime = trace_intern_string(mapper->trace, runtimes[u32(fields->model.runtime)]);
    model->address = fields->model.address.integer;
    model->fingerprint = u32(fields->model.fingerprint);
}

/* These two are not read ahead, since an arena's record belongs to the model's just before it. */
static void take_arena_sizes(struct mapper *mapper, const union record_fields *fields)
{
    struct trace_arena sizes = {.model = row(mapper, ANEMO_NAME_MODEL, fields->model.model),
                                .size = u32(fields->model.arena_size),
                                .persistent = u32(fields->model.arena_persistent),
                                .scratch = u32(fields->model.arena_scratch),
                                .minimum = u32(fields->model.arena_minimum)};
    if (sizes.model != NO_INDEX)
        trace_state_arena_sizes(mapper->trace, sizes);
}

static void take_arena_place(struct mapper *mapper, const union record_fields *fields)
{
    uint32_t model = row(mapper, ANEMO_NAME_MODEL, fields->arena.model);
    if (model != NO_INDEX)
        trace_state_arena_place(mapper->trace, model, fields->arena.address.integer,
                                (int32_t)u32(fields->arena.status));
}

/* No one rate turns times into cycles if the CPU's has changed. */
static void describe_processor(struct mapper *mapper, uint32_t hz)
{
    struct trace_boot *boot = VEC_LAST(&mapper->trace->boots);
    mapper->boot.cpu_rate_varies |= boot->cpu_hz && boot->cpu_hz != hz;
    boot->cpu_hz = mapper->boot.cpu_rate_varies ? 0 : hz;
}

void mapper_describe(struct mapper *mapper, const struct record *record)
{
    const union record_fields *fields = record->fields;
    if (mapper->trace->failed)
        return;
    if (record->id == ANEMO_ID_name) {
        dictionary_name(&mapper->dictionary, (uint8_t)u32(fields->name.kind), u32(fields->name.key),
                        record_text(fields->name.text));
    } else if (record->id == ANEMO_ID_cost) {
        describe_cost(mapper, fields);
    } else if (record->id == ANEMO_ID_model) {
        describe_model(mapper, fields);
    } else if (record->id == ANEMO_ID_processor) {
        describe_processor(mapper, u32(fields->processor.hz));
    } else if (record->id == ANEMO_ID_firmware) {
        VEC_LAST(&mapper->trace->boots)->firmware = (struct trace_firmware){
            fields->firmware.code_anchor.integer, fields->firmware.data_anchor.integer,
            fields->firmware.image_start.integer, u32(fields->firmware.image_size),
            u32(fields->firmware.image_sum)};
    }
}

static uint32_t named_site(struct mapper *mapper, enum site_kind kind, const char *name)
{
    text_id text = trace_intern_string(mapper->trace, name);
    return trace_site(mapper->trace, (struct site_key){.kind = kind, .name = text});
}

static void set_mark(struct trace_event *event, uint32_t site, struct ctf_value value)
{
    set(event, EVENT_MARK, site);
    event->values[0] = (int64_t)value.integer;
}

static void name_values(struct mapper *mapper, uint32_t site, const char *first, const char *second)
{
    struct trace *trace = mapper->trace;
    text_id *names = site == NO_INDEX ? NULL : trace->sites.items[site].value_names;
    if (names && !names[*second != '\0']) {
        names[0] = trace_intern_string(trace, first);
        names[1] = trace_intern_string(trace, second);
    }
}

static void set_sync(struct mapper *mapper, struct trace_event *event, const char *name,
                     struct ctf_value value)
{
    set_mark(event, named_site(mapper, SITE_EVENT, name), value);
    event->values[1] = mapper->now - mapper->boot.cpus[mapper->cpu].called_at;
    name_values(mapper, event->subject, "value", SYNC_DELAY);
}

static void set_log(struct mapper *mapper, struct trace_event *event, const char *source,
                    const char *text)
{
    set(event, EVENT_MARK, named_site(mapper, SITE_LOG, source));
    event->values[0] = trace_intern_string(mapper->trace, text);
}

/* For a record that does more than one event can say. It leaves an event with no costs. */
static struct trace_place append_costs(struct mapper *mapper, struct trace_event *event)
{
    trace_append(mapper->trace, event);
    *event = mapper_event(mapper, EVENT_NOTHING);
    return trace_here(mapper->trace, mapper->cpu);
}

static void set_point(struct trace_event *event, uint32_t series, double value)
{
    set(event, EVENT_POINT, series);
    event->real = value;
}

static void set_memory(struct mapper *mapper, const union record_fields *fields,
                       struct trace_event *event)
{
    static const enum series_kind kinds[] = {SERIES_STACK, SERIES_HEAP, SERIES_K_HEAP, SERIES_SLAB,
                                             SERIES_STACK};
    struct trace *trace = mapper->trace;
    uint32_t stated = u32(fields->memory.kind);
    enum series_kind kind = stated < COUNT_OF(kinds) ? kinds[stated] : SERIES_HEAP;
    uint32_t owner = NO_INDEX;
    if (stated == ANEMO_MEMORY_STACK)
        owner = mapper_thread(mapper, u32(fields->memory.thread));
    else if (stated == ANEMO_MEMORY_INTERRUPT_STACK &&
             u32(fields->memory.thread) < trace->cpus.count)
        owner = trace_interrupt_thread(trace, u32(fields->memory.thread));
    uint32_t index = trace_owned_series(trace, kind, 0, u32(fields->memory.address), owner);
    if (index == NO_INDEX)
        return;
    struct trace_series *series = &trace->series.items[index];
    series->size = u32(fields->memory.size);
    series->peak = MAX(series->peak, u32(fields->memory.peak));
    if (series->thread != NO_INDEX) {
        trace->threads.items[series->thread].stack_base = series->address;
        trace->threads.items[series->thread].stack_size = series->size;
    }
    set_point(event, index, u32(fields->memory.used));
}

static void keep_function_total(struct mapper *mapper, const union record_fields *fields)
{
    struct trace *trace = mapper->trace;
    uint32_t address = u32(fields->function_total.address);
    uint32_t site = dictionary_function(&mapper->dictionary, address);
    uint32_t index = site == NO_INDEX ? NO_INDEX
                                      : MAP_ROW(&mapper->boot.function_totals, address,
                                                &trace->function_totals, 0);
    if (index == NO_INDEX) {
        trace_no_memory(trace);
        return;
    }
    trace->function_totals.items[index] = (struct trace_function_total){
        .site = site,
        .boot = (uint32_t)trace->boots.count - 1,
        .calls = u32(fields->function_total.calls),
        .cpu = ticks_to_ns(fields->function_total.cpu.integer, mapper->clock_hz),
        .self = ticks_to_ns(fields->function_total.self.integer, mapper->clock_hz)};
}

static uint8_t state_after(uint32_t reason)
{
    static const uint8_t states[] = {THREAD_UNKNOWN, THREAD_READY,     THREAD_BLOCKED,
                                     THREAD_ASLEEP,  THREAD_SUSPENDED, THREAD_EXITED};
    return reason < COUNT_OF(states) ? states[reason] : THREAD_UNKNOWN;
}

static void set_switch(struct mapper *mapper, const union record_fields *fields,
                       struct trace_event *event)
{
    set(event, EVENT_SWITCH_IN, mapper_living_thread(mapper, u32(fields->thread_switch.thread)));
    event->detail = state_after(u32(fields->thread_switch.reason));
    event->values[0] = (int64_t)mapper->boot.costs[ANEMO_COST_OUTSIDE_SWITCH].before;
    event->values[1] = (int64_t)mapper->boot.costs[ANEMO_COST_OUTSIDE_SWITCH].after;
    if (mapper->trace->cpus.count > 1)
        mapper_catch_up(mapper, u32(fields->thread_switch.thread));
    mapper->boot.cpus[mapper->cpu].thread = u32(fields->thread_switch.thread);
    mapper->saw_switch = mapper->boot.has_threads = true;
    mapper_survive(mapper);
}

/* In version 1 this is the first that is heard of a new thread. */
static void set_priority(struct mapper *mapper, const union record_fields *fields,
                         struct trace_event *event)
{
    uint32_t id = u32(fields->thread_priority.thread);
    set(event, EVENT_PRIORITY,
        mapper->version < 2 ? mapper_living_thread(mapper, id) : mapper_thread(mapper, id));
    event->values[0] = (int64_t)fields->thread_priority.priority.integer;
    event->detail = mapper->boot.negates_priorities;
}

/* With records missing nearby, this end may belong to another beginning than it seems to. */
static void set_end(struct mapper *mapper, struct trace_event *event, enum site_kind kind,
                    uint32_t site)
{
    if (mapper->boot.cpus[mapper->cpu].unsure)
        mapper_cut(mapper, kind);
    set(event, kind == SITE_INTERRUPT ? EVENT_INTERRUPT_EXIT : EVENT_END, site);
    event->detail = (uint8_t)kind;
}

/* Every record of the kernel begins as kernel_call does. */
static uint32_t kernel_site(struct mapper *mapper, const union record_fields *fields)
{
    return dictionary_kernel(&mapper->dictionary, (uint8_t)u32(fields->kernel_call.operation),
                             u32(fields->kernel_call.object));
}

static uint32_t layer_site(struct mapper *mapper, const struct record *record)
{
    const union record_fields *fields = record->fields;
    if (record->id == ANEMO_ID_layer_begin_named)
        return dictionary_named_layer(
            &mapper->dictionary, u32(fields->layer_begin_named.model),
            u32(fields->layer_begin_named.subgraph), u32(fields->layer_begin_named.index),
            trace_intern_string(mapper->trace, record_text(fields->layer_begin_named.op)));
    return dictionary_layer(&mapper->dictionary,
                            (struct layer_key){(uint16_t)u32(fields->layer_begin.model),
                                               (uint16_t)u32(fields->layer_begin.subgraph),
                                               (uint16_t)u32(fields->layer_begin.index),
                                               (uint16_t)u32(fields->layer_begin.op)});
}

/* The mark counts it even if its beginning was lost. */
static void fail_inference(struct mapper *mapper, const union record_fields *fields,
                           struct trace_event *event)
{
    uint32_t site = dictionary_inference(&mapper->dictionary, u32(fields->inference_failed.model));
    set_end(mapper, event, SITE_INFERENCE, site);
    event->failed = true;
    append_costs(mapper, event);
    set_mark(event, site, fields->inference_failed.status);
    name_values(mapper, site, "status", "");
}

#define DEFINE_ID(id, name, cost, fields) ID_##name = (id),
enum record_id {
    ANEMO_EVENTS(DEFINE_ID, RECORD_MEMBER)
};

/* With no default, a record that has no case does not compile. A wide form has the fields of its
 * narrow one, in the same order. */
/* NOLINTNEXTLINE(readability-function-size) */
bool mapper_interpret(struct mapper *mapper, const struct record *record, struct trace_event *event)
{
    const union record_fields *fields = record->fields;
    struct trace *trace = mapper->trace;
    struct dictionary *dictionary = &mapper->dictionary;
    struct mapper_cpu *cpu = &mapper->boot.cpus[mapper->cpu];
    switch ((enum record_id)record->id) {
    case ID_scope_begin:
    case ID_scope_begin_wide:
        set(event, EVENT_BEGIN, row(mapper, ANEMO_NAME_SCOPE, fields->scope_begin.scope));
        return true;
    case ID_scope_end:
    case ID_scope_end_wide:
        set_end(mapper, event, SITE_SCOPE, row(mapper, ANEMO_NAME_SCOPE, fields->scope_end.scope));
        return true;
    case ID_function_enter:
        set(event, EVENT_BEGIN,
            dictionary_function(dictionary, u32(fields->function_enter.address)));
        return true;
    case ID_function_exit:
        set_end(mapper, event, SITE_FUNCTION,
                dictionary_function(dictionary, u32(fields->function_exit.address)));
        return true;
    case ID_function_total:
        keep_function_total(mapper, fields);
        return true;

    case ID_sample:
        mapper_add_sample(mapper, fields->sample.bits, append_costs(mapper, event));
        return false;

    case ID_inference_begin:
        set(event, EVENT_BEGIN,
            dictionary_inference(dictionary, u32(fields->inference_begin.model)));
        return true;
    case ID_inference_end:
        set_end(mapper, event, SITE_INFERENCE,
                dictionary_inference(dictionary, u32(fields->inference_end.model)));
        return true;
    case ID_inference_failed:
        fail_inference(mapper, fields, event);
        return true;
    case ID_layer_begin:
    case ID_layer_begin_wide:
    case ID_layer_begin_named:
        set(event, EVENT_BEGIN, layer_site(mapper, record));
        return true;
    case ID_layer_end:
        set_end(mapper, event, SITE_LAYER, NO_INDEX);
        return true;
    case ID_model:
        describe_model(mapper, fields);
        take_arena_sizes(mapper, fields);
        return true;
    case ID_layout:
        mapper_add_layout(mapper, fields->layout.numbers);
        return true;
    case ID_arena:
        take_arena_place(mapper, fields);
        return true;

    case ID_interrupt_enter:
        set(event, EVENT_INTERRUPT_ENTER,
            row(mapper, ANEMO_NAME_INTERRUPT, fields->interrupt_enter.number));
        event->real = mapper->boot.costs[ANEMO_COST_OUTSIDE_HOOKS].before;
        cpu->interrupt_depth++;
        return true;
    case ID_interrupt_exit:
        set_end(mapper, event, SITE_INTERRUPT, NO_INDEX);
        event->real = mapper->boot.costs[ANEMO_COST_OUTSIDE_HOOKS].after;
        cpu->interrupt_depth -= cpu->interrupt_depth > 0;
        return true;
    case ID_thread_switch:
        set_switch(mapper, fields, event);
        return true;
    case ID_thread_birth:
        append_costs(mapper, event);
        mapper_begin_thread(mapper, u32(fields->thread_birth.thread));
        return true;
    case ID_thread_role:
        trace_state_role(trace, mapper_thread(mapper, u32(fields->thread_role.thread)),
                         u32(fields->thread_role.role) == ANEMO_ROLE_IDLE,
                         u32(fields->thread_role.role) == ANEMO_ROLE_RECORDER);
        return true;
    case ID_thread_ready:
        set(event, EVENT_READY, mapper_living_thread(mapper, u32(fields->thread_ready.thread)));
        return true;
    case ID_thread_stop:
        set(event, EVENT_STOP, mapper_thread(mapper, u32(fields->thread_stop.thread)));
        event->detail = state_after(u32(fields->thread_stop.reason));
        return true;
    case ID_thread_priority:
        set_priority(mapper, fields, event);
        return true;

    case ID_kernel_call:
        set(event, EVENT_MARK, kernel_site(mapper, fields));
        return true;
    case ID_kernel_value:
        set_mark(event, kernel_site(mapper, fields), fields->kernel_value.value);
        name_values(mapper, event->subject, "value", "");
        return true;
    case ID_kernel_wait:
        set(event, EVENT_WAIT, kernel_site(mapper, fields));
        event->detail = THREAD_BLOCKED;
        return true;
    case ID_wait_timeout:
        event->type = EVENT_WAIT_TIMEOUT;
        event->detail = fields->wait_timeout.is_limited.integer ? TIMEOUT_LIMITED : TIMEOUT_NEVER;
        return true;
    case ID_kernel_begin:
        set(event, EVENT_BEGIN, kernel_site(mapper, fields));
        return true;
    case ID_kernel_end:
        set_end(mapper, event, SITE_KERNEL, kernel_site(mapper, fields));
        return true;
    case ID_handler_begin:
        set(event, EVENT_BEGIN, mapper_handler_site(mapper, record));
        return true;
    case ID_handler_end:
        set_end(mapper, event, mapper_handler_kind(fields->handler_end.kind), NO_INDEX);
        return true;
    case ID_long_work:
    case ID_long_timer:
        set(event, EVENT_MARK, mapper_handler_site(mapper, record));
        event->values[0] = ticks_to_ns(fields->long_work.ticks.integer, mapper->clock_hz);
        name_values(mapper, event->subject, "wall_ns", "");
        return true;
    case ID_lockouts_watched:
        mapper_watch_lockouts(mapper, fields);
        return true;
    case ID_interrupts_locked:
    case ID_scheduler_locked:
        append_costs(mapper, event);
        mapper_add_lockout(mapper, record);
        return true;

    case ID_mark:
        set_mark(event, row(mapper, ANEMO_NAME_MARK, fields->mark.mark), fields->mark.value);
        return true;
    case ID_flow_begin:
    case ID_flow_step:
    case ID_flow_end:
    case ID_flow_deadline:
    case ID_deadline:
        mapper_add_flow(mapper, record, event);
        return true;
    case ID_named_event:
        set_mark(event, named_site(mapper, SITE_EVENT, record_text(fields->named_event.name)),
                 fields->named_event.arg0);
        event->values[1] = u32(fields->named_event.arg1);
        name_values(mapper, event->subject, "arg0", "arg1");
        return true;
    case ID_sync:
        set_sync(mapper, event, SYNC_MARK, fields->sync.number);
        return true;
    case ID_sync_counter:
        set_sync(mapper, event, SYNC_COUNTER, fields->sync_counter.count);
        return true;
    case ID_sync_clock:
        set_sync(mapper, event, SYNC_CLOCK, fields->sync_clock.count);
        return true;
    case ID_log:
        set_log(mapper, event, "log", record_text(fields->log.text));
        return true;
    case ID_console:
        console_lines_add(&mapper->console, record_text(fields->console.text),
                          strlen(record_text(fields->console.text)), append_costs(mapper, event));
        console_lines_stop_waiting(&mapper->console);
        return true;
    case ID_console_line:
        console_lines_match(&mapper->console, (uint16_t)u32(fields->console_line.check),
                            append_costs(mapper, event));
        return true;
    case ID_command:
        set_mark(event, named_site(mapper, SITE_KERNEL, "anemo_command"), fields->command.command);
        event->values[1] = u32(fields->command.accepted);
        name_values(mapper, event->subject, "command", "accepted");
        return true;
    case ID_fatal:
        set_mark(event, named_site(mapper, SITE_KERNEL, "fatal_error"), fields->fatal.reason);
        name_values(mapper, event->subject, "reason", "");
        /* fall through */
    case ID_fault:
    case ID_stack_word:
    case ID_reset:
        append_costs(mapper, event);
        mapper_add_crash(mapper, record);
        return true;

    case ID_counter:
        set_point(event, row(mapper, ANEMO_NAME_COUNTER, fields->counter.counter),
                  (int32_t)u32(fields->counter.value));
        return true;
    case ID_counter_real:
        set_point(event, row(mapper, ANEMO_NAME_COUNTER, fields->counter_real.counter),
                  fields->counter_real.value.real);
        return true;
    case ID_memory:
        set_memory(mapper, fields, event);
        return true;
    case ID_allocation:
    case ID_release:
        mapper_add_allocation(mapper, record, event);
        return true;
    case ID_cpu_load:
        set_point(event, trace_series(trace, SERIES_CPU_LOAD, 0, u32(fields->cpu_load.cpu)),
                  u32(fields->cpu_load.permille) / 10.0);
        return true;
    case ID_temperature:
        set_point(event,
                  trace_series(trace, SERIES_TEMPERATURE, 0, u32(fields->temperature.sensor)),
                  (int32_t)u32(fields->temperature.millidegrees) / 1000.0);
        return true;

    case ID_info:
        append_costs(mapper, event); /* first, as the status may start a gap */
        mapper_apply_info(mapper, u32(fields->info.classes), (uint8_t)u32(fields->info.status));
        return true;
    case ID_name:
        if (fields->name.kind.integer == ANEMO_NAME_THREAD)
            mapper_name_thread(mapper, u32(fields->name.key), record_text(fields->name.text));
        mapper_describe(mapper, record);
        return true;
    case ID_cost:
    case ID_processor:
    case ID_firmware:
        mapper_describe(mapper, record);
        return true;

    case ID_stamp:
    case ID_pause:
        cpu->in_stretch = true;
        return true;
    case ID_overhead:
        event->type = cpu->after_gap ? EVENT_NOTHING : EVENT_OVERHEAD;
        event->detail = fields->overhead.place.integer == ANEMO_PLACE_THREAD;
        event->real = (double)fields->overhead.ticks.integer * NS_PER_SECOND / mapper->clock_hz;
        return true;
    case ID_recorder_enter:
        event->type = EVENT_RECORDER_ENTER;
        event->detail = fields->recorder_enter.place.integer == ANEMO_PLACE_THREAD;
        return true;
    case ID_recorder_exit:
        event->type = EVENT_RECORDER_EXIT;
        return true;
    case ID_shed:
    case ID_left_out:
        mapper_add_shed(mapper, record);
        return false;
    case ID_taken:
    case ID_summed_switch:
    case ID_interrupt_reveal:
    case ID_thread_reveal:
    case ID_total:
    case ID_summing:
        mapper_add_summed(mapper, record);
        return false;
    }
    return record->cost != ANEMO_COST_NONE; /* a record of a later version only costs its time */
}

/* Turns classified records into the trace's events. */
#include <math.h>

#include "base/bytes.h"
#include "import/zephyr/meaning.h"
#include "import/zephyr/unnamed.h"
#include "trace/args.h"

/* One record on its way into the trace. */
struct job {
    struct zephyr_mapper *mapper;
    struct trace *trace;
    const struct zephyr_record *record;
    struct zephyr_cpu *cpu;
    struct zephyr_event what;
    struct trace_event event;
};

static bool has(const struct job *job, enum zephyr_field field)
{
    return job->record->present >> field & 1;
}

static uint64_t number(const struct job *job, enum zephyr_field field)
{
    return has(job, field) ? (uint64_t)job->record->numbers[field] : 0;
}

static bool text_is(const struct job *job, text_id known)
{
    const struct zephyr_record *record = job->record;
    size_t size = pool_size(&job->trace->texts, known);
    return size <= record->text_size && (size == record->text_size || !record->text[size]) &&
           same_bytes(trace_text(job->trace, known), record->text, size);
}

static text_id text(const struct job *job)
{
    const struct zephyr_record *record = job->record;
    if (!record->text)
        return 0;
    uint64_t key = number(job, ZEPHYR_OPERATOR);
    if (record->text_size >= sizeof key) {
        key ^= load_u64(record->text);
    } else {
        for (size_t i = 0; i < record->text_size; i++)
            key = key << 8 | (uint8_t)record->text[i];
    }
    text_id *recent = &job->mapper->recent_texts[recent_slot(key)];
    if (!text_is(job, *recent))
        *recent = trace_intern(job->trace, record->text, record->text_size);
    return *recent;
}

static inline uint32_t site_of(struct job *job, const struct site_key *key)
{
    uint64_t hash =
        key->address ^ map_pair(key->name ^ key->index << 16, key->model << 20 | key->kind);
    uint32_t *recent = &job->mapper->recent_sites[recent_slot(hash)];
    if (*recent < job->trace->sites.count) {
        const struct site_key *known = &job->trace->sites.items[*recent].key;
        /* With ==, GCC stores the key and loads its fields in pairs, which stalls the CPU. */
        if (!((known->address ^ key->address) | (known->name ^ key->name) |
              (known->kind ^ key->kind) | (known->model ^ key->model) |
              (known->index ^ key->index) | (known->subgraph ^ key->subgraph)))
            return *recent;
    }
    return *recent = trace_site(job->trace, *key);
}

static void emit(struct job *job, enum event_type type, uint32_t subject, uint8_t detail)
{
    job->event.type = (uint8_t)type;
    job->event.subject = subject;
    job->event.detail = detail;
    hold_append(&job->mapper->hold, job->trace, &job->event);
}

static void emit_nothing(struct job *job)
{
    emit(job, EVENT_NOTHING, NO_INDEX, 0);
}

static uint32_t thread_of(struct job *job)
{
    if (!has(job, ZEPHYR_THREAD))
        return NO_INDEX;
    return zephyr_threads_find(&job->mapper->threads, job->trace, number(job, ZEPHYR_THREAD));
}

/* For events whose text is the thread's name. Zephyr calls a nameless thread "unknown". */
static uint32_t named_thread_of(struct job *job)
{
    uint32_t thread = thread_of(job);
    const struct zephyr_record *record = job->record;
    if (thread == NO_INDEX || !record->text || !record->text_size || !*record->text)
        return thread;
    if (!text_is(job, job->trace->threads.items[thread].name) &&
        strncmp("unknown", record->text, record->text_size) != 0) {
        trace_name_thread(job->trace, thread, text(job));
        trace_guess_role(job->trace, thread, false);
    }
    return thread;
}

static bool is_credible(struct job *job, bool *has_direct)
{
    *has_direct |= job->what.detail == WITNESS_DIRECT;
    return job->what.detail == WITNESS_DIRECT || !*has_direct;
}

static void map_switch(struct job *job, bool preempted)
{
    struct zephyr_cpu *cpu = job->cpu;
    uint32_t thread = named_thread_of(job);
    if (!is_credible(job, &job->mapper->has_direct_switches)) {
        cpu->preempting = preempted;
        emit_nothing(job);
        return;
    }
    if (cpu->interrupts)
        emit(job, EVENT_INTERRUPTS_OVER, NO_INDEX, 0);
    uint8_t state = preempted && !cpu->waiting ? THREAD_READY : THREAD_UNKNOWN;
    *cpu = (struct zephyr_cpu){.running = NO_INDEX};
    if (job->what.meaning == MEANS_SWITCH_IN && thread != NO_INDEX) {
        cpu->running = thread;
        emit(job, EVENT_SWITCH_IN, thread, state);
    } else {
        job->event.thread = thread;
        emit(job, EVENT_SWITCH_OUT, NO_INDEX, state);
    }
}

static void emit_wait(struct job *job, uint32_t site, enum thread_state state)
{
    job->cpu->waiting = true;
    emit(job, EVENT_WAIT, site, (uint8_t)state);
}

static void map_thread(struct job *job)
{
    uint32_t thread = named_thread_of(job);
    enum meaning meaning = thread == NO_INDEX ? MEANS_NOTHING : job->what.meaning;
    if (meaning == MEANS_THREAD_INFO && has(job, ZEPHYR_STACK_SIZE)) {
        job->trace->threads.items[thread].stack_base = number(job, ZEPHYR_STACK_BASE);
        job->trace->threads.items[thread].stack_size = number(job, ZEPHYR_STACK_SIZE);
    }
    job->cpu->preempting = meaning == MEANS_READY || meaning == MEANS_PRIORITY;
    job->event.values[0] = (int64_t)number(job, ZEPHYR_VALUE);
    if (meaning == MEANS_READY && is_credible(job, &job->mapper->has_direct_readies))
        emit(job, EVENT_READY, thread, 0);
    else if (meaning == MEANS_PRIORITY)
        emit(job, EVENT_PRIORITY, thread, 0);
    else if (meaning == MEANS_STOP && thread == job->cpu->running)
        emit_wait(job, NO_INDEX, job->what.detail);
    else if (meaning == MEANS_STOP && job->what.detail == THREAD_EXITED)
        emit(job, EVENT_STOP, thread, THREAD_EXITED);
    else
        emit_nothing(job);
}

/* Older kernels do not tell of a thread's end, so the next one at its address does. */
static void map_create(struct job *job)
{
    struct zephyr_mapper *mapper = job->mapper;
    uint32_t earlier = has(job, ZEPHYR_THREAD)
                           ? map_get(&mapper->threads.rows_by_id, number(job, ZEPHYR_THREAD))
                           : NO_INDEX;
    if (earlier != NO_INDEX && earlier != job->cpu->running &&
        (job->trace->threads.items[earlier].states.count || mapper->hold.inferences.count)) {
        emit(job, EVENT_STOP, earlier, THREAD_EXITED);
        zephyr_threads_replace(&mapper->threads, job->trace, &mapper->hold, earlier);
    }
    map_thread(job);
}

static void emit_mark(struct job *job, uint32_t site, text_id first, text_id second)
{
    if (site == NO_INDEX)
        return;
    job->trace->sites.items[site].value_names[0] = first;
    job->trace->sites.items[site].value_names[1] = second;
    job->event.values[0] = (int64_t)number(job, ZEPHYR_VALUE);
    job->event.values[1] = (int64_t)number(job, ZEPHYR_VALUE_2);
    emit(job, EVENT_MARK, site, 0);
}

static void map_kernel(struct job *job)
{
    if (!job->mapper->has_direct_switches && number(job, ZEPHYR_THREAD))
        job->event.thread = thread_of(job);
    uint32_t site = site_of(job, &(struct site_key){.kind = SITE_KERNEL,
                                                    .name = job->what.name,
                                                    .address = number(job, ZEPHYR_OBJECT)});
    if (job->what.detail == EVENT_MARK) {
        emit_mark(job, site, has(job, ZEPHYR_VALUE) ? job->mapper->result : 0, 0);
        return;
    }
    if (job->what.detail == EVENT_WAIT) {
        emit_wait(job, site, THREAD_BLOCKED);
        return;
    }
    /* Nearly every call returns 0, so only another result is kept. */
    if (number(job, ZEPHYR_VALUE) && job->what.detail == EVENT_END) {
        struct trace_arg result = {
            job->mapper->result, ARG_INTEGER, {job->record->numbers[ZEPHYR_VALUE]}};
        job->event.args = trace_intern_args(job->trace, &result, 1);
    }
    if (job->what.detail == EVENT_END && !job->cpu->interrupts)
        job->cpu->waiting = false;
    emit(job, job->what.detail, site, 0);
    if (job->what.meaning == MEANS_SLEEP)
        emit_wait(job, NO_INDEX, THREAD_ASLEEP);
}

static inline void emit_span(struct job *job, const struct site_key *key)
{
    emit(job, job->what.detail, site_of(job, key), 0);
}

/* An operator does not name its model, so it belongs to its thread's latest inference. */
static uint32_t model_of(struct job *job)
{
    struct zephyr_mapper *mapper = job->mapper;
    size_t place = job->event.thread == NO_INDEX ? 0 : (size_t)job->event.thread + 1;
    if (!VEC_EXTEND(&mapper->thread_model, place + 1))
        return trace_no_memory(job->trace);
    uint32_t *latest = &mapper->thread_model.items[place];
    if (!*latest || has(job, ZEPHYR_OBJECT))
        *latest = trace_model(job->trace, number(job, ZEPHYR_OBJECT)) + 1;
    return *latest - 1;
}

static void map_inference(struct job *job)
{
    job->event.thread = thread_of(job);
    job->event.type = job->what.detail;
    hold_inference(&job->mapper->hold, job->trace, &job->event);
    emit_span(job, &(struct site_key){.kind = SITE_INFERENCE, .model = model_of(job)});
}

static args_id arena_args(struct job *job)
{
    struct zephyr_mapper *mapper = job->mapper;
    int64_t used = (int64_t)number(job, ZEPHYR_USED);
    int64_t tail = has(job, ZEPHYR_ARENA_TAIL) ? (int64_t)number(job, ZEPHYR_ARENA_TAIL) : -1;
    if (!mapper->recent_arena || used != mapper->recent_used || tail != mapper->recent_tail) {
        const struct trace_arg args[] = {{mapper->arena_used, ARG_INTEGER, {used}},
                                         {mapper->arena_tail, ARG_INTEGER, {tail}}};
        mapper->recent_arena = trace_intern_args(job->trace, args, tail < 0 ? 1 : 2);
        mapper->recent_used = used;
        mapper->recent_tail = tail;
    }
    return mapper->recent_arena;
}

static text_id runtime_name(struct trace *trace, bool is_tflm)
{
    return trace_intern_string(trace, is_tflm ? "TFLite Micro" : "microTVM");
}

static void note_arena(struct trace_model *row, int64_t used, int64_t tail)
{
    if (tail >= 0 && tail <= used) {
        row->arena_persistent = (uint32_t)tail;
        row->arena_scratch = (uint32_t)(used - tail);
    }
}

static void map_layer(struct job *job)
{
    struct zephyr_mapper *mapper = job->mapper;
    job->event.thread = thread_of(job);
    job->event.type = job->what.detail;
    uint32_t model = model_of(job);
    if (model == NO_INDEX)
        return;
    struct trace_model *row = &job->trace->models.items[model];
    bool is_tflm = job->what.meaning == MEANS_TFLM;
    mapper->has_tvm |= !is_tflm;
    if (!row->runtime) {
        row->runtime = runtime_name(job->trace, is_tflm);
        row->address = is_tflm ? row->id : 0;
    }
    if (has(job, ZEPHYR_USED)) {
        job->event.args = arena_args(job);
        note_arena(row, mapper->recent_used, mapper->recent_tail);
    }
    hold_layer(&mapper->hold, job->trace, &job->event);
    emit_span(job, &(struct site_key){.kind = SITE_LAYER,
                                      .name = text(job),
                                      .model = model,
                                      .subgraph = (uint32_t)number(job, ZEPHYR_SUBGRAPH),
                                      .index = (uint32_t)number(job, ZEPHYR_OPERATOR)});
}

static void emit_point(struct job *job, uint32_t series, double value)
{
    job->event.real = value;
    emit(job, EVENT_POINT, series, 0);
}

static void map_memory(struct job *job)
{
    static const enum series_kind kinds[] = {SERIES_STACK, SERIES_HEAP, SERIES_K_HEAP, SERIES_SLAB};
    uint64_t region = number(job, ZEPHYR_VALUE);
    uint64_t used = number(job, ZEPHYR_USED);
    if (region >= COUNT_OF(kinds)) {
        trace_warn(job->trace, "memory samples of an unknown kind of region were left out");
        return;
    }
    uint32_t owner = number(job, ZEPHYR_THREAD) ? thread_of(job) : NO_INDEX;
    uint32_t series = trace_owned_series(job->trace, kinds[region], 0, number(job, ZEPHYR_OBJECT),
                                         region == ZEPHYR_REGION_STACK ? owner : NO_INDEX);
    emit_point(job, series, (double)used);
    if (series == NO_INDEX)
        return;
    job->trace->series.items[series].size = used + number(job, ZEPHYR_UNUSED);
    job->trace->series.items[series].thread = owner;
}

static void map_temperatures(struct job *job)
{
    emit_nothing(job);
    for (size_t sensor = 0; sensor < job->record->temperature_count; sensor++) {
        if (isfinite(job->record->temperatures[sensor]))
            emit_point(job, trace_series(job->trace, SERIES_TEMPERATURE, 0, sensor),
                       job->record->temperatures[sensor]);
    }
}

static uint32_t function_of(struct job *job)
{
    return site_of(
        job, &(struct site_key){.kind = SITE_FUNCTION, .address = number(job, ZEPHYR_OBJECT)});
}

/* Totals run from boot, so a later dump replaces an earlier one. */
static void map_profile(struct job *job)
{
    struct trace *trace = job->trace;
    uint32_t site = function_of(job);
    if (site == NO_INDEX || !trace_current_boot(trace))
        return;
    uint32_t boot = (uint32_t)trace->boots.count - 1;
    uint32_t place =
        MAP_ROW(&job->mapper->totals, map_pair(boot, site), &trace->function_totals, 0);
    if (place == NO_INDEX) {
        trace_no_memory(trace);
        return;
    }
    int64_t total = (int64_t)MIN(number(job, ZEPHYR_VALUE), (uint64_t)TRACE_MAX_TIME);
    trace->function_totals.items[place] =
        (struct trace_function_total){.site = site, .boot = boot, .cpu = total};
}

static void map_interrupt(struct job *job)
{
    if (job->what.meaning == MEANS_ISR_ENTER) {
        struct site_key key = {.kind = SITE_INTERRUPT, .name = job->what.name};
        job->cpu->interrupts++;
        emit(job, EVENT_INTERRUPT_ENTER, site_of(job, &key), 0);
    } else {
        job->cpu->interrupts -= job->cpu->interrupts > 0;
        job->cpu->preempting = true;
        emit(job, EVENT_INTERRUPT_EXIT, NO_INDEX, 0);
    }
}

void zephyr_map(struct zephyr_mapper *mapper, struct zephyr_event event,
                const struct zephyr_record *record)
{
    uint8_t cpu = record->present >> ZEPHYR_CPU & 1 ? (uint8_t)record->numbers[ZEPHYR_CPU] : 0;
    struct job job = {mapper, mapper->trace,
                      record, &mapper->cpus[cpu],
                      event,  {.time = record->time, .thread = NO_INDEX, .cpu = cpu}};
    if (job.trace->failed)
        return;
    bool preempted = job.cpu->preempting;
    job.cpu->preempting = event.meaning == MEANS_YIELD;

    switch ((enum meaning)event.meaning) {
    case MEANS_NOTHING:
        emit_nothing(&job);
        break;
    case MEANS_SWITCH_OUT:
    case MEANS_SWITCH_IN:
        map_switch(&job, preempted);
        break;
    case MEANS_READY:
    case MEANS_STOP:
    case MEANS_PRIORITY:
    case MEANS_THREAD_INFO:
        map_thread(&job);
        break;
    case MEANS_CREATE:
        map_create(&job);
        break;
    case MEANS_ISR_ENTER:
    case MEANS_ISR_EXIT:
        map_interrupt(&job);
        break;
    case MEANS_KERNEL:
    case MEANS_SLEEP:
    case MEANS_YIELD:
        map_kernel(&job);
        break;
    case MEANS_SCOPE:
        job.event.thread = thread_of(&job);
        emit_span(&job, &(struct site_key){.kind = SITE_SCOPE, .name = text(&job)});
        break;
    case MEANS_FUNCTION:
        job.event.thread = named_thread_of(&job);
        emit(&job, event.detail, function_of(&job), 0);
        break;
    case MEANS_INFERENCE:
        map_inference(&job);
        break;
    case MEANS_TFLM:
    case MEANS_TVM:
        map_layer(&job);
        break;
    case MEANS_NAMED:
        emit_mark(&job,
                  trace_site(job.trace, (struct site_key){.kind = SITE_EVENT, .name = text(&job)}),
                  mapper->arg0, mapper->arg1);
        break;
    case MEANS_MEMORY:
        map_memory(&job);
        break;
    case MEANS_CPU_LOAD:
        emit_point(&job, trace_series(job.trace, SERIES_CPU_LOAD, 0, cpu),
                   (double)number(&job, ZEPHYR_VALUE) / 10);
        break;
    case MEANS_TEMPERATURE:
        map_temperatures(&job);
        break;
    case MEANS_PROFILE:
        map_profile(&job);
        break;
    }
}

static void forget_cpus(struct zephyr_mapper *mapper)
{
    for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
        mapper->cpus[cpu] = (struct zephyr_cpu){.running = NO_INDEX};
}

void zephyr_gap(struct zephyr_mapper *mapper, int64_t time)
{
    struct trace_event gap = {.time = MAX(time, mapper->hold.latest),
                              .thread = NO_INDEX,
                              .type = EVENT_GAP,
                              .detail = GAP_DAMAGE};
    size_t cpus = MAX(mapper->trace->cpus.count, 1);
    for (size_t cpu = 0; cpu < cpus; cpu++) {
        gap.cpu = (uint8_t)cpu;
        hold_append(&mapper->hold, mapper->trace, &gap);
    }
    forget_cpus(mapper);
}

void zephyr_reset(struct zephyr_mapper *mapper, uint64_t first_byte)
{
    zephyr_catch_up(mapper);
    forget_cpus(mapper);
    trace_reset(mapper->trace, first_byte);
    zephyr_threads_end_boot(&mapper->threads, mapper->trace);
}

void zephyr_catch_up(struct zephyr_mapper *mapper)
{
    hold_flush(&mapper->hold, mapper->trace);
    zephyr_threads_end_replaced(&mapper->threads, mapper->trace);
}

/* Only TFLite Micro's layers have args. */
static void describe_models_anew(struct zephyr_mapper *mapper, size_t first_added)
{
    struct trace *trace = mapper->trace;
    const text_id runtimes[] = {runtime_name(trace, !mapper->has_tvm), runtime_name(trace, true)};
    struct trace_model *first = &trace->models.items[map_get(&trace->models_by_id, 0)];
    first->arena_persistent = first->arena_scratch = 0;
    VEC_EACH (span, &trace->spans) {
        const struct site_key *key = &trace->sites.items[span->site].key;
        struct trace_model *row = &trace->models.items[key->model];
        if (key->kind != SITE_LAYER || (row != first && key->model < first_added))
            continue;
        args_id args = span->end_args ? span->end_args : span->begin_args;
        row->runtime = runtimes[args != 0];
        if (trace_arg_count(trace, args) == 2)
            note_arena(row, trace_arg_at(trace, args, 0).integer,
                       trace_arg_at(trace, args, 1).integer);
    }
}

void zephyr_finish(struct zephyr_mapper *mapper)
{
    zephyr_reset(mapper, 0);
    size_t models = mapper->trace->models.count;
    if (split_unnamed_models(mapper->trace))
        describe_models_anew(mapper, models);
}

struct zephyr_mapper *zephyr_mapper_new(struct trace *trace)
{
    struct zephyr_mapper *mapper = calloc(1, sizeof *mapper);
    if (!mapper)
        return NULL;
    mapper->trace = trace;
    mapper->arena_used = trace_intern_string(trace, "arena_used_bytes");
    mapper->arena_tail = trace_intern_string(trace, "arena_tail_usage");
    mapper->result = trace_intern_string(trace, "result");
    mapper->arg0 = trace_intern_string(trace, "arg0");
    mapper->arg1 = trace_intern_string(trace, "arg1");
    forget_cpus(mapper);
    return mapper;
}

void zephyr_mapper_free(struct zephyr_mapper *mapper)
{
    if (!mapper)
        return;
    hold_free(&mapper->hold);
    zephyr_threads_free(&mapper->threads);
    map_free(&mapper->totals);
    VEC_FREE(&mapper->thread_model);
    free(mapper);
}

/* The trace's tables: making, finding and freeing their rows. */
#include <stdarg.h>
#include <stdio.h>

#include "trace/builder.h"

enum {
    MAX_WARNINGS = 100
};

struct trace *trace_new(void)
{
    struct trace *trace = calloc(1, sizeof *trace);
    struct trace_builder *builder = trace ? calloc(1, sizeof *builder) : NULL;
    if (!builder) {
        free(trace);
        return NULL;
    }
    for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
        builder->cores[cpu].running = NO_INDEX;
    trace->builder = builder;
    trace->format = "";
    return trace;
}

static void free_builder(struct trace_builder *builder)
{
    VEC_EACH (activity, &builder->activities)
        VEC_FREE(&activity->frames);
    for (size_t cpu = 0; cpu < TRACE_MAX_CPUS; cpu++)
        VEC_FREE(&builder->cores[cpu].levels);
    VEC_FREE(&builder->activities);
    VEC_FREE(&builder->active);
    for (size_t kind = 0; kind < SITE_KIND_COUNT; kind++)
        VEC_FREE(&builder->beginners[kind]);
    pool_free(&builder->thread_kinds);
    map_free(&builder->rows_by_kind);
    map_free(&builder->emptied_by_id);
    map_free(&builder->sums_by_subject);
    free(builder);
}

void trace_free(struct trace *trace)
{
    if (!trace)
        return;
    free_builder(trace->builder);
    VEC_EACH (thread, &trace->threads) {
        VEC_FREE(&thread->states);
        VEC_FREE(&thread->priorities);
    }
    VEC_EACH (cpu, &trace->cpus)
        VEC_FREE(&cpu->runs);
    VEC_EACH (series, &trace->series)
        VEC_FREE(&series->points);
    VEC_EACH (model, &trace->models) {
        VEC_FREE(&model->layout);
        if (model->description)
            model->free_description(model->description);
    }
    VEC_FREE(&trace->sites);
    VEC_FREE(&trace->spans);
    VEC_FREE(&trace->marks);
    VEC_FREE(&trace->threads);
    VEC_FREE(&trace->processes);
    VEC_FREE(&trace->cpus);
    VEC_FREE(&trace->series);
    VEC_FREE(&trace->models);
    VEC_FREE(&trace->earlier_arenas);
    VEC_FREE(&trace->function_totals);
    VEC_FREE(&trace->boots);
    VEC_FREE(&trace->sources);
    VEC_FREE(&trace->placements);
    VEC_FREE(&trace->gaps);
    VEC_FREE(&trace->periods);
    VEC_FREE(&trace->sums);
    VEC_FREE(&trace->lockouts);
    VEC_FREE(&trace->crashes);
    VEC_FREE(&trace->stack_words);
    VEC_FREE(&trace->crash_frames);
    VEC_FREE(&trace->symbols);
    VEC_FREE(&trace->deadlines);
    VEC_FREE(&trace->warnings);
    VEC_FREE(&trace->memory_map.symbols.rows);
    VEC_FREE(&trace->memory_map.folders.rows);
    trace_profile_free(&trace->profile);
    pool_free(&trace->texts);
    pool_free(&trace->args);
    pool_free(&trace->site_keys);
    pool_free(&trace->series_keys);
    pool_free(&trace->thread_keys);
    map_free(&trace->processes_by_id);
    map_free(&trace->models_by_id);
    map_free(&trace->symbols_by_address);
    free(trace);
}

uint32_t trace_fail(struct trace *trace, const char *format, ...)
{
    if (!trace->failed) {
        va_list values;
        va_start(values, format);
        vsnprintf(trace->failure.message, sizeof trace->failure.message, format, values);
        va_end(values);
    }
    trace->failed = true;
    return NO_INDEX;
}

uint32_t trace_no_memory(struct trace *trace)
{
    if (!trace->failed)
        error_no_memory(&trace->failure);
    trace->failed = true;
    return NO_INDEX;
}

void trace_warn(struct trace *trace, const char *format, ...)
{
    char message[1024] = "there are more warnings than are listed here";
    if (trace->warnings.count < MAX_WARNINGS) {
        va_list values;
        va_start(values, format);
        vsnprintf(message, sizeof message, format, values);
        va_end(values);
    }
    text_id text = trace_intern_string(trace, message);
    VEC_EACH (warning, &trace->warnings) {
        if (*warning == text)
            return;
    }
    if (VEC_PUSH(&trace->warnings))
        *VEC_LAST(&trace->warnings) = text;
    else
        trace_no_memory(trace);
}

text_id trace_intern(struct trace *trace, const char *text, size_t size)
{
    text_id id = pool_intern(&trace->texts, text, strnlen(text, size));
    if (id == NO_INDEX)
        trace_no_memory(trace);
    return id == NO_INDEX ? 0 : id;
}

text_id trace_intern_string(struct trace *trace, const char *text)
{
    return trace_intern(trace, text, strlen(text));
}

/* Rows are added in step with their keys, so a key's id gives its row. */
static uint32_t row_of_key(struct trace *trace, struct pool *keys, const void *key, size_t size)
{
    uint32_t id = trace->failed ? NO_INDEX : pool_intern(keys, key, size);
    return id == NO_INDEX ? trace_no_memory(trace) : id - 1;
}

uint32_t trace_site(struct trace *trace, struct site_key key)
{
    size_t unpadded = offsetof(struct site_key, source) + sizeof key.source;
    uint32_t index = row_of_key(trace, &trace->site_keys, &key, unpadded);
    if (index != trace->sites.count)
        return index;
    if (!VEC_PUSH(&trace->sites))
        return trace_no_memory(trace);
    trace->sites.items[index] = (struct trace_site){.key = key,
                                                    .first_span = (uint32_t)trace->spans.count,
                                                    .first_mark = (uint32_t)trace->marks.count};
    return index;
}

uint32_t trace_process(struct trace *trace, uint64_t id)
{
    uint32_t index = MAP_ROW(&trace->processes_by_id, id, &trace->processes, .id = id);
    return index == NO_INDEX ? trace_no_memory(trace) : index;
}

static uint32_t find_thread(struct trace *trace, uint64_t process_id, uint64_t id, bool interrupts,
                            bool is_later)
{
    const uint64_t key[] = {process_id, id, interrupts, is_later ? trace->threads.count + 1 : 0};
    uint32_t index = row_of_key(trace, &trace->thread_keys, key, sizeof key);
    if (index != trace->threads.count)
        return index;
    if (index >= TRACE_MAX_THREADS)
        return trace_fail(trace, "it has more than %d threads; record fewer", TRACE_MAX_THREADS);
    uint32_t process = trace_process(trace, process_id);
    if (process == NO_INDEX || !VEC_PUSH(&trace->builder->activities) || !VEC_PUSH(&trace->threads))
        return trace_no_memory(trace);
    trace->threads.items[index] = (struct trace_thread){
        .id = id, .process = process, .is_interrupts = interrupts, .is_later = is_later};
    return index;
}

uint32_t trace_thread(struct trace *trace, uint64_t process_id, uint64_t id)
{
    return find_thread(trace, process_id, id, false, false);
}

uint32_t trace_later_thread(struct trace *trace, uint64_t process_id, uint64_t id)
{
    return find_thread(trace, process_id, id, false, true);
}

int32_t trace_own_priority(const struct trace_thread *thread)
{
    int32_t priority = INT32_MIN;
    VEC_EACH (change, &thread->priorities)
        priority = MAX(priority, change->priority);
    return priority;
}

uint32_t trace_interrupt_thread(struct trace *trace, uint32_t cpu)
{
    if (cpu >= trace->cpus.count)
        return find_thread(trace, 0, cpu, true, false);
    if (trace->cpus.items[cpu].interrupts == NO_INDEX)
        trace->cpus.items[cpu].interrupts = find_thread(trace, 0, cpu, true, false);
    return trace->cpus.items[cpu].interrupts;
}

uint32_t trace_series(struct trace *trace, enum series_kind kind, text_id name, uint64_t address)
{
    return trace_owned_series(trace, kind, name, address, NO_INDEX);
}

uint32_t trace_owned_series(struct trace *trace, enum series_kind kind, text_id name,
                            uint64_t address, uint32_t thread)
{
    const uint64_t key[] = {map_pair(kind, name), address, thread};
    uint32_t index = row_of_key(trace, &trace->series_keys, key, sizeof key);
    if (index != trace->series.count)
        return index;
    if (!VEC_PUSH(&trace->series))
        return trace_no_memory(trace);
    trace->series.items[index] =
        (struct trace_series){.kind = kind, .name = name, .address = address, .thread = thread};
    return index;
}

uint32_t trace_model(struct trace *trace, uint64_t id)
{
    uint32_t index = MAP_ROW(&trace->models_by_id, id, &trace->models, .id = id);
    return index == NO_INDEX ? trace_no_memory(trace) : index;
}

void trace_add_symbol(struct trace *trace, struct trace_symbol symbol)
{
    uint32_t index = MAP_ROW(&trace->symbols_by_address, symbol.address, &trace->symbols, 0);
    if (index == NO_INDEX)
        trace_no_memory(trace);
    else
        trace->symbols.items[index] = symbol;
}

const struct trace_symbol *trace_find_symbol(const struct trace *trace, uint64_t address)
{
    uint32_t index = map_get(&trace->symbols_by_address, address);
    return index == NO_INDEX ? NULL : &trace->symbols.items[index];
}

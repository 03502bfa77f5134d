#include "trace/names.h"

#include <inttypes.h>

#include "trace/sources.h"

#include "trace/flows.h"

const char *trace_role_name(const struct trace_thread *thread)
{
    return thread->is_idle ? "idle" : thread->is_recorder ? "recorder" : "application";
}

const char *trace_state_name(enum thread_state state)
{
    static const char *const names[] = {"unknown", "running",   "ready", "blocked",
                                        "asleep",  "suspended", "exited"};
    return names[state];
}

const char *trace_gap_cause_name(enum gap_cause cause)
{
    static const char *const names[GAP_CAUSE_COUNT] = {
        "dropped", "functions_dropped",    "missing",       "damage",
        "frozen",  "kernel_calls_dropped", "values_dropped"};
    return names[cause];
}

void trace_address_name(const struct trace *trace, uint64_t address, struct out *out)
{
    const struct trace_symbol *symbol = trace_find_symbol(trace, address);
    if (symbol)
        out_text(out, trace_text(trace, symbol->name));
    else
        out_printf(out, "0x%08" PRIx64, trace_plain_address(trace, address));
}

void trace_source_prefix(const struct trace *trace, uint32_t source, struct out *out)
{
    if (source)
        out_printf(out, "%s" SOURCE_SEPARATOR,
                   trace_text(trace, trace->sources.items[source - 1].name));
}

void trace_cpu_name(const struct trace *trace, uint32_t cpu, struct out *out)
{
    uint32_t source = trace_source_of_cpu(trace, cpu);
    struct cpu_range own = trace_cpus_of(trace, source);
    trace_source_prefix(trace, source, out);
    out_text(out, "CPU");
    if (!source || own.end - own.first > 1)
        out_printf(out, " %" PRIu32, cpu - own.first);
}

void trace_model_name(const struct trace *trace, uint32_t model, struct out *out)
{
    text_id name = trace->models.items[model].name;
    if (name)
        out_text(out, trace_text(trace, name));
    else if (trace->models.count > 1)
        out_printf(out, "model %" PRIu32, model);
    else
        out_text(out, "model");
}

void trace_site_short_name(const struct trace *trace, uint32_t site, struct out *out)
{
    const struct site_key *key = &trace->sites.items[site].key;
    if (key->kind == SITE_INFERENCE) {
        trace_model_name(trace, key->model, out);
        return;
    }
    if (!site_kinds[key->kind].has_model)
        trace_source_prefix(trace, key->source, out);
    out_text(out, trace_text(trace, key->name));
    if (key->kind == SITE_LAYER) {
        out_printf(out, "%s_%" PRIu32 "_%" PRIu32, key->name ? "" : "layer", key->subgraph,
                   key->index);
    } else if (site_kinds[key->kind].is_code && !key->name) {
        trace_address_name(trace, key->address, out);
    } else if (key->kind == SITE_INTERRUPT && !key->name) {
        out_printf(out, "irq %" PRId64, (int64_t)key->address);
    } else if (key->kind == SITE_FLOW) {
        out_text(out, key->index == FLOW_BEGIN ? " begins"
                      : key->index == FLOW_END ? " ends"
                                               : " is taken over");
    } else if ((key->kind == SITE_KERNEL || key->kind == SITE_ALLOCATION) && key->address) {
        out_char(out, ' ');
        trace_address_name(trace, key->address, out);
    }
}

void trace_site_name(const struct trace *trace, uint32_t site, struct out *out)
{
    const struct site_key *key = &trace->sites.items[site].key;
    trace_site_short_name(trace, site, out);
    if (key->kind == SITE_LAYER && (trace->models.count > 1 || key->source)) {
        out_text(out, " (");
        trace_model_name(trace, key->model, out);
        out_char(out, ')');
    }
}

void trace_object_name(const struct trace *trace, uint32_t site, struct out *out)
{
    trace_source_prefix(trace, trace->sites.items[site].key.source, out);
    trace_address_name(trace, trace->sites.items[site].key.address, out);
}

void trace_operation_name(const struct trace *trace, uint32_t site, struct out *out)
{
    out_text(out, trace_text(trace, trace->sites.items[site].key.name));
}

void trace_thread_name(const struct trace *trace, uint32_t thread, struct out *out)
{
    const struct trace_thread *row = &trace->threads.items[thread];
    if (row->name)
        out_text(out, trace_text(trace, row->name));
    else if (row->is_interrupts && trace->cpus.count > 1)
        out_printf(out, "interrupts %" PRIu64, row->id);
    else if (row->is_interrupts)
        out_text(out, "interrupts");
    else if (row->id > UINT16_MAX || trace_find_symbol(trace, row->id))
        trace_address_name(trace, row->id, out);
    else
        out_printf(out, "thread %" PRIu64, row->id);
}

void trace_series_name(const struct trace *trace, uint32_t series, struct out *out)
{
    const struct trace_series *row = &trace->series.items[series];
    if (row->name) {
        out_text(out, trace_text(trace, row->name));
    } else if (series_kinds[row->kind].label) {
        out_text(out, series_kinds[row->kind].label);
        if (row->address)
            out_printf(out, " %" PRIu64, row->address);
    } else if (row->thread != NO_INDEX) {
        trace_thread_name(trace, row->thread, out);
    } else {
        trace_address_name(trace, row->address, out);
    }
}

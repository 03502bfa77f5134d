#include "trace/rows.h"

#define FIELD(name, member, type)                                                           \
    {                                                                                       \
        name, offsetof(union row_fields, member), sizeof((union row_fields *)NULL)->member, \
            FIELD_##type                                                                    \
    }

const struct row_schema row_schemas[ROW_KIND_COUNT] = {
    [ROW_TOTALS] = {"totals",
                    {FIELD("version", totals.version, UNSIGNED),
                     FIELD("cpus", totals.cpus, UNSIGNED), FIELD("events", totals.events, UNSIGNED),
                     FIELD("lost_events", totals.lost_events, UNSIGNED),
                     FIELD("damaged_bytes", totals.damaged_bytes, UNSIGNED),
                     FIELD("static_ram", totals.static_ram, UNSIGNED),
                     FIELD("has_scheduler", totals.has_scheduler, BOOL),
                     FIELD("has_costs", totals.has_costs, BOOL)}},
    [ROW_WARNING] = {"warning", {FIELD("text", warning, TEXT)}},
    [ROW_BOOT] = {"boot",
                  {FIELD("end_ns", boot.end, DURATION),
                   FIELD("device_start_ns", boot.device_start, SIGNED),
                   FIELD("first_byte", boot.first_byte, UNSIGNED),
                   FIELD("clock_hz", boot.clock_hz, UNSIGNED),
                   FIELD("code_anchor", boot.firmware.code_anchor, UNSIGNED),
                   FIELD("data_anchor", boot.firmware.data_anchor, UNSIGNED),
                   FIELD("image_start", boot.firmware.image_start, UNSIGNED),
                   FIELD("image_size", boot.firmware.image_size, UNSIGNED),
                   FIELD("image_sum", boot.firmware.image_sum, UNSIGNED)}},
    [ROW_PROCESS] = {"process",
                     {FIELD("id", process.id, UNSIGNED), FIELD("name", process.name, TEXT)}},
    [ROW_THREAD] = {"thread",
                    {FIELD("id", thread.id, UNSIGNED), FIELD("process", thread.process, UNSIGNED),
                     FIELD("name", thread.name, TEXT),
                     FIELD("is_interrupts", thread.is_interrupts, BOOL),
                     FIELD("is_idle", thread.is_idle, BOOL),
                     FIELD("stack_base", thread.stack_base, UNSIGNED),
                     FIELD("stack_size", thread.stack_size, UNSIGNED)}},
    [ROW_MODEL] = {"model",
                   {FIELD("id", model.id, UNSIGNED), FIELD("name", model.name, TEXT),
                    FIELD("runtime", model.runtime, TEXT),
                    FIELD("address", model.address, UNSIGNED),
                    FIELD("fingerprint", model.fingerprint, UNSIGNED),
                    FIELD("arena_size", model.arena_size, UNSIGNED),
                    FIELD("arena_persistent", model.arena_persistent, UNSIGNED),
                    FIELD("arena_scratch", model.arena_scratch, UNSIGNED),
                    FIELD("arena_minimum", model.arena_minimum, UNSIGNED)}},
    [ROW_SITE] = {"site",
                  {FIELD("kind", site.key.kind, UNSIGNED), FIELD("name", site.key.name, TEXT),
                   FIELD("address", site.key.address, UNSIGNED),
                   FIELD("model", site.key.model, UNSIGNED),
                   FIELD("subgraph", site.key.subgraph, UNSIGNED),
                   FIELD("index", site.key.index, UNSIGNED),
                   FIELD("binary", site.key.binary, UNSIGNED),
                   FIELD("value_name", site.value_names[0], TEXT),
                   FIELD("second_value_name", site.value_names[1], TEXT),
                   FIELD("orphan_ends", site.orphan_ends, UNSIGNED)}},
    [ROW_SERIES] = {"series",
                    {FIELD("kind", series.kind, UNSIGNED), FIELD("name", series.name, TEXT),
                     FIELD("address", series.address, UNSIGNED),
                     FIELD("size", series.size, UNSIGNED), FIELD("peak", series.peak, UNSIGNED),
                     FIELD("thread", series.thread, SIGNED)}},
    [ROW_SYMBOL] = {"symbol",
                    {FIELD("address", symbol.address, UNSIGNED), FIELD("name", symbol.name, TEXT),
                     FIELD("file", symbol.file, TEXT), FIELD("line", symbol.line, UNSIGNED)}},
    [ROW_FUNCTION_TOTAL] = {"function_total",
                            {FIELD("site", function_total.site, UNSIGNED),
                             FIELD("boot", function_total.boot, UNSIGNED),
                             FIELD("calls", function_total.calls, UNSIGNED),
                             FIELD("cpu_ns", function_total.cpu, DURATION),
                             FIELD("self_ns", function_total.self, DURATION)}},
    [ROW_GAP] = {"gap",
                 {FIELD("end_ns", gap.end, DURATION), FIELD("events", gap.events, UNSIGNED),
                  FIELD("cause", gap.cause, UNSIGNED), FIELD("cpu", gap.cpu, UNSIGNED)}},
    [ROW_BEGIN] = {"begin", {FIELD("site", span.site, UNSIGNED)}},
    [ROW_END] = {"end",
                 {FIELD("site", span.site, UNSIGNED), FIELD("cpu_ns", span.cpu, DURATION),
                  FIELD("self_ns", span.self, DURATION), FIELD("incomplete", span.flags, BOOL)}},
    [ROW_MARK] = {"mark",
                  {FIELD("site", mark.site, UNSIGNED), FIELD("value", mark.values[0], SIGNED),
                   FIELD("second_value", mark.values[1], SIGNED)}},
    [ROW_POINT] = {"point", {FIELD("series", point, UNSIGNED)}},
    [ROW_RUN] = {"run",
                 {FIELD("thread", run.thread, UNSIGNED), FIELD("end_ns", run.end, DURATION),
                  FIELD("interrupts_ns", run.interrupts, DURATION),
                  FIELD("recorder_ns", run.recorder, DURATION),
                  FIELD("recorder_thread_ns", run.recorder_thread, DURATION)}},
    [ROW_STATE] = {"state",
                   {FIELD("state", state.state, UNSIGNED), FIELD("cause", state.cause, SIGNED),
                    FIELD("cpu", state.cpu, UNSIGNED), FIELD("woken", state.woken, BOOL)}},
    [ROW_PRIORITY] = {"priority", {FIELD("priority", priority.priority, SIGNED)}},
};

/* The host is little-endian, so a narrow field is the first bytes of its value. */
void row_field_set(void *fields, const struct row_field *field, int64_t value)
{
    if (field->type == FIELD_BOOL)
        value = value != 0;
    else if (field->type == FIELD_DURATION)
        value = MIN(MAX(value, 0), TRACE_MAX_TIME);
    memcpy((char *)fields + field->offset, &value, field->size);
}

/* A finished trace as rows of named fields, so that a file can carry its figures as they are, and
 * not only the events that they came from. The names are part of the TEF that Anemo writes. */
#ifndef TRACE_ROWS_H
#define TRACE_ROWS_H

#include "base/bytes.h"
#include "trace/trace.h"

/* The versions. In the second, a list may stand in an event's place. ["kind", "field"...] declares
 * a shape, and these count from 0. [tid, ns since the last such list, {args}, shape, value...] is a
 * row, less any args and last zeros that it can do without. A span's args may be `true`, for the
 * last ones again. */
#define ROWS_IN_EVENTS 1
#define ROWS_IN_LISTS 2
#define ROW_MAX_FIELDS 14

/* A row refers only to kinds above its own. */
enum row_kind {
    ROW_TOTALS,
    ROW_WARNING,
    ROW_BOOT,
    ROW_SOURCE,
    ROW_PLACEMENT,
    ROW_PROCESS,
    ROW_THREAD,
    ROW_MODEL,
    ROW_ARENA,
    ROW_LAYOUT_ENTRY,
    ROW_FACT,
    ROW_SAMPLED_EVENT,
    ROW_BINARY,
    ROW_SITE,
    ROW_LOCATION,
    ROW_STACK,
    ROW_SERIES,
    ROW_SYMBOL,
    ROW_DEADLINE,
    ROW_FUNCTION_TOTAL,
    ROW_MEMORY_FOLDER,
    ROW_MEMORY_SYMBOL,
    ROW_GAP,
    ROW_PERIOD,
    ROW_SUM,
    ROW_LOCKOUT,
    ROW_CRASH,
    ROW_STACK_WORD,
    ROW_CRASH_FRAME,
    ROW_BEGIN,
    ROW_END,
    ROW_MARK,
    ROW_POINT,
    ROW_RUN,
    ROW_STATE,
    ROW_PRIORITY,
    ROW_SOURCE_LINE,
    ROW_SAMPLE,
    ROW_KIND_COUNT
};

struct row_totals {
    uint64_t events, lost_events, damaged_bytes, static_ram;
    uint32_t version, cpus;
    bool has_scheduler, has_costs, has_unseen_interrupts, has_roles;
    bool has_thread_flags; /* in the first files, only names mark the recorder and the stand-in */
};

/* The fields of each kind lie in the member of the same name; a span has both of its rows. */
union row_fields {
    struct row_totals totals;
    text_id warning;
    struct trace_boot boot;
    struct trace_source source;
    struct trace_placement placement;
    struct trace_process process;
    struct trace_thread thread;
    struct trace_model model;
    struct trace_arena arena;
    struct trace_entry entry;
    struct trace_site site;
    struct trace_series series;
    struct trace_symbol symbol;
    struct trace_deadline deadline;
    struct trace_function_total function_total;
    struct memory_item memory_item; /* a folder or a symbol */
    struct trace_gap gap;
    struct trace_period period;
    struct trace_sum sum;
    struct trace_lockout lockout;
    struct trace_crash crash;
    struct trace_stack_word stack_word;
    struct trace_crash_frame crash_frame;
    struct trace_span span;
    struct trace_mark mark;
    uint32_t point; /* its series */
    struct trace_run run;
    struct trace_state state;
    struct trace_priority priority;
    struct trace_fact fact;
    struct trace_sampled_event sampled_event;
    struct trace_binary binary;
    struct trace_location location;
    struct trace_stack stack;
    struct trace_source_line source_line;
    struct trace_sample sample;
};

enum field_type {
    FIELD_UNSIGNED,
    FIELD_SIGNED, /* also an index that may be NO_INDEX, which reads as -1 */
    FIELD_DURATION,
    FIELD_BOOL,
    FIELD_TEXT,
};

struct row_field {
    const char *name; /* NULL ends a list */
    uint16_t offset;
    uint8_t size; /* 1, 4 or 8 */
    uint8_t type;
};

struct row_schema {
    const char *name;
    struct row_field fields[ROW_MAX_FIELDS + 1];
};

extern const struct row_schema row_schemas[ROW_KIND_COUNT];

static inline int64_t row_field_get(const void *fields, const struct row_field *field)
{
    const uint8_t *at = (const uint8_t *)fields + field->offset;
    if (field->size == sizeof(uint64_t))
        return (int64_t)load_u64(at);
    if (field->size == sizeof(uint32_t))
        return field->type == FIELD_SIGNED ? (int32_t)load_u32(at) : (int64_t)load_u32(at);
    return *at;
}

void row_field_set(void *fields, const struct row_field *field, int64_t value);

/* What an event states in its own way is not among the fields. */
struct trace_row {
    enum row_kind kind;
    uint32_t track; /* a thread; for a run, the number of threads plus its CPU */
    int64_t time;
    args_id args;
    union row_fields as;
};

/* Rebuilds a trace from its rows, in place of trace/append.h. Start from a zeroed one. */
struct restorer {
    VEC(struct restored_track) tracks;
    bool has_thread_flags;
};

/* False, with the trace unchanged, for a row that does not fit those before it. */
bool restore_row(struct restorer *restorer, struct trace *trace, const struct trace_row *row);

/* The part of restore_row() for the rows of trace/profile.h. */
bool restore_profile_row(struct trace *trace, const struct trace_row *row);

/* Spans still open become incomplete. */
void restore_finish(struct restorer *restorer, struct trace *trace);
void restorer_free(struct restorer *restorer);

#endif

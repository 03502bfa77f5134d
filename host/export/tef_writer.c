#include "export/tef_writer.h"

#include <math.h>
#include <stdio.h>

const char *tef_take_name(struct tef_writer *writer)
{
    const char *name = out_string(&writer->name);
    writer->name.buffer.count = 0;
    return name;
}

void tef_open_object(struct tef_writer *writer)
{
    out_char(writer->out, writer->started ? ',' : '[');
    out_text(writer->out, writer->in_lists ? "[" : "\n{");
    writer->started = true;
}

void tef_start_lists(struct tef_writer *writer)
{
    writer->in_lists = true;
    for (size_t kind = 0; kind < ROW_KIND_COUNT; kind++) {
        out_printf(writer->out, ",\n[\"%s\"", row_schemas[kind].name);
        for (const struct row_field *field = row_schemas[kind].fields; field->name; field++)
            out_printf(writer->out, ",\"%s\"", field->name);
        out_char(writer->out, ']');
    }
}

static uint64_t pid_of(const struct trace *trace, uint32_t track)
{
    size_t cpu = track - trace->threads.count;
    if (trace->sources.count && cpu < trace->cpus.count && trace->cpus.items[cpu].runs.count)
        track = trace->cpus.items[cpu].runs.items->thread; /* so that it lies with its source */
    if (track >= trace->threads.count)
        return 0;
    return trace->processes.items[trace->threads.items[track].process].id;
}

void tef_place(struct tef_writer *writer, char phase, uint32_t track, int64_t time)
{
    struct out *out = writer->out;
    if (writer->in_lists) {
        out_u64(out, (uint32_t)(track + 1));
        out_char(out, ',');
        out_i64(out, time - writer->last_time);
        writer->last_time = time;
        return;
    }
    out_text(out, ",\"ph\":\"");
    out_char(out, phase);
    out_text(out, "\",\"pid\":");
    out_u64(out, pid_of(writer->trace, track));
    out_text(out, ",\"tid\":");
    out_u64(out, (uint32_t)(track + 1));
    out_text(out, ",\"ts\":");
    out_i64(out, time / 1000);
    int ns = (int)(time % 1000);
    char fraction[] = {'.', (char)('0' + ns / 100), (char)('0' + ns / 10 % 10),
                       (char)('0' + ns % 10)};
    if (ns)
        out_bytes(out, fraction, sizeof fraction);
}

void tef_open(struct tef_writer *writer, const char *name, char phase, uint32_t track, int64_t time)
{
    tef_open_object(writer);
    if (!writer->in_lists) {
        out_text(writer->out, "\"name\":");
        json_quote(writer->out, name);
    }
    tef_place(writer, phase, track, time);
}

static void write_value(struct tef_writer *writer, const struct row_field *field, int64_t value)
{
    if (field->type == FIELD_TEXT)
        json_quote(writer->out, trace_text(writer->trace, (text_id)value));
    else if (field->type == FIELD_UNSIGNED)
        out_u64(writer->out, (uint64_t)value);
    else
        out_i64(writer->out, field->type == FIELD_BOOL ? value != 0 : value);
}

static void close_list(struct tef_writer *writer, enum row_kind kind, const void *fields)
{
    out_char(writer->out, ',');
    out_u64(writer->out, kind);
    const struct row_field *unwritten = row_schemas[kind].fields;
    for (const struct row_field *field = unwritten; field->name; field++) {
        for (; unwritten <= field && row_field_get(fields, field); unwritten++) {
            out_char(writer->out, ',');
            write_value(writer, unwritten, row_field_get(fields, unwritten));
        }
    }
    out_char(writer->out, ']');
}

void tef_close_with_row(struct tef_writer *writer, enum row_kind kind, const void *fields)
{
    struct out *out = writer->out;
    if (writer->in_lists) {
        close_list(writer, kind, fields);
        return;
    }
    out_text(out, ",\"anemo_");
    out_text(out, row_schemas[kind].name);
    out_text(out, "\":{");
    bool first = true;
    for (const struct row_field *field = row_schemas[kind].fields; field->name; field++) {
        int64_t value = row_field_get(fields, field);
        if (!value)
            continue;
        if (!first)
            out_char(out, ',');
        first = false;
        out_char(out, '"');
        out_text(out, field->name);
        out_text(out, "\":");
        write_value(writer, field, value);
    }
    out_text(out, "}}");
}

struct json tef_args(struct tef_writer *writer)
{
    out_text(writer->out, writer->in_lists ? ",{" : ",\"args\":{");
    return (struct json){writer->out, false};
}

void tef_real(struct json *json, const char *key, double value)
{
    if (fabs(value) < 1e15 && value == trunc(value)) {
        json_int(json, key, (int64_t)value);
        return;
    }
    char text[32] = "null";
    for (int digits = 15; isfinite(value) && digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (strtod(text, NULL) == value)
            break;
    }
    json_key(json, key);
    out_text(json->out, text);
}

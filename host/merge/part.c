#include "merge/part.h"

#include "base/out.h"
#include "base/search.h"
#include "trace/args.h"

void *part_copy(struct part *part, enum row_kind kind, void *to, const void *row, size_t size)
{
    if (!to) {
        trace_no_memory(part->into);
        return NULL;
    }
    memcpy(to, row, size);
    for (const struct row_field *field = row_schemas[kind].fields; field->name; field++) {
        if (field->type == FIELD_TEXT)
            row_field_set(to, field, part_text(part, (text_id)row_field_get(row, field)));
    }
    return to;
}

text_id part_text(struct part *part, text_id text)
{
    return text ? trace_intern_string(part->into, trace_text(part->from, text)) : 0;
}

text_id part_label(struct part *part, const char *name)
{
    struct out label = {0};
    out_printf(&label, "%s" SOURCE_SEPARATOR "%s", part->name, name);
    text_id text = trace_intern_string(part->into, out_string(&label));
    if (label.failed)
        trace_no_memory(part->into);
    out_free(&label);
    return text;
}

args_id part_args(struct part *part, args_id args)
{
    if (!args || (args < part->args.count && part->args.items[args]))
        return args ? part->args.items[args] : 0;
    size_t count = trace_arg_count(part->from, args);
    struct trace_arg *list = calloc(count, sizeof *list);
    args_id copy = 0;
    if (list && VEC_EXTEND(&part->args, (size_t)args + 1)) {
        for (size_t i = 0; i < count; i++) {
            list[i] = trace_arg_at(part->from, args, i);
            list[i].name = part_text(part, list[i].name);
            if (list[i].type == ARG_TEXT)
                list[i].integer = part_text(part, (text_id)list[i].integer);
        }
        copy = part->args.items[args] = trace_intern_args(part->into, list, count);
    } else {
        trace_no_memory(part->into);
    }
    free(list);
    return copy;
}

uint64_t part_address(const struct part *part, uint64_t address)
{
    return address ? source_address(part->source, address) : 0;
}

const struct aligned_boot *part_boot(const struct part *part, int64_t start, int64_t end)
{
    size_t boot = ROWS_BEFORE(&part->from->boots, end, start + (end > start));
    return &part->boots[MIN(boot, part->from->boots.count - 1)];
}

int64_t part_time(const struct part *part, int64_t time)
{
    return aligned_time(part->alignments, part_boot(part, time, time), time);
}

double part_move(const struct part *part, int64_t *start, int64_t *end)
{
    const struct aligned_boot *boot = part_boot(part, *start, *end);
    int64_t length = *end - *start;
    *start = aligned_time(part->alignments, boot, *start);
    *end =
        *end > boot->own->end ? part_time(part, *end) : aligned_time(part->alignments, boot, *end);
    return length ? (double)(*end - *start) / (double)length : 1;
}

void part_free(struct part *part)
{
    VEC_FREE(&part->processes);
    VEC_FREE(&part->sites);
    VEC_FREE(&part->events);
    VEC_FREE(&part->loose_sites);
    VEC_FREE(&part->args);
}

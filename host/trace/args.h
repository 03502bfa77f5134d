/* Named values that belong to one instance of a span or mark. Equal lists are stored once. */
#ifndef TRACE_ARGS_H
#define TRACE_ARGS_H

#include "trace/trace.h"

enum arg_type {
    ARG_INTEGER,
    ARG_REAL,
    ARG_TEXT,
};

struct trace_arg {
    text_id name;
    uint32_t type;
    union {
        int64_t integer; /* also the text_id of an ARG_TEXT */
        double real;
    };
};

args_id trace_intern_args(struct trace *trace, const struct trace_arg *args, size_t count);
size_t trace_arg_count(const struct trace *trace, args_id args);
struct trace_arg trace_arg_at(const struct trace *trace, args_id args, size_t index);

#endif

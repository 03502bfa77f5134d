#include "trace/args.h"

args_id trace_intern_args(struct trace *trace, const struct trace_arg *args, size_t count)
{
    args_id id = pool_intern(&trace->args, args, count * sizeof *args);
    if (id == NO_INDEX)
        trace_no_memory(trace);
    return id == NO_INDEX ? 0 : id;
}

size_t trace_arg_count(const struct trace *trace, args_id args)
{
    return pool_size(&trace->args, args) / sizeof(struct trace_arg);
}

struct trace_arg trace_arg_at(const struct trace *trace, args_id args, size_t index)
{
    struct trace_arg arg;
    memcpy(&arg, pool_bytes(&trace->args, args) + index * sizeof arg, sizeof arg);
    return arg;
}

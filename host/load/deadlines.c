#include "base/units.h"
#include "load/load.h"
#include "trace/flows.h"

bool load_deadlines(struct trace *trace, const struct load_options *options, struct error *error)
{
    if (options->deadlines[LOAD_MAX_DEADLINES])
        return error_set(
            error,
            "--deadline is given over %d times; put the deadlines in a budget or in the code",
            LOAD_MAX_DEADLINES);
    for (const char *const *given = options->deadlines; *given; given++) {
        const char *equals = strrchr(*given, '=');
        int64_t time = 0;
        if (equals && !units_parse_time(equals + 1, &time, error))
            return error_prefix(error, "--deadline");
        if (!time || equals == *given)
            return error_set(
                error,
                "--deadline: '%s' is not a name and a time above 0; write it like control=6ms",
                *given);
        trace_give_deadline(trace, trace_intern(trace, *given, (size_t)(equals - *given)), time);
    }
    return true;
}

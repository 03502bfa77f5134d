#include <inttypes.h>

#include "cli/input.h"
#include "cli/message.h"
#include "os/output.h"

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct output output;
    struct trace *trace = input_load(arguments, arguments->operands.items[0], &error);
    bool done = trace && output_open(&output, "-", OUTPUT_REPLACE, &error);
    if (done) {
        input_print_warnings(trace);
        out_printf(&output.out, "%s: %" PRIu64 " events\n", trace->format, trace->events);
        done = output_close(&output, &error);
    }
    trace_free(trace);
    return done ? EXIT_DONE : fail(&error);
}

const struct command report_command = {
    .name = "report",
    .usage = "FILE",
    .summary = "Show where the time and the memory went",
    .options = {input_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

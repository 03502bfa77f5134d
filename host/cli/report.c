#include "cli/input.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "cli/several.h"
#include "cli/style.h"
#include "load/disassembler.h"
#include "os/output.h"
#include "report/section.h"

static const struct command_option options[] = {
    {"json", NULL, "Write JSON, with every row and exact times", 0},
    {"csv", "TABLE", "Write one table of that JSON as CSV, such as spans or models.layers", 0},
    {"all", NULL, "Cut no table and no name", 'a'},
    {"top-down", NULL, "For samples: the call tree", 0},
    {"bottom-up", NULL, "The hottest functions, each with the paths that lead to it", 0},
    {"function", "NAME", "One function's callers, callees and source lines", 0},
    {"disassemble", NULL, "With --function: its instructions too, each with its cost", 0},
    OBJDUMP_OPTION,
    {0},
};

static bool write_report(const struct arguments *arguments, const struct trace *trace,
                         const struct analysis *analysis, struct focus focus, struct error *error)
{
    struct output output;
    if (!output_open(&output, "-", OUTPUT_REPLACE, error))
        return false;
    bool is_focused = focus.top_down || focus.bottom_up || focus.site != NO_INDEX;
    struct call_tree tree = {0};
    focus.tree = &tree;
    output.out.failed |= is_focused && !call_tree_weigh(&tree, trace, &analysis->filter);
    const char *table = option_value(arguments, "csv");
    bool is_known = true;
    if (table) {
        is_known = report_write_csv(trace, analysis, report_write_all, table, &output.out, error);
    } else if (option_value(arguments, "json")) {
        struct json json = {.out = &output.out};
        json_begin_object(&json, NULL);
        report_write_json(trace, analysis, NULL, &json);
        focus_write_json(trace, analysis, focus, &json);
        json_end_object(&json);
        out_char(&output.out, '\n');
    } else {
        struct report_style style = terminal_style(arguments);
        if (is_focused)
            focus_write_text(trace, analysis, focus, &style, &output.out);
        else
            report_write_text(trace, analysis, &style, &output.out);
    }
    call_tree_free(&tree);
    return output_close(&output, error) && is_known;
}

static bool disassemble(const struct arguments *arguments, const struct trace *trace,
                        const struct analysis *analysis, struct focus *focus,
                        struct disassembly *disassembly, struct error *error)
{
    if (!option_value(arguments, "disassemble"))
        return true;
    struct load_disassembler disassembler = load_disassembler(input_load_options(arguments));
    focus->disassembly = disassembly;
    return disassembly_make(disassembly, &disassembler.base, trace, &analysis->samples, focus->site,
                            error);
}

static bool analyse(const struct arguments *arguments, const struct trace *trace,
                    const struct filter *filter, struct error *error)
{
    struct analysis analysis = {.filter = *filter};
    struct focus focus;
    struct disassembly disassembly = {0};
    bool done = analysis_update(&analysis, trace, error) &&
                selection_focus(&focus, arguments, trace, &analysis, error) &&
                disassemble(arguments, trace, &analysis, &focus, &disassembly, error) &&
                write_report(arguments, trace, &analysis, focus, error);
    disassembly_free(&disassembly);
    /* Last, where they do not scroll away. */
    for (size_t i = 0; done && i < analysis.warnings.entries.count; i++)
        print_warning(analysis.warnings.entries.items[i].bytes);
    analysis_free(&analysis);
    return done;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct selection selection;
    if (option_value(arguments, "csv") && option_value(arguments, "json")) {
        error_set(&error, "give --json or --csv, not both");
        return fail_usage(arguments->command, &error);
    }
    if (option_value(arguments, "disassemble") &&
        (!option_value(arguments, "function") || option_value(arguments, "csv"))) {
        error_set(&error, "--disassemble needs --function NAME, and writes text or JSON");
        return fail_usage(arguments->command, &error);
    }
    if (!several_check(arguments, &error))
        return fail_usage(arguments->command, &error);
    if (!selection_parse(&selection, arguments, &error))
        return fail(&error);
    struct trace *trace = several_load(arguments, NULL, &error);
    bool done = trace && selection_match(&selection, arguments, trace, &error) &&
                analyse(arguments, trace, &selection.filter, &error);
    selection_free(&selection);
    trace_free(trace);
    return done ? EXIT_DONE : fail(&error);
}

const struct command report_command = {
    .name = "report",
    .usage = "FILE...",
    .summary = "Show where the time and the memory went",
    .details = "FILE is a capture, a CTF folder, TEF, a text trace or perf.data; - is standard "
               "input.\n" SEVERAL_HELP "\n"
               "  wall  from a span's start to its end\n"
               "  cpu   wall, less preemption, interrupts and the recorder's own cost\n"
               "  self  cpu, less the cpu of the spans inside it\n",
    .options = {options, selection_options, input_options, several_options},
    .min_operands = 1,
    .max_operands = TRACE_MAX_SOURCES,
    .run = run,
};

#include "cli/comparison.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/style.h"
#include "os/output.h"
#include "report/changes.h"

static const struct command_option options[] = {
    {"json", NULL, "Write JSON, with every row", 0},
    {"markdown", NULL, "Write Markdown, for a pull request", 0},
    {"all", NULL, "Show what did not change too, and cut nothing", 'a'},
    {"threshold", "PERCENT", "The least change of a time that counts (default: 2%)", 0},
    {"event", "NAME", "For perf.data: this event, such as cycles or off-cpu", 0},
    {"method", "NAME", "For a .pte file with several methods: this one", 0},
    {0},
};

static bool read_options(const struct arguments *arguments, double *threshold, struct error *error)
{
    if (option_value(arguments, "json") && option_value(arguments, "markdown"))
        return error_set(error, "give --json or --markdown, not both");
    const char *text = option_value(arguments, "threshold");
    if (!text)
        return true;
    char *unit;
    *threshold = strtod(text, &unit) / 100;
    return (unit != text && *threshold >= 0 && strcmp(unit, "%") == 0) ||
           error_set(error, "--threshold: '%s' is not a percentage, such as 5%%", text);
}

static bool write_changes(const struct arguments *arguments, const struct comparison *comparison,
                          struct error *error)
{
    struct output output;
    if (!output_open(&output, "-", OUTPUT_REPLACE, error))
        return false;
    struct report_style style = terminal_style(arguments);
    if (option_value(arguments, "json"))
        changes_write_json(&comparison->diff, &comparison->warnings, &output.out);
    else if (option_value(arguments, "markdown"))
        changes_write_markdown(&comparison->diff, style.all, &comparison->warnings, &output.out);
    else
        changes_write_text(&comparison->diff, &style, &output.out);
    return output_close(&output, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    double threshold = DIFF_USUAL_THRESHOLD;
    if (!read_options(arguments, &threshold, &error))
        return fail_usage(arguments->command, &error);
    struct comparison comparison = {0};
    const char *const *paths = arguments->operands.items;
    bool done = comparison_load(&comparison, arguments, paths[0], paths[1], threshold, &error) &&
                write_changes(arguments, &comparison, &error);
    comparison_end(&comparison);
    return done ? EXIT_DONE : fail(&error);
}

const struct command diff_command = {
    .name = "diff",
    .usage = "OLD NEW",
    .summary = "Show what changed between two traces, or two models",
    .details = "A change counts when it is larger than the spread of the instances explains.\n"
               "The exit status is 0 whatever changed.\n",
    .options = {options, input_options, old_input_options},
    .min_operands = 2,
    .max_operands = 2,
    .run = run,
};

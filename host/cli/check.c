#include <strings.h>

#include "budget/judge.h"
#include "cli/comparison.h"
#include "cli/input.h"
#include "cli/message.h"
#include "os/output.h"

static const struct command_option options[] = {
    {"budget", "FILE", "The limits, as INI", 0},
    {"baseline", "OLD", "The trace that growth is measured from", 0},
    {"junit", "FILE", "Also write the results as JUnit XML", 0},
    {"propose", NULL, "Print a first budget from the trace, and check nothing", 0},
    {"event", "NAME", "For perf.data: this event, such as cycles or off-cpu", 0},
    {"method", "NAME", "For a .pte file with several methods: this one", 0},
    {0},
};

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    if (!option_value(arguments, "propose"))
        return option_value(arguments, "budget") ||
               error_set(error, "give --budget FILE, or --propose to write a first one");
    return !(option_value(arguments, "budget") || option_value(arguments, "baseline") ||
             option_value(arguments, "junit")) ||
           error_set(error,
                     "--propose checks nothing, so it takes no --budget, --baseline or --junit");
}

static bool read_budget(struct budget *budget, const struct arguments *arguments,
                        struct error *error)
{
    const char *path = option_value(arguments, "budget");
    if (!budget_read(budget, path, error))
        return false;
    VEC_EACH (rule, &budget->rules) {
        if (rule->figure == FIGURE_GROWTH && !option_value(arguments, "baseline"))
            return error_set(error, "%s: line %u: growth needs an old trace; give --baseline OLD",
                             path, rule->line);
    }
    return true;
}

static bool write_to(const char *path, void (*write)(const struct judgement *, struct out *),
                     const struct judgement *judgement, struct error *error)
{
    struct output output;
    if (!output_open(&output, path, OUTPUT_REPLACE, error))
        return false;
    write(judgement, &output.out);
    return output_close(&output, error);
}

static bool write_results(const char *junit, const struct judgement *judgement, struct error *error)
{
    if (junit && !write_to(junit, judgement_write_junit, judgement, error))
        return false;
    return (junit && strcmp(junit, "-") == 0) ||
           write_to("-", judgement_write_text, judgement, error);
}

static enum exit_status check(const struct arguments *arguments)
{
    struct error error;
    struct budget budget = {0};
    struct comparison comparison = {.budget = &budget};
    struct judgement judgement = {0};
    bool done = read_budget(&budget, arguments, &error) &&
                comparison_load(&comparison, arguments, option_value(arguments, "baseline"),
                                arguments->operands.items[0], DIFF_USUAL_THRESHOLD, &error) &&
                (judge_trace(&judgement, &budget, &comparison.after.measures,
                             comparison.before.trace, &comparison.diff) ||
                 error_no_memory(&error));
    comparison_end(&comparison);
    done = done && write_results(option_value(arguments, "junit"), &judgement, &error);
    enum exit_status status = judgement.failures ? EXIT_OVER_BUDGET : EXIT_DONE;
    judgement_free(&judgement);
    budget_free(&budget);
    return done ? status : fail(&error);
}

static enum exit_status propose(const struct arguments *arguments)
{
    struct error error;
    struct output output;
    struct comparison comparison = {0};
    bool done =
        comparison_load(&comparison, arguments, NULL, arguments->operands.items[0], 0, &error) &&
        output_open(&output, "-", OUTPUT_REPLACE, &error);
    if (done) {
        budget_propose(&comparison.after.measures, &output.out);
        done = output_close(&output, &error);
    }
    comparison_end(&comparison);
    return done ? EXIT_DONE : fail(&error);
}

/* A slip must not put the results in place of a capture or the budget. */
static bool check_junit_name(const char *path, struct error *error)
{
    const char *ending = path ? strrchr(path, '.') : NULL;
    return !path || strcmp(path, "-") == 0 || (ending && strcasecmp(ending, ".xml") == 0) ||
           error_set(error, "--junit: the name '%s' must end in .xml", path);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    if (!check_usage(arguments, &error) || !old_input_check(arguments, &error) ||
        !check_junit_name(option_value(arguments, "junit"), &error))
        return fail_usage(arguments->command, &error);
    return option_value(arguments, "propose") ? propose(arguments) : check(arguments);
}

const struct command check_command = {
    .name = "check",
    .usage = "FILE --budget FILE",
    .summary = "Pass or fail a trace or a model against a budget, for CI",
    .details = "  anemo check trace.ctf --propose > budget.ini\n"
               "  anemo check trace.ctf --budget budget.ini --junit results.xml\n"
               "\n"
               "The exit status is 1 if a limit is broken, a rule matches nothing, a model fails,\n"
               "or the trace is too damaged to judge.\n",
    .options = {options, input_options, old_input_options},
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};

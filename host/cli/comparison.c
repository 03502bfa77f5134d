#include "cli/comparison.h"

#include "cli/input.h"
#include "cli/message.h"
#include "os/file.h"

const struct command_option old_input_options[] = {
    {"old-elf", "FILE", "For the old trace, in place of --elf and --build-dir", 0},
    {"old-build-dir", "DIR", "The same, as a Zephyr build folder", 0},
    {"old-model", "FILE", "For the old trace, in place of --model; may be repeated", 0},
    {"old-metadata", "FILE", "For the old trace, in place of --metadata", 0},
    {"old-sysroot", "DIR", "For the old trace, in place of --sysroot", 0},
    {"old-kallsyms", "FILE", "For the old trace, in place of --kallsyms", 0},
    {0},
};

static void prefer(const char **value, const struct arguments *arguments, const char *name)
{
    if (option_value(arguments, name))
        *value = option_value(arguments, name);
}

static struct load_options old_load_options(const struct arguments *arguments)
{
    struct load_options options = input_load_options(arguments);
    if (option_value(arguments, "old-elf") || option_value(arguments, "old-build-dir")) {
        options.elf = option_value(arguments, "old-elf");
        options.build_dir = option_value(arguments, "old-build-dir");
    }
    prefer(&options.metadata, arguments, "old-metadata");
    prefer(&options.search.sysroot, arguments, "old-sysroot");
    prefer(&options.search.kallsyms, arguments, "old-kallsyms");
    for (size_t i = 0; option_value(arguments, "old-model") && i <= LOAD_MAX_MODELS; i++)
        options.models[i] = option_value_at(arguments, "old-model", i);
    return options;
}

static bool warn(struct comparison *comparison, const char *path, const char *text)
{
    struct error line;
    error_set(&line, "%s: %s", file_display_name(path), text);
    return pool_intern(&comparison->warnings, line.message, strlen(line.message)) != NO_INDEX;
}

static bool measure(struct comparison *comparison, struct measured_trace *side, const char *path,
                    struct load_options options, struct error *error)
{
    side->trace = load_trace(path, &options, error);
    progress_clear();
    side->analysis.filter = FILTER_ALL;
    if (!side->trace || !analysis_update(&side->analysis, side->trace, error))
        return false;
    bool done = measures_make(&side->measures, side->trace, &side->analysis);
    VEC_EACH (warning, &side->analysis.warnings.entries)
        done &= warn(comparison, path, warning->bytes);
    return done || error_no_memory(error);
}

static const char *sampled_event(const struct measured_trace *side)
{
    const struct trace_profile *profile = &side->trace->profile;
    uint32_t event = side->analysis.samples.event;
    return event < profile->events.count
               ? trace_text(side->trace, profile->events.items[event].name)
               : "";
}

static bool are_alike(const struct measured_trace *a, const struct measured_trace *b)
{
    return a->trace->has_scheduler == b->trace->has_scheduler &&
           a->trace->has_costs == b->trace->has_costs &&
           strcmp(sampled_event(a), sampled_event(b)) == 0;
}

bool comparison_load(struct comparison *comparison, const struct arguments *arguments,
                     const char *before, const char *after, double threshold, struct error *error)
{
    struct measured_trace *old = &comparison->before;
    struct measured_trace *new = &comparison->after;
    if (before && !measure(comparison, old, before, old_load_options(arguments), error))
        return false;
    if (!measure(comparison, new, after, input_load_options(arguments), error))
        return false;
    if (!before)
        return true;
    bool done = are_alike(old, new) ||
                warn(comparison, after,
                     "it differs from the old trace in its scheduler events, recorder costs or "
                     "sampled event, which alone can move the figures; record both the same way");
    return (done && diff_make(&comparison->diff, &old->measures, &new->measures, threshold)) ||
           error_no_memory(error);
}

static void free_side(struct measured_trace *side)
{
    measures_free(&side->measures);
    analysis_free(&side->analysis);
    trace_free(side->trace);
}

void comparison_end(struct comparison *comparison)
{
    VEC_EACH (warning, &comparison->warnings.entries)
        print_warning(warning->bytes);
    pool_free(&comparison->warnings);
    diff_free(&comparison->diff);
    free_side(&comparison->before);
    free_side(&comparison->after);
}

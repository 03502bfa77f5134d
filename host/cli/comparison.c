#include "cli/comparison.h"

#include "budget/judge.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/selection.h"
#include "model/file.h"
#include "model/npu.h"
#include "os/file.h"
#include "os/path.h"
#include "report/report.h"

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

bool old_input_check(const struct arguments *arguments, struct error *error)
{
    for (const struct command_option *option = old_input_options; option->name; option++) {
        if (option_value(arguments, option->name) && !option_value(arguments, "baseline"))
            return error_set(error, "--%s is for the old trace; give --baseline OLD", option->name);
    }
    return true;
}

struct model_tally inputs_begin(const struct arguments *arguments, bool has_old)
{
    return (struct model_tally){.is_first = has_old && !option_value(arguments, "old-model")};
}

static struct trace *load_side(const char *path, struct load_options options,
                               struct model_tally *tally, struct error *error)
{
    options.tally = tally;
    struct trace *trace = load_trace(path, &options, error);
    progress_clear();
    return trace;
}

struct trace *old_input_load(const struct arguments *arguments, const char *path,
                             struct model_tally *tally, struct error *error)
{
    return load_side(path, old_load_options(arguments),
                     option_value(arguments, "old-model") ? NULL : tally, error);
}

struct trace *new_input_load(const struct arguments *arguments, const char *path,
                             struct model_tally *tally, struct error *error)
{
    return load_side(path, input_load_options(arguments), tally, error);
}

static bool measure(struct measured_trace *side, struct trace *trace, const char *path,
                    const char *event, const struct budget *budget, struct error *error)
{
    side->trace = trace;
    side->analysis.filter = FILTER_ALL;
    if (trace && event && !selection_find_event(&side->analysis.filter.event, trace, event, error))
        return error_prefix(error, file_display_name(path));
    return trace && analysis_update(&side->analysis, trace, error) &&
           (!budget || budget_give_deadlines(budget, trace, &side->analysis, error)) &&
           (report_measure(&side->measures, trace, &side->analysis) || error_no_memory(error));
}

static bool load_traces(struct comparison *comparison, const struct arguments *arguments,
                        const char *before, const char *after, double threshold,
                        struct error *error)
{
    struct measured_trace *old = &comparison->before;
    struct measured_trace *new = &comparison->after;
    struct model_tally tally = inputs_begin(arguments, before != NULL);
    const char *event = option_value(arguments, "event");
    if (before &&
        !measure(old, old_input_load(arguments, before, &tally, error), before, event, NULL, error))
        return false;
    if (!measure(new, new_input_load(arguments, after, &tally, error), after, event,
                 comparison->budget, error))
        return false;
    bool done = diff_warn(&comparison->warnings, before ? &old->measures : NULL,
                          before ? file_display_name(before) : NULL, &new->measures,
                          file_display_name(after));
    return (done &&
            (!before || diff_make(&comparison->diff, &old->measures, &new->measures, threshold))) ||
           error_no_memory(error);
}

/* Or the MACs of such a layer would seem to have gone. */
static bool warn_of_streams(struct pool *warnings, const struct trace *trace)
{
    const struct model *model = trace->models.items->description;
    bool done = true;
    VEC_EACH (op, &model->ops) {
        const struct npu_stream *stream = npu_stream_of(model, op);
        if (!stream || !stream->problem)
            continue;
        struct error line;
        error_set(&line, "%s: the work of layer %u is not known: %s",
                  model_text(model, model->source), (unsigned)op->index,
                  model_text(model, stream->problem));
        done &= pool_intern(warnings, line.message, strlen(line.message)) != NO_INDEX;
    }
    return done;
}

static bool read_model_file(struct given_models *models, const char *path, struct error *error)
{
    return load_model_files(models, (const char *[]){path, NULL}, error) &&
           (models->count ||
            error_set(error, "%s is Vela's debug database; give it with --model", path));
}

/* Beside a file with a choice of methods, one with no choice is taken as it is. `*old` may be NULL.
 */
static bool pick_methods(struct model **old, struct model **new, const char *method,
                         struct error *error)
{
    bool old_has_choice = *old && (*old)->next_method;
    bool new_has_choice = (*new)->next_method;
    return (!*old || (new_has_choice && !old_has_choice) ||
            model_pick_method(old, method, error)) &&
           ((old_has_choice && !new_has_choice) || model_pick_method(new, method, error));
}

/* `others` are the files that add to the model. */
static bool measure_model_file(struct measured_trace *side, struct given_models *models,
                               const char *const *others, struct model_tally *tally,
                               struct error *error)
{
    side->analysis.filter = FILTER_ALL;
    if (load_model_files(models, others, error))
        side->trace = load_model_alone(models, tally, error);
    return side->trace && ((analysis_update(&side->analysis, side->trace, error) &&
                            measures_of_model(&side->measures, side->trace, &side->analysis)) ||
                           error_no_memory(error));
}

static bool load_models(struct comparison *comparison, const struct arguments *arguments,
                        const char *before, const char *after, struct error *error)
{
    struct measured_trace *old = &comparison->before;
    struct measured_trace *new = &comparison->after;
    struct model_tally tally = inputs_begin(arguments, before != NULL);
    struct given_models old_files = {0};
    struct given_models new_files = {0};
    bool done =
        (!before || read_model_file(&old_files, before, error)) &&
        read_model_file(&new_files, after, error) &&
        pick_methods(old_files.items, new_files.items, option_value(arguments, "method"), error) &&
        (!before || measure_model_file(old, &old_files, old_load_options(arguments).models,
                                       tally.is_first ? &tally : NULL, error));
    tally.is_first = false;
    done = done &&
           measure_model_file(new, &new_files, input_load_options(arguments).models, &tally, error);
    given_models_free(&old_files);
    given_models_free(&new_files);
    if (!done)
        return false;
    return ((!before || (warn_of_streams(&comparison->warnings, old->trace) &&
                         diff_make(&comparison->diff, &old->measures, &new->measures, 0))) &&
            warn_of_streams(&comparison->warnings, new->trace)) ||
           error_no_memory(error);
}

bool comparison_load(struct comparison *comparison, const struct arguments *arguments,
                     const char *before, const char *after, double threshold, struct error *error)
{
    return load_is_model(before && path_is_regular_file(before) ? before : after)
               ? load_models(comparison, arguments, before, after, error)
               : load_traces(comparison, arguments, before, after, threshold, error);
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

#include "base/units.h"
#include "cli/input.h"
#include "cli/message.h"
#include "cli/style.h"
#include "cli/target.h"
#include "model/file.h"
#include "model/tflite_plan.h"
#include "os/file.h"
#include "os/output.h"

static const struct command_option options[] = {
    {"json", NULL, "Write JSON, with every tensor and option", 0},
    {"all", NULL, "Cut no table and no name", 'a'},
    {"method", "NAME", "For a .pte file with several methods: this one", 0},
    {"plan", NULL, "Write the model with a memory plan that needs a smaller arena", 0},
    {"output", "OUT", "For --plan: the .tflite file to write; - is standard output", 'o'},
    {"force", NULL, "For --plan: replace a model that is at OUT", 0},
    {0},
};

static bool write_model(const struct arguments *arguments, struct model *model, struct error *error)
{
    struct output output;
    if (!output_open(&output, "-", OUTPUT_REPLACE, error))
        return false;
    struct report_style style = terminal_style(arguments);
    bool as_json = option_value(arguments, "json") != NULL;
    report_write_model(model, as_json ? NULL : &style, &output.out);
    out_text(&output.out, as_json ? "\n" : "");
    return output_close(&output, error);
}

static bool add_plan(const char *path, struct arena_plan *plan, struct out *planned,
                     struct error *error)
{
    const char *name = file_display_name(path);
    struct out content = {0};
    bool was_read = file_read_all(path, (size_t)MODEL_MAX_MIB << 20, &content, error);
    const uint8_t *bytes = (const uint8_t *)content.buffer.items;
    struct model *model = was_read ? model_read(bytes, content.buffer.count, name, error) : NULL;
    bool done = model && arena_plan_make(plan, model, error) &&
                tflite_write_planned(bytes, content.buffer.count, plan, planned, error);
    if (model && !done) {
        error_prefix(error, "no plan was written");
        error_prefix(error, name);
    }
    model_release(model);
    out_free(&content);
    return done;
}

static void tell_saving(const struct arena_plan *plan)
{
    struct out note = {0};
    out_printf(&note, "Activations take %s bytes with this plan, and %s without.",
               units_count((uint64_t)plan->bytes).text,
               units_count((uint64_t)plan->runtime_bytes).text);
    print_note("", out_string(&note));
    out_free(&note);
}

static bool write_planned(const struct arguments *arguments, struct error *error)
{
    const char *target = option_value(arguments, "output");
    struct arena_plan plan = {0};
    struct out planned = {0};
    struct output output;
    bool done = target_may_replace(arguments, target, error) &&
                add_plan(arguments->operands.items[0], &plan, &planned, error) &&
                output_open(&output, target, OUTPUT_REPLACE, error);
    if (done) {
        out_bytes(&output.out, planned.buffer.items, planned.buffer.count);
        done = output_close(&output, error);
    }
    if (done)
        tell_saving(&plan);
    VEC_FREE(&plan.offsets);
    out_free(&planned);
    return done;
}

static bool check_options(const struct arguments *arguments, struct error *error)
{
    const char *target = option_value(arguments, "output");
    if (!option_value(arguments, "plan"))
        return (!target && !option_value(arguments, "force")) ||
               error_set(error, "-o and --force are for --plan");
    if (!target || !*target)
        return error_set(error, "say where to write, as in -o planned.tflite");
    return (arguments->operands.count == 1 && !option_value(arguments, "json") &&
            !option_value(arguments, "all")) ||
           error_set(error, "--plan takes one .tflite file, and neither --json nor --all");
}

static bool check_one_model(const struct given_models *models, const char *const *paths,
                            struct error *error)
{
    if (!models->count)
        return error_set(error, "%s is Vela's debug database; name the model before it", paths[0]);
    return models->count == 1 ||
           error_set(error, "%s and %s are not a TVM graph and its metadata; name one model",
                     paths[0], paths[1]);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    if (!check_options(arguments, &error))
        return fail_usage(arguments->command, &error);
    if (option_value(arguments, "plan"))
        return write_planned(arguments, &error) ? EXIT_DONE : fail(&error);
    const char *paths[3] = {0};
    memcpy(paths, arguments->operands.items, arguments->operands.count * sizeof *paths);
    struct given_models models = {0};
    struct trace *trace = NULL;
    if (load_model_files(&models, paths, &error) && check_one_model(&models, paths, &error) &&
        model_pick_method(models.items, option_value(arguments, "method"), &error))
        trace = load_model_alone(&models, NULL, &error);
    bool done = trace && write_model(arguments, models.items[0], &error);
    trace_free(trace);
    given_models_free(&models);
    return done ? EXIT_DONE : fail(&error);
}

const struct command model_command = {
    .name = "model",
    .usage = "FILE [METADATA]",
    .summary = "Show a model's layers, MACs and memory, with no trace",
    .details = "FILE is a .tflite or .pte file, or TVM's graph JSON or metadata.json.\n"
               "A graph may be followed by its metadata, and Vela's model by its debug database.\n",
    .options = {options},
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};

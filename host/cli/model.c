#include "cli/input.h"
#include "cli/message.h"
#include "cli/style.h"
#include "os/output.h"

static const struct command_option options[] = {
    {"json", NULL, "Write JSON, with every tensor and option", 0},
    {"all", NULL, "Cut no table and no name", 'a'},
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

static enum exit_status run(const struct arguments *arguments)
{
    const char *paths[3] = {0};
    memcpy(paths, arguments->operands.items, arguments->operands.count * sizeof *paths);
    struct error error;
    struct load_models models = {0};
    bool done = load_model_files(&models, paths, &error) &&
                (models.count == 1 ||
                 error_set(&error, "%s and %s are not a TVM graph and its metadata; name one model",
                           paths[0], paths[1])) &&
                write_model(arguments, models.items[0], &error);
    load_models_free(&models);
    return done ? EXIT_DONE : fail(&error);
}

const struct command model_command = {
    .name = "model",
    .usage = "FILE [METADATA]",
    .summary = "Show a model's layers, MACs and memory, with no trace",
    .details = "FILE is a .tflite file, or TVM's graph JSON or metadata.json.\n"
               "A graph may be followed by its metadata.\n",
    .options = {options},
    .min_operands = 1,
    .max_operands = 2,
    .run = run,
};

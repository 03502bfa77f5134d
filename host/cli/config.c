#include "cli/config_questions.h"
#include "cli/message.h"
#include "config/sealed.h"
#include "os/file.h"
#include "os/output.h"
#include "os/terminal.h"

struct plans {
    struct plan items[PLAN_MAX_CORES];
    size_t count;
    bool has_settings;
    const char *wrong_setting; /* the one that was refused, of the last plan; or NULL */
};

static const struct generated {
    const char *ending, *comment, *variable;
    void (*write)(const struct plan *plan, struct out *out);
} generated[] = {
    {"conf", "#", "EXTRA_CONF_FILE", plan_write_fragment},
    {"overlay", "//", "EXTRA_DTC_OVERLAY_FILE", plan_write_overlay},
};

/* Settings before the first --core are every core's. */
static bool read_options(struct plans *plans, const struct arguments *arguments,
                         struct error *error)
{
    struct plan common = plan_defaults;
    struct plan *plan = &common;
    VEC_EACH (given, &arguments->options) {
        const char *name = given->option->name;
        if (strcmp(name, "ask") == 0 || strcmp(name, "print") == 0 || strcmp(name, "json") == 0)
            continue;
        bool is_core = strcmp(name, "core") == 0;
        if (is_core && plans->count == PLAN_MAX_CORES)
            return error_set(error, "there can be %d cores at the most", PLAN_MAX_CORES);
        if (is_core) {
            plan = &plans->items[plans->count++];
            *plan = common;
        }
        plans->has_settings |= !is_core;
        if (!plan_set(plan, name, given->value, error)) {
            plans->wrong_setting = name;
            return false;
        }
    }
    if (!plans->count)
        plans->items[plans->count++] = common;
    return true;
}

static void write_name(struct out *out, const struct plan *plan, const struct generated *file)
{
    out_printf(out, "anemo%s%s.%s", *plan->core ? "-" : "", plan->core, file->ending);
}

enum step {
    CHECK,
    WRITE,
    PRINT,
};

static bool do_file(enum step step, const char *folder, const struct plan *plan,
                    const struct generated *file, struct out *out, struct error *error)
{
    struct out path = {0};
    struct out body = {0};
    out_printf(&path, "%s/", folder);
    write_name(&path, plan, file);
    file->write(plan, &body);
    bool done = true;
    if (path.failed || body.failed)
        done = error_no_memory(error);
    else if (step == CHECK)
        done = sealed_may_write(out_string(&path), error);
    else if (step == WRITE)
        done = sealed_write(out_string(&path), file->comment, out_string(&body), error);
    else
        out_printf(out, "%s %s\n%s\n", file->comment, out_string(&path) + strlen(folder) + 1,
                   out_string(&body));
    out_free(&path);
    out_free(&body);
    return done;
}

static bool do_files(enum step step, const char *folder, const struct plans *plans, struct out *out,
                     struct error *error)
{
    for (size_t core = 0; core < plans->count; core++) {
        for (size_t i = 0; i < COUNT_OF(generated); i++) {
            if (!do_file(step, folder, &plans->items[core], &generated[i], out, error))
                return false;
        }
    }
    return true;
}

static void write_build_command(const struct plan *plan, struct out *out)
{
    out_text(out, "west build -b BOARD --");
    for (size_t i = 0; i < COUNT_OF(generated); i++) {
        out_printf(out, " -D%s=", generated[i].variable);
        write_name(out, plan, &generated[i]);
    }
}

static void write_summary(const struct plan *plan, struct out *out)
{
    if (*plan->core)
        out_printf(out, "Core %s\n", plan->core);
    plan_write_cost(plan, out);
    out_text(out, "\nIn the application's folder:\n  ");
    write_build_command(plan, out);
    out_char(out, '\n');
}

/* And empties the text. */
static void json_take(struct json *json, const char *key, struct out *text)
{
    json_string(json, key, out_string(text));
    json->out->failed |= text->failed;
    text->buffer.count = 0;
}

static void json_plans(struct json *json, const struct plans *plans)
{
    struct out text = {0};
    json_begin_object(json, NULL);
    json_begin_array(json, "cores");
    for (const struct plan *plan = plans->items; plan < plans->items + plans->count; plan++) {
        json_begin_object(json, NULL);
        json_string(json, "name", *plan->core ? plan->core : NULL);
        plan_json_cost(plan, json);
        json_begin_array(json, "files");
        for (size_t i = 0; i < COUNT_OF(generated); i++) {
            json_begin_object(json, NULL);
            write_name(&text, plan, &generated[i]);
            json_take(json, "name", &text);
            generated[i].write(plan, &text);
            json_take(json, "text", &text);
            json_end_object(json);
        }
        json_end_array(json);
        write_build_command(plan, &text);
        json_take(json, "build_command", &text);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
    out_free(&text);
}

static void json_refusal(struct json *json, const struct plans *plans, const struct error *error)
{
    json_begin_object(json, NULL);
    json_string(json, "error", error->message);
    json_string(json, "setting", plans->wrong_setting);
    if (plans->wrong_setting && plans->count)
        json_uint(json, "core", plans->count - 1);
    else
        json_null(json, "core");
    json_end_object(json);
}

static bool write_text(const char *folder, const struct plans *plans, bool print, struct out *out,
                       struct error *error)
{
    bool done = !print || do_files(PRINT, folder, plans, out, error);
    for (size_t core = 0; core < plans->count; core++) {
        out_text(out, core ? "\n" : "");
        write_summary(&plans->items[core], out);
    }
    return done;
}

enum outcome {
    MADE,
    MISUSED,
    REFUSED,
};

static enum outcome make(struct plans *plans, const struct arguments *arguments, const char *folder,
                         struct error *error)
{
    bool print = option_value(arguments, "print");
    if (!read_options(plans, arguments, error))
        return MISUSED;
    if (file_kind(folder) != FILE_FOLDER) {
        error_set(error, "%s: no such folder; give the application's, which holds prj.conf",
                  folder);
        return REFUSED;
    }
    bool ask = option_value(arguments, "ask") ||
               (!plans->has_settings && terminal_is_interactive(TERMINAL_INPUT));
    if (ask && !print && !do_files(CHECK, folder, plans, NULL, error))
        return REFUSED;
    for (size_t core = 0; ask && core < plans->count; core++) {
        if (!config_ask(&plans->items[core], error))
            return REFUSED;
    }
    if (!plan_check(plans->items, plans->count, error))
        return MISUSED;
    return print || (do_files(CHECK, folder, plans, NULL, error) &&
                     do_files(WRITE, folder, plans, NULL, error))
               ? MADE
               : REFUSED;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct output output;
    struct json json = {.out = &output.out};
    struct plans plans = {0};
    const char *folder = arguments->operands.count ? arguments->operands.items[0] : ".";
    bool describe = option_value(arguments, "describe");
    bool as_json = describe || option_value(arguments, "json");
    enum outcome outcome = describe ? MADE : make(&plans, arguments, folder, &error);
    if (outcome != MADE && !as_json) {
        if (plans.wrong_setting)
            error_prefix(&error, plans.wrong_setting);
        return outcome == MISUSED ? fail_usage(arguments->command, &error) : fail(&error);
    }
    if (!output_open(&output, "-", OUTPUT_REPLACE, &error))
        return fail(&error);
    bool done = true;
    if (describe)
        plan_describe(&json);
    else if (outcome != MADE)
        json_refusal(&json, &plans, &error);
    else if (as_json)
        json_plans(&json, &plans);
    else
        done = write_text(folder, &plans, option_value(arguments, "print"), &output.out, &error);
    out_text(&output.out, as_json ? "\n" : "");
    if (!output_close(&output, &error) || !done)
        return fail(&error);
    return outcome == MADE ? EXIT_DONE : EXIT_TROUBLE;
}

static const struct command_option options[] = {
    {"calls", NULL, "Record the call graph", 0},
    {"trigger", "FUNCTION", "Record calls from this function's entry (default: main)", 0},
    {"stopper", "FUNCTION", "Until this one returns (default: the trigger)", 0},
    {"ai", "RUNTIME", "Profile an AI model: tflm, tvm, executorch or off", 0},
    {"cpu-load", "TIME", "Sample CPU load this often, such as 100ms; or off", 0},
    {"memory", "TIME", "Sample stacks, heaps and slabs this often; or off", 0},
    {"kernel", NULL, "Record semaphores, queues and the other kernel objects", 0},
    {"link", "KIND", "Send through console, uart, usb, rtt or ram, as the next options do", 0},
    {"console", NULL, "Send on the console's UART (the default)", 0},
    {"uart", "LABEL", "Send on the UART with this devicetree label", 0},
    {"baud", "RATE", "That UART's baud rate (default: the board's)", 0},
    {"usb", NULL, "Send on USB", 0},
    {"rtt", NULL, "Send through a debug probe's RTT", 0},
    {"ram", NULL, "Keep the latest events in RAM, for a debugger", 0},
    {"ring", "BYTES", "The size of the ring (default: 8192)", 0},
    {"core", "NAME", "The options that follow are for this core alone", 0},
    {"ask", NULL, "Ask questions, as it does at a terminal when given no setting", 0},
    {"print", NULL, "Show the files, and write none", 0},
    {"json", NULL, "Write the files' text, their cost and any refusal as JSON", 0},
    {"describe", NULL, "Write the settings and their choices as JSON, for a form", 0},
    {0},
};

const struct command config_command = {
    .name = "config",
    .usage = "[APPLICATION/]",
    .summary = "Write a Zephyr application's profiling configuration",
    .details =
        "It writes anemo.conf and anemo.overlay, or a pair for each --core, and says what\n"
        "they cost in RAM. A file that it did not write, or that was edited, is left alone.\n\n"
        "  anemo config app --calls --ai tflm --cpu-load 100ms --uart uart1 --baud 921600\n"
        "  anemo config app --memory 1s --core m4 --usb --core rv32 --uart uart3\n",
    .options = {options},
    .max_operands = 1,
    .run = run,
};

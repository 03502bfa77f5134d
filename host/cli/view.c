#include <stdatomic.h>
#include <stdio.h>

#include "cli/capture.h"
#include "cli/comparison.h"
#include "cli/input.h"
#include "cli/json_lines.h"
#include "cli/message.h"
#include "cli/several.h"
#include "load/disassembler.h"
#include "os/desktop.h"
#include "os/file.h"
#include "os/path.h"
#include "os/stop.h"
#include "os/terminal.h"
#include "os/thread.h"
#include "serve/server.h"

/* A browser remembers the layout for each port, so the same one is tried first. */
#define USUAL_PORT 7117
#define DRIVE_LETTERS 1 /* c:trace.ctf is a file */

struct viewing {
    const struct arguments *arguments;
    struct subject subject;
    struct server *server;
    struct load_options options;
    struct load_disassembler disassembler;
    struct model_tally tally;
    struct live *live;
    struct out opening_page, title;
    bool has_bytes;
    atomic_bool abandoned;
};

static bool start_server(struct viewing *viewing, struct error *error)
{
    const char *text = option_value(viewing->arguments, "port");
    char *end = NULL;
    long port = text ? strtol(text, &end, 10) : USUAL_PORT;
    if (text && (end == text || *end || port < 0 || port > UINT16_MAX))
        return error_set(error, "--port is a number up to 65535, or 0 for any; not '%s'", text);
    viewing->server =
        server_start(&viewing->subject, &viewing->disassembler.base, (uint16_t)port, error);
    if (!viewing->server && !text)
        viewing->server = server_start(&viewing->subject, &viewing->disassembler.base, 0, error);
    return viewing->server != NULL;
}

static void announce(void *context)
{
    struct viewing *viewing = context;
    const char *address = server_address(viewing->server);
    struct error error;
    if (json_lines_are_on()) {
        json_line("listening", "address", address);
    } else {
        terminal_say("The viewer is at this address until Ctrl-C:\n");
        puts(address);
        fflush(stdout);
    }
    if (!option_value(viewing->arguments, "no-open") &&
        !desktop_open_address(address, &viewing->opening_page, &error))
        print_warning(error.message);
}

static void serve(void *context)
{
    struct viewing *viewing = context;
    while (!stop_is_requested() && !viewing->abandoned)
        server_step(viewing->server);
}

static bool load_baseline(struct viewing *viewing, struct error *error)
{
    const char *path = option_value(viewing->arguments, "baseline");
    if (!path)
        return true;
    struct trace *trace = old_input_load(viewing->arguments, path, &viewing->tally, error);
    if (!trace)
        return false;
    input_print_warnings(trace);
    return subject_compare(&viewing->subject, trace, input_name(path, viewing->subject.name),
                           error);
}

static enum exit_status view_files(struct viewing *viewing)
{
    struct error error;
    struct trace *trace = several_load(viewing->arguments, &viewing->tally, &error);
    if (!trace ||
        !subject_show(&viewing->subject, trace, several_title(viewing->arguments, &viewing->title),
                      &error) ||
        !load_baseline(viewing, &error))
        return fail(&error);
    input_print_warnings(trace);
    stop_catch(true);
    announce(viewing);
    serve(viewing);
    return EXIT_DONE;
}

static void pass_on(void *context, const uint8_t *bytes, size_t size, const char *saved_in)
{
    struct viewing *viewing = context;
    viewing->has_bytes = true;
    live_put(viewing->live, bytes, size, saved_in);
}

static void pass_on_end(void *context, const struct error *failure)
{
    live_end(((struct viewing *)context)->live, failure);
}

/* The page stays up after the source has ended, unless nothing ever came. */
static enum exit_status view_source(struct viewing *viewing, const char *name)
{
    struct error error;
    struct thread thread;
    viewing->options = input_load_options(viewing->arguments);
    viewing->live = viewing->subject.live = live_new(&viewing->options, &error);
    if (!viewing->live || !subject_show(&viewing->subject, trace_new(), name, &error) ||
        !load_baseline(viewing, &error))
        return fail(&error);
    viewing->options.tally = &viewing->tally;
    viewing->subject.follows_live = true;
    if (!thread_start(&thread, serve, viewing)) {
        error_no_memory(&error);
        return fail(&error);
    }
    const struct capture_watcher watcher = {announce, pass_on, pass_on_end, viewing};
    enum exit_status status = capture_run(viewing->arguments, &watcher);
    stop_catch(true);
    viewing->abandoned = !viewing->has_bytes;
    if (viewing->has_bytes && !stop_is_requested())
        terminal_say("The source has ended. The viewer stays until Ctrl-C.\n");
    thread_join(&thread);
    return status;
}

/* A port may be absent until the target is plugged in or flashed. */
static bool is_source(const struct arguments *arguments, const char *name)
{
    if (strcmp(name, "-") == 0 || path_is_device(name))
        return true;
    size_t scheme = strspn(name, "abcdefghijklmnopqrstuvwxyz");
    return file_kind(name) == FILE_ABSENT &&
           ((scheme > DRIVE_LETTERS && name[scheme] == ':') || strstr(name, "/dev/") == name ||
            option_value(arguments, "wait"));
}

static bool check_usage(const struct arguments *arguments, struct error *error)
{
    if (!arguments->operands.count == !(arguments->program && *arguments->program))
        return error_set(error, "name one source, or one trace or more");
    VEC_EACH (name, &arguments->operands) {
        if (arguments->operands.count > 1 && is_source(arguments, *name))
            return error_set(error,
                             "%s: only one source can be followed live; record several with 'anemo "
                             "capture', and view the files",
                             *name);
    }
    if (!several_check(arguments, error))
        return false;
    if (!arguments->operands.count || is_source(arguments, arguments->operands.items[0]))
        return true;
    for (const struct command_option *option = capture_options; option->name; option++) {
        if (option_value(arguments, option->name))
            return error_set(error, "--%s is for a live source, and not for a file", option->name);
    }
    return true;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct viewing viewing = {
        .arguments = arguments,
        .disassembler = load_disassembler(input_load_options(arguments)),
        .tally = inputs_begin(arguments, option_value(arguments, "baseline") != NULL)};
    if (option_value(arguments, "json"))
        json_lines_start();
    if (!check_usage(arguments, &error) || !old_input_check(arguments, &error))
        return fail_usage(arguments->command, &error);
    if (!start_server(&viewing, &error))
        return fail(&error);
    const char *name = arguments->operands.count ? *arguments->operands.items : NULL;
    enum exit_status status =
        name && !is_source(arguments, name)
            ? view_files(&viewing)
            : view_source(&viewing, name ? file_display_name(name) : *arguments->program);
    server_stop(viewing.server);
    desktop_remove_page(&viewing.opening_page);
    subject_free(&viewing.subject);
    out_free(&viewing.title);
    live_free(viewing.live);
    return status;
}

static const struct command_option options[] = {
    {"baseline", "OLD", "An old trace to compare with, as 'anemo diff' does", 0},
    OBJDUMP_OPTION,
    {"no-open", NULL, "Only print the address; start no browser", 0},
    {"json", NULL, "Write the address and all messages as JSON lines", 0},
    {"port", "N", "The port on 127.0.0.1, or 0 for any (default: 7117 if it is free)", 0},
    {0},
};

const struct command view_command = {
    .name = "view",
    .usage = "FILE... | SOURCE",
    .summary = "Explore a trace in the browser, or follow a running target",
    .details = "FILE is as for 'anemo report'. SOURCE is as for 'anemo capture', and is saved in\n"
               "the same way while the viewer follows it.\n" SEVERAL_HELP,
    .options = {options, input_options, several_options, old_input_options, capture_options},
    .max_operands = TRACE_MAX_SOURCES,
    .takes_program = true,
    .run = run,
};

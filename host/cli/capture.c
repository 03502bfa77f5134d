#include "cli/capture.h"

#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#include "base/printable.h"
#include "base/units.h"
#include "capture/capture.h"
#include "capture/source.h"
#include "cli/input.h"
#include "cli/message.h"
#include "export/tef.h"
#include "os/path.h"
#include "os/stop.h"
#include "os/terminal.h"

enum {
    PIECE_BYTES = 64 * 1024,
    STATUS_INTERVAL_MS = 200,
    SILENCE_MS = 5000,
};

struct session {
    struct source *source;
    struct capture *capture;
    const struct capture_watcher *watcher; /* may be NULL */
    int64_t duration_ms, size_limit;
    int64_t status_due;
    bool status_shown, silence_told;
};

static bool parse_size(const char *text, int64_t *bytes)
{
    static const struct {
        const char *name;
        double factor;
    } units[] = {{"", 1},          {"B", 1},    {"k", 1e3},      {"kB", 1e3},
                 {"KiB", 1 << 10}, {"M", 1e6},  {"MB", 1e6},     {"MiB", 1 << 20},
                 {"G", 1e9},       {"GB", 1e9}, {"GiB", 1 << 30}};
    char *unit;
    double number = strtod(text, &unit);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        double value = number * units[i].factor;
        if (strcasecmp(units[i].name, unit + strspn(unit, " ")) == 0 && value >= 1 &&
            value < 1e18) {
            *bytes = (int64_t)value;
            return true;
        }
    }
    return false;
}

/* A bare number is seconds, as for timeout(1). */
static bool parse_duration(const char *text, int64_t *ms, struct error *error)
{
    struct out whole = {0};
    int64_t ns = 0;
    out_printf(&whole, "%s%s", text, text[strspn(text, "0123456789.")] ? "" : "s");
    bool done = units_parse_time(out_string(&whole), &ns, error);
    out_free(&whole);
    *ms = ns / 1000000;
    return done;
}

static bool read_options(struct session *session, const struct arguments *arguments,
                         const char *target, struct error *error)
{
    const char *duration = option_value(arguments, "duration");
    const char *size = option_value(arguments, "size");
    bool has_program = arguments->program && *arguments->program;
    if (arguments->operands.count + has_program != 1)
        return error_set(error, "name one source: -, tcp:HOST:PORT or -- COMMAND");
    if (!*target || strcmp(target, "-") == 0)
        return error_set(error, "-o takes a folder or a file");
    if (size && !parse_size(size, &session->size_limit))
        return error_set(error, "--size cannot be '%s'; write it like 500kB or 2MiB", size);
    return !duration || parse_duration(duration, &session->duration_ms, error) ||
           error_prefix(error, "--duration");
}

static void clear_status(struct session *session)
{
    if (session->status_shown)
        fputs("\r\033[K", stderr);
    session->status_shown = false;
}

static void describe(const struct capture *capture, struct out *out)
{
    const struct ledger *ledger = &capture->ledger;
    out_text(out, units_bytes(capture->files.bytes).text);
    if (!ledger->boots)
        return;
    out_printf(out, ", %s, %s lost", units_counted(ledger->events, "event").text,
               units_count(ledger->lost_events).text);
    if (ledger->damaged_bytes)
        out_printf(out, ", %s damaged", units_bytes(ledger->damaged_bytes).text);
    if (ledger->boots > 1)
        out_printf(out, ", %s", units_counted(ledger->boots, "boot").text);
}

static void show_status(struct session *session, int64_t elapsed_ms)
{
    if (elapsed_ms < session->status_due || !terminal_is_interactive(TERMINAL_ERRORS))
        return;
    session->status_due = elapsed_ms + STATUS_INTERVAL_MS;
    session->status_shown = true;
    struct out line = {0};
    out_printf(&line, "%" PRId64 ":%02" PRId64 ", %s/s, ", elapsed_ms / 60000,
               elapsed_ms / 1000 % 60,
               units_bytes(session->capture->files.bytes * 1000 / (uint64_t)elapsed_ms).text);
    describe(session->capture, &line);
    out_text(&line, " (Ctrl-C stops)");
    /* A line that wrapped could not be drawn over. */
    fprintf(stderr, "\r%.*s\033[K", (int)terminal_columns(TERMINAL_ERRORS) - 1, out_string(&line));
    out_free(&line);
}

/* A console that nobody reads is no reason to end the capture, so failures are ignored. */
static void show_console(struct session *session)
{
    struct out *lines = &session->capture->console.lines;
    if (!lines->buffer.count)
        return;
    clear_status(session);
    fwrite(lines->buffer.items, 1, lines->buffer.count, stdout);
    fflush(stdout);
    lines->buffer.count = 0;
}

static bool explain_silence(const struct source *source, const char *how, struct error *error)
{
    return error_set(error, "%s: no data %s; %s", source->name, how, source->silence_remedy);
}

static bool receive(struct session *session, struct error *error)
{
    struct source *source = session->source;
    struct capture *capture = session->capture;
    uint8_t piece[PIECE_BYTES];
    int64_t start = terminal_milliseconds();
    for (;;) {
        int64_t elapsed = terminal_milliseconds() - start;
        size_t size = MIN(sizeof piece, (uint64_t)session->size_limit - capture->files.bytes);
        if (!size || elapsed >= session->duration_ms || source->ended || stop_is_requested())
            return true;
        if (!capture->files.bytes && elapsed > SILENCE_MS && !session->silence_told) {
            session->silence_told = true;
            clear_status(session);
            explain_silence(source, "so far", error);
            print_warning(error->message);
        }
        show_status(session, elapsed);
        int wait_ms = (int)MIN(STATUS_INTERVAL_MS, session->duration_ms - elapsed);
        if (!source->read(source, piece, &size, wait_ms, error) ||
            (size && !capture_feed(capture, piece, size, error)))
            return false;
        if (size && session->watcher)
            session->watcher->on_bytes(session->watcher->context, piece, size,
                                       VEC_LAST(&capture->files.list)->path);
        show_console(session);
    }
}

static void say(const char *before, const char *path)
{
    struct out line = {0};
    out_printable(&line, path);
    fprintf(stderr, "%s%s\n", before, out_string(&line));
    out_free(&line);
}

/* The capture is safe by now, so whatever goes wrong here is only a warning. */
static void list_file(const struct arguments *arguments, const struct capture_file *file,
                      bool is_known_trace)
{
    struct error error;
    struct output output;
    bool wants_tef = file->tef_path && !option_value(arguments, "no-tef");
    say("  ", file->path);
    if (!wants_tef && (is_known_trace || option_value(arguments, "no-tef")))
        return;
    struct trace *trace = input_load(arguments, file->path, &error);
    bool done = trace && (!wants_tef || output_open(&output, file->tef_path, OUTPUT_NEW, &error));
    if (done && wants_tef) {
        export_tef(trace, &output.out);
        done = output_close(&output, &error);
        if (done)
            say("  ", file->tef_path);
        else
            path_remove(file->tef_path);
    }
    if (!done)
        print_warning(error.message);
    trace_free(trace);
}

static void quote_for_shell(const char *word, struct out *out)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./:@";
    const char *quote = word[strspn(word, plain)] ? "'" : "";
    out_printf(out, " %s", quote);
    for (; *word; word++)
        out_printf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
    out_text(out, quote);
}

static void summarise(const struct arguments *arguments, const struct capture *capture)
{
    struct out line = {0};
    describe(capture, &line);
    say("Captured ", out_string(&line));
    VEC_EACH (file, &capture->files.list)
        list_file(arguments, file, capture->ledger.boots > 0);
    line.buffer.count = 0;
    quote_for_shell(VEC_LAST(&capture->files.list)->path, &line);
    for (const struct command_option *option = input_options; option->name; option++) {
        const char *value;
        for (size_t i = 0; (value = option_value_at(arguments, option->name, i)); i++) {
            out_printf(&line, " --%s", option->name);
            quote_for_shell(value, &line);
        }
    }
    say("Open it with: anemo report", out_string(&line));
    out_free(&line);
}

/* Every step runs, and the first failure is the one that is told. */
static bool record(struct session *session, const struct arguments *arguments, struct error *error)
{
    struct error later;
    struct error silence;
    stop_catch(true);
    session->source = arguments->operands.count ? source_open(arguments->operands.items[0], error)
                                                : source_run(arguments->program, error);
    if (session->source && session->watcher)
        session->watcher->on_start(session->watcher->context);
    bool done = session->source && receive(session, error);
    clear_status(session);
    if (session->source) {
        explain_silence(session->source, "arrived", &silence);
        done = session->source->close(session->source, done ? error : &later) && done;
    }
    done = capture_finish(session->capture, done ? error : &later) && done;
    if (session->watcher)
        session->watcher->on_end(session->watcher->context, done ? NULL : error);
    stop_catch(false);
    show_console(session);
    if (session->capture->files.bytes)
        summarise(arguments, session->capture);
    else if (done)
        return error_set(error, "%s", silence.message);
    return done;
}

enum exit_status capture_run(const struct arguments *arguments,
                             const struct capture_watcher *watcher)
{
    struct error error;
    struct session session = {.watcher = watcher,
                              .duration_ms = INT64_MAX,
                              .size_limit = INT64_MAX,
                              .status_due = STATUS_INTERVAL_MS};
    const char *target = option_value(arguments, "output");
    target = target ? target : ".";
    if (!read_options(&session, arguments, target, &error))
        return fail_usage(arguments->command, &error);
    session.capture = capture_open(target, &error);
    if (!session.capture)
        return fail(&error);
    bool done = record(&session, arguments, &error);
    capture_free(session.capture);
    return done ? EXIT_DONE : fail(&error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return capture_run(arguments, NULL);
}

const struct command_option capture_options[] = {
    {"output", "DIR/", "The folder for the files (default: this one), or one FILE.ctf", 'o'},
    {"duration", "TIME", "Stop after this long, such as 10s or 2min", 0},
    {"size", "BYTES", "Stop after this much, such as 500kB or 2MiB", 0},
    {"no-tef", NULL, "Only store the bytes; write no .tef beside them", 0},
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .usage = "SOURCE [-o DIR/]",
    .summary = "Record a target's trace into files",
    .details = "SOURCE is one of:\n"
               "  -               standard input\n"
               "  tcp:HOST:PORT   an emulator's UART, or a probe's RTT port\n"
               "  -- COMMAND...   the standard output of a command; it comes last\n\n"
               "Ctrl-C stops. Each boot gets a .ctf and a .tef, and nothing is overwritten.\n",
    .options = {capture_options, input_options},
    .max_operands = 1,
    .takes_program = true,
    .run = run,
};

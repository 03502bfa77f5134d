#include "cli/capture_display.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/printable.h"
#include "base/shell.h"
#include "base/units.h"
#include "cli/input.h"
#include "cli/json_lines.h"
#include "cli/message.h"
#include "export/tef.h"
#include "os/path.h"
#include "os/terminal.h"

enum {
    STATUS_INTERVAL_MS = 200,
    RATE_INTERVAL_MS = 1000,
    LONGEST_JSON_LINE = 1024,
};

static bool *status_shown(struct display *display)
{
    return display->shared ? &display->shared->is_shown : &display->status_shown;
}

void display_clear(struct display *display)
{
    if (*status_shown(display) && !terminal_is_in_background(TERMINAL_ERRORS))
        terminal_say("\r\033[K");
    *status_shown(display) = false;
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

static void follow_rate(struct display *display, uint64_t bytes, int64_t elapsed_ms)
{
    int64_t span = elapsed_ms - display->rate_since_ms;
    if (span >= RATE_INTERVAL_MS || !display->rate_since_ms)
        display->rate = (bytes - display->rate_since_bytes) * 1000 / (uint64_t)span;
    if (span >= RATE_INTERVAL_MS) {
        display->rate_since_ms = elapsed_ms;
        display->rate_since_bytes = bytes;
    }
}

static void send_file(const char *path, const char *format)
{
    struct json *json = json_line_begin("file");
    json_string(json, "path", path);
    json_string(json, "format", format);
    json_line_send();
}

/* A file that never gets a byte is removed, so none is told before it has one. */
static void send_figures(struct display *display, const struct capture *capture, int64_t elapsed_ms,
                         const char *event, const char *key, const char *value)
{
    const struct capture_files *files = &capture->files;
    const struct ledger *ledger = &capture->ledger;
    while (display->told_files < files->list.count &&
           files->list.items[display->told_files].first_byte < files->bytes)
        send_file(files->list.items[display->told_files++].path, "ctf");
    struct json *json = json_line_begin(event);
    json_string(json, key, value);
    json_int(json, "elapsed_ms", elapsed_ms);
    json_uint(json, "bytes", files->bytes);
    const struct {
        const char *key;
        uint64_t value;
    } counts[] = {{"events", ledger->events},
                  {"lost_events", ledger->lost_events},
                  {"damaged_bytes", ledger->damaged_bytes},
                  {"boots", ledger->boots}};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        if (ledger->boots)
            json_uint(json, counts[i].key, counts[i].value);
        else
            json_null(json, counts[i].key);
    }
    json_line_send();
}

static void send_status(struct display *display, const struct source *source,
                        const struct capture *capture, int64_t elapsed_ms)
{
    display->was_connected |= !source->is_waiting;
    const char *state = !source->is_waiting      ? "connected"
                        : display->was_connected ? "interrupted"
                                                 : "waiting";
    if (display->told_state && strcmp(state, display->told_state) == 0 &&
        elapsed_ms < display->shown_at_ms + STATUS_INTERVAL_MS)
        return;
    display->shown_at_ms = elapsed_ms;
    display->told_state = state;
    send_figures(display, capture, elapsed_ms, "status", "state", state);
}

void display_end(struct display *display, const struct capture *capture, int64_t elapsed_ms,
                 const char *reason)
{
    if (json_lines_are_on())
        send_figures(display, capture, elapsed_ms, "end", "reason", reason);
}

static void describe_link(const struct display *display, const struct source *source,
                          const struct capture *capture, struct out *line)
{
    if (source->is_waiting)
        out_text(line, "waiting, ");
    else if (source->is_paced)
        out_printf(line, "%s/s, link %" PRIu64 "%%, ", units_bytes(display->rate).text,
                   display->rate * SERIAL_BITS_PER_BYTE * 100 / source->baud);
    else
        out_printf(line, "%s/s, ", units_bytes(display->rate).text);
    describe(capture, line);
}

static void describe_all(const struct display *display, const struct source *source,
                         const struct capture *capture, struct out *line)
{
    struct out *all = display->shared->figures;
    struct out *own = &all[display->place];
    own->buffer.count = 0;
    out_printable(own, display->name);
    out_printf(own, " %s", source->is_waiting ? "waiting" : units_bytes(capture->files.bytes).text);
    if (capture->ledger.lost_events)
        out_printf(own, ", %s lost", units_count(capture->ledger.lost_events).text);
    const char *lead = "";
    for (size_t i = 0; i < TRACE_MAX_SOURCES; i++) {
        if (all[i].buffer.count) {
            out_printf(line, "%s%s", lead, out_string(&all[i]));
            lead = "; ";
        }
    }
}

void display_status(struct display *display, const struct source *source,
                    const struct capture *capture, int64_t elapsed_ms)
{
    if (json_lines_are_on()) {
        send_status(display, source, capture, elapsed_ms);
        return;
    }
    if (elapsed_ms < display->shown_at_ms + STATUS_INTERVAL_MS)
        return;
    display->shown_at_ms = elapsed_ms;
    if (!terminal_is_interactive(TERMINAL_ERRORS))
        return;
    follow_rate(display, capture->files.bytes, elapsed_ms);
    if (display->is_mid_line || terminal_is_in_background(TERMINAL_ERRORS))
        return;
    *status_shown(display) = true;
    struct out line = {0};
    out_printf(&line, "%" PRId64 ":%02" PRId64 ", ", elapsed_ms / 60000, elapsed_ms / 1000 % 60);
    (display->shared ? describe_all : describe_link)(display, source, capture, &line);
    out_text(&line, " (Ctrl-C stops)");
    /* A line that wrapped could not be drawn over. */
    terminal_say("\r%.*s\033[K", (int)terminal_columns(TERMINAL_ERRORS) - 1, out_string(&line));
    out_free(&line);
}

/* A background job's edits would hit the line that the user is typing to another program. */
void display_prepare(struct console *console)
{
    console->keeps_editing = !json_lines_are_on() && !json_lines_speaker() &&
                             terminal_is_interactive(TERMINAL_OUTPUT) &&
                             !terminal_is_in_background(TERMINAL_OUTPUT);
    console->keeps_colour = console->keeps_editing && terminal_has_colour(TERMINAL_OUTPUT);
}

static void print_named_lines(struct display *display, const char *lines)
{
    struct out named = {0};
    for (const char *end; (end = strchr(lines, '\n')); lines = end + 1) {
        out_printable(&named, display->name);
        out_text(&named, ": ");
        out_bytes(&named, lines, (size_t)(end + 1 - lines));
    }
    display_clear(display);
    fputs(out_string(&named), stdout);
    fflush(stdout);
    out_free(&named);
}

/* An unfinished line stays in `text`, unless it is too long. */
static void send_lines(struct display *display, struct out *text)
{
    size_t count = text->buffer.count;
    size_t size = count;
    while (size && text->buffer.items[size - 1] != '\n')
        size--;
    if (count - size >= LONGEST_JSON_LINE)
        size = count;
    if (!size)
        return;
    struct out lines = {0};
    out_bytes(&lines, text->buffer.items, size);
    if (text->buffer.items[size - 1] != '\n')
        out_char(&lines, '\n');
    if (json_lines_are_on())
        json_line("console", "text", out_string(&lines));
    else
        print_named_lines(display, out_string(&lines));
    out_free(&lines);
    text->buffer.count -= size;
    memmove(text->buffer.items, text->buffer.items + size, text->buffer.count);
}

/* A console that nobody reads is no reason to end the capture, so failures are ignored. */
void display_console(struct display *display, struct console *console)
{
    struct out *text = &console->text;
    if (json_lines_are_on() || display->name) {
        send_lines(display, text);
    } else if (text->buffer.count) {
        display_clear(display);
        fwrite(text->buffer.items, 1, text->buffer.count, stdout);
        fflush(stdout);
        text->buffer.count = 0;
        display->is_mid_line = console->is_mid_line && terminal_may_show(TERMINAL_OUTPUT);
    }
}

static void begin_message(struct display *display)
{
    display_clear(display);
    if (display->is_mid_line && terminal_is_interactive(TERMINAL_ERRORS))
        terminal_say("\n");
    display->is_mid_line = false;
}

void display_warn(struct display *display, const char *text)
{
    begin_message(display);
    print_warning(text);
}

void display_tell(void *display, const char *text)
{
    begin_message(display);
    if (json_lines_are_on())
        json_line("note", "message", text);
    else
        print_note("", text);
}

/* The capture is safe by now, so whatever goes wrong here is only a warning. Returns false if the
 * file turns out to be unreadable. */
static bool write_tef(const struct arguments *arguments, const struct capture_file *file,
                      bool is_known_trace)
{
    struct error error;
    struct output output;
    bool wants_tef = file->tef_path && !option_value(arguments, "no-tef");
    if (!wants_tef && (is_known_trace || option_value(arguments, "no-tef")))
        return true;
    struct trace *trace = input_load(arguments, file->path, &error);
    bool done =
        trace && (!wants_tef || output_open(&output, file->tef_path, OUTPUT_RECORDING, &error));
    if (done && wants_tef) {
        export_tef(trace, &output.out);
        done = output_close(&output, &error);
        if (!done)
            path_remove(file->tef_path);
        else if (json_lines_are_on())
            send_file(file->tef_path, "tef");
        else
            print_note("  ", file->tef_path);
    }
    if (!done)
        print_warning(error.message);
    bool was_read = trace != NULL;
    trace_free(trace);
    return was_read;
}

void display_quote_input_options(const struct arguments *arguments, struct out *line)
{
    for (const struct command_option *option = input_options; option->name; option++) {
        const char *value;
        for (size_t i = 0; (value = option_value_at(arguments, option->name, i)); i++) {
            out_printf(line, " --%s", option->name);
            quote_for_shell(value, line);
        }
    }
}

static void suggest_report(const struct arguments *arguments, const char *path)
{
    struct out line = {0};
    quote_for_shell(path, &line);
    display_quote_input_options(arguments, &line);
    print_note("Open it with: anemo report", out_string(&line));
    out_free(&line);
}

void display_summary(const struct arguments *arguments, const struct capture *capture,
                     bool is_readable)
{
    is_readable &= !capture->files.is_cut;
    if (json_lines_are_on()) {
        for (size_t i = 0; is_readable && i < capture->files.list.count; i++)
            write_tef(arguments, &capture->files.list.items[i], capture->ledger.boots > 0);
        return;
    }
    struct out line = {0};
    describe(capture, &line);
    if (capture->files.is_cut)
        out_text(&line, ", but not all of it could be saved");
    print_note("Captured ", out_string(&line));
    out_free(&line);
    const char *last_readable = NULL;
    VEC_EACH (file, &capture->files.list) {
        print_note("  ", file->path);
        if (is_readable && write_tef(arguments, file, capture->ledger.boots > 0))
            last_readable = file->path;
    }
    if (last_readable && !json_lines_speaker())
        suggest_report(arguments, last_readable);
}

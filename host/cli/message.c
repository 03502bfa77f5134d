#include "cli/message.h"

#include "base/printable.h"
#include "cli/json_lines.h"
#include "os/terminal.h"

enum {
    PROGRESS_DELAY_MS = 300,
    PROGRESS_INTERVAL_MS = 100,
};

static struct {
    int64_t due; /* 0 while no work is under way */
    bool shown;
} progress;

void progress_show(const char *activity, uint64_t done_bytes, uint64_t total_bytes)
{
    int64_t now = terminal_milliseconds();
    if (!progress.due)
        progress.due = now + PROGRESS_DELAY_MS;
    if (now < progress.due)
        return;
    progress.due = now + PROGRESS_INTERVAL_MS;
    if (!terminal_is_interactive(TERMINAL_ERRORS))
        return;
    progress.shown = true;
    if (total_bytes)
        terminal_say("\r%s: %.0f%% of %.1f MB\033[K", activity,
                     100.0 * (double)done_bytes / (double)total_bytes, (double)total_bytes / 1e6);
    else
        terminal_say("\r%s: %.1f MB\033[K", activity, (double)done_bytes / 1e6);
}

void progress_clear(void)
{
    if (progress.shown)
        terminal_say("\r\033[K");
    progress.shown = false;
    progress.due = 0;
}

static void write_speaker(struct out *line)
{
    if (!json_lines_speaker())
        return;
    out_printable(line, json_lines_speaker());
    out_text(line, ": ");
}

static void say(const char *label, const char *colour, const char *text)
{
    progress_clear();
    struct out line = {0};
    write_speaker(&line);
    out_printable(&line, text);
    bool coloured = terminal_has_colour(TERMINAL_ERRORS);
    terminal_say("%s%s:%s %s\n", coloured ? colour : "", label, coloured ? "\033[0m" : "",
                 out_string(&line));
    out_free(&line);
}

enum exit_status fail(const struct error *error)
{
    if (json_lines_are_on())
        json_line("error", "message", error->message);
    else
        say("anemo", "\033[1;31m", error->message);
    return EXIT_TROUBLE;
}

enum exit_status fail_usage(const struct command *command, const struct error *error)
{
    struct error whole;
    if (json_lines_are_on())
        return fail(error);
    error_set(&whole, "%s; see 'anemo %s%s--help'", error->message, command ? command->name : "",
              command ? " " : "");
    return fail(&whole);
}

void print_warning(const char *text)
{
    if (json_lines_are_on())
        json_line("warning", "message", text);
    else
        say("anemo: warning", "\033[1;33m", text);
}

void print_note(const char *before, const char *text)
{
    struct out line = {0};
    write_speaker(&line);
    out_text(&line, before);
    out_printable(&line, text);
    terminal_say("%s\n", out_string(&line));
    out_free(&line);
}

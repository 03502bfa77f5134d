/* What a capture shows while it runs, and at its end. */
#ifndef CLI_CAPTURE_DISPLAY_H
#define CLI_CAPTURE_DISPLAY_H

#include "capture/capture.h"
#include "capture/source.h"
#include "cli/command.h"
#include "trace/sources.h"

/* The one status line of a capture of several sources. */
struct shared_status {
    bool is_shown;
    struct out figures[TRACE_MAX_SOURCES];
};

/* A zeroed one has shown nothing. */
struct display {
    bool status_shown;
    bool is_mid_line; /* the terminal's cursor is in a line of the target's, such as a prompt */
    int64_t shown_at_ms, rate_since_ms;
    uint64_t rate_since_bytes, rate;
    const char *told_state; /* in the latest JSON line */
    bool was_connected;
    size_t told_files;

    const char *name; /* these three are for one of several sources */
    struct shared_status *shared;
    size_t place;
};

/* On a terminal or as JSON lines, a few times a second. It keeps out of a line of the target's. */
void display_status(struct display *display, const struct source *source,
                    const struct capture *capture, int64_t elapsed_ms);
void display_clear(struct display *display);

/* Has the console keep what standard output can show now. */
void display_prepare(struct console *console);
void display_console(struct display *display, struct console *console); /* and takes its text */
void display_warn(struct display *display, const char *text);
void display_tell(void *display, const char *text);

/* For JSON lines: the last figures, and why the capture ended. */
void display_end(struct display *display, const struct capture *capture, int64_t elapsed_ms,
                 const char *reason);

/* For a command that opens the capture. */
void display_quote_input_options(const struct arguments *arguments, struct out *line);

/* Lists the files, and writes the .tef of each. */
void display_summary(const struct arguments *arguments, const struct capture *capture,
                     bool is_readable);

#endif

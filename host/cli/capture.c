#include "cli/capture.h"

#include <strings.h>

#include "capture/diagnosis.h"
#include "capture/listing.h"
#include "capture/typing.h"
#include "cli/capture_display.h"
#include "cli/capture_team.h"
#include "cli/input.h"
#include "cli/json_lines.h"
#include "cli/message.h"
#include "cli/several.h"
#include "cli/source_options.h"
#include "cli/target.h"
#include "os/channel.h"
#include "os/keyboard.h"
#include "os/stop.h"
#include "os/terminal.h"

enum {
    PIECE_BYTES = 64 * 1024,
    LONGEST_WAIT_MS = 200,
    FINISH_PATIENCE_MS = 2000,
    LONGEST_PACKET_REST = 4 * ANEMO_MAX_PACKET_BYTES, /* with escapes, and console text inside it */
};

struct session {
    struct source_options options;
    struct source *source;
    struct capture *capture;
    const struct capture_watcher *watcher; /* may be NULL */
    struct member *member;                 /* NULL unless there are several sources */
    struct display display;
    struct diagnosis diagnosis;
    bool sends_input;
    struct typing typing;
    int64_t duration_ms, size_limit;
    unsigned reopenings;
    const char *companion_command; /* of --run */
    struct channel companion;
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

/* Unasked, only a person's keys are taken: a script's input may be meant for a later command. */
static bool choose_input(struct session *session, const struct arguments *arguments,
                         struct error *error)
{
    bool is_possible = !session->member && (!arguments->operands.count ||
                                            source_takes_typing(*arguments->operands.items));
    bool is_asked = option_value(arguments, "send-input");
    bool is_refused = option_value(arguments, "no-input");
    bool has_person =
        keyboard_is_terminal() && terminal_is_interactive(TERMINAL_OUTPUT) && !json_lines_are_on();
    if (is_asked && is_refused)
        return error_set(error, "give --send-input or --no-input, not both");
    if (is_asked && !is_possible)
        return error_set(error, "--send-input needs a serial port, usb:, tcp: or a command");
    session->sends_input = is_possible && !is_refused && (is_asked || has_person);
    return true;
}

/* A source speaks only while its session has given up its turn. */
static void tell(void *context, const char *text)
{
    struct session *session = context;
    team_take_turn(session->member);
    display_tell(&session->display, text);
    team_give_turn(session->member);
}

static bool read_options(struct session *session, const struct arguments *arguments,
                         const char *target, struct error *error)
{
    const char *duration = option_value(arguments, "duration");
    const char *size = option_value(arguments, "size");
    bool has_program = arguments->program && *arguments->program;
    if (arguments->operands.count + has_program != 1)
        return error_set(error,
                         "name one source, such as /dev/ttyACM0; --list shows those at hand");
    if (!*target || strcmp(target, "-") == 0)
        return error_set(error, "-o takes a folder or a file");
    if (!target_suits_recording(target, error))
        return false;
    if (size && !parse_size(size, &session->size_limit))
        return error_set(error, "--size cannot be '%s'; write it like 500kB or 2MiB", size);
    session->companion_command = option_value(arguments, "run");
    session->options.tell = tell;
    session->options.context = session;
    return (!duration || parse_milliseconds(duration, &session->duration_ms, error) ||
            error_prefix(error, "--duration")) &&
           read_source_options(arguments, &session->options, error) &&
           choose_input(session, arguments, error);
}

static bool store(struct session *session, const uint8_t *piece, size_t size, struct error *error)
{
    struct capture *capture = session->capture;
    if (session->source->reopenings != session->reopenings)
        capture_break(capture);
    session->reopenings = session->source->reopenings;
    if (!capture_feed(capture, piece, size, error))
        return false;
    if (session->watcher)
        session->watcher->on_bytes(session->watcher->context, piece, size,
                                   VEC_LAST(&capture->files.list)->path);
    return true;
}

static bool take_piece(struct session *session, size_t most, int wait_ms, struct error *error)
{
    struct source *source = session->source;
    struct console *console = &session->capture->console;
    uint8_t piece[PIECE_BYTES];
    size_t size = MIN(most, (uint64_t)session->size_limit - session->capture->files.bytes);
    team_give_turn(session->member);
    bool was_read = source->read(source, piece, &size, wait_ms, error);
    team_take_turn(session->member);
    if (!was_read)
        return false;
    display_prepare(console);
    size_t text_before = console->text.buffer.count;
    if (!size)
        capture_pause(session->capture);
    else if (!store(session, piece, size, error))
        return false;
    if (console->text.buffer.count > text_before) {
        typing_note_answer(&session->typing);
        display_console(&session->display, console);
    }
    return true;
}

static bool goes_on(const struct session *session)
{
    return !session->source->ended && !team_has_given_up(session->member) &&
           session->capture->files.bytes < (uint64_t)session->size_limit;
}

static bool end_companion(struct session *session, struct error *error)
{
    team_give_turn(session->member);
    bool done = !session->companion.process || channel_close(&session->companion, error);
    team_take_turn(session->member);
    session->companion.process = 0;
    return done || error_prefix(error, "--run");
}

static void start_typing(struct session *session)
{
    typing_start(&session->typing);
    if (session->typing.is_terminal)
        display_tell(&session->display, TYPING_HINT);
}

static bool receive(struct session *session, int64_t start, struct error *error)
{
    struct error fault;
    if (session->companion_command &&
        !channel_start_shell(&session->companion, session->companion_command, error))
        return error_prefix(error, "--run");
    for (int64_t elapsed = 0;
         goes_on(session) && elapsed < session->duration_ms && !stop_is_requested();
         elapsed = terminal_milliseconds() - start) {
        if (session->companion.process && channel_has_exited(&session->companion) &&
            !end_companion(session, error))
            return false;
        bool is_early = session->companion.process || session->options.reading == READ_WHEN_FULL;
        if (diagnosis_watch(&session->diagnosis, elapsed, is_early, &fault))
            display_warn(&session->display, fault.message);
        if (!session->companion.process || session->capture->files.bytes || json_lines_are_on())
            display_status(&session->display, session->source, session->capture, elapsed);
        int wait_ms = typing_step(&session->typing, session->source,
                                  (int)MIN(LONGEST_WAIT_MS, session->duration_ms - elapsed));
        if (!take_piece(session, PIECE_BYTES, wait_ms, error))
            return false;
    }
    return true;
}

/* A packet that our own stop cut short would count as damage. */
static bool complete_packet(struct session *session, struct error *error)
{
    const struct capture *capture = session->capture;
    uint64_t end = capture->files.bytes + LONGEST_PACKET_REST;
    while (capture_is_mid_packet(capture) && capture->files.bytes < end && goes_on(session)) {
        uint64_t before = capture->files.bytes;
        if (!take_piece(session, 1, LONGEST_WAIT_MS, error))
            return false;
        if (capture->files.bytes == before)
            break;
    }
    return true;
}

static bool receive_the_rest(struct session *session, struct error *error)
{
    team_give_turn(session->member);
    session->source->finish(session->source);
    team_take_turn(session->member);
    int64_t deadline = terminal_milliseconds() + FINISH_PATIENCE_MS;
    while (goes_on(session)) {
        uint64_t before = session->capture->files.bytes;
        if (!take_piece(session, PIECE_BYTES, LONGEST_WAIT_MS, error))
            return false;
        if (session->capture->files.bytes == before && terminal_milliseconds() > deadline)
            break;
    }
    return true;
}

static struct source *open_source(const struct session *session, const struct arguments *arguments,
                                  struct error *error)
{
    if (!arguments->operands.count)
        return source_run(arguments->program, session->sends_input, error);
    return source_open_with(arguments->operands.items[0], &session->options, error);
}

/* A command, standard input and a single reading are meant to end by themselves. */
static const char *end_reason(const struct session *session, const struct arguments *arguments)
{
    if (stop_is_requested())
        return "stopped";
    if (!session->source->ended)
        return "limit";
    bool ends_itself = !arguments->operands.count || strcmp(*arguments->operands.items, "-") == 0 ||
                       session->options.reading != READ_CONTINUOUSLY;
    return ends_itself ? "finished" : "disconnected";
}

/* Every step runs, and the first failure is the one that is told. */
static bool record(struct session *session, const struct arguments *arguments, struct error *error)
{
    struct error later;
    struct error fault;
    team_give_turn(session->member);
    struct source *source = session->source = open_source(session, arguments, error);
    team_take_turn(session->member);
    if (!team_is_complete(session->member, source != NULL))
        session->companion_command = NULL;
    session->diagnosis = (struct diagnosis){
        .source = source, .capture = session->capture, .firmware = &session->options.firmware};
    if (source && session->watcher)
        session->watcher->on_start(session->watcher->context);
    if (source && session->sends_input)
        start_typing(session);
    int64_t start = terminal_milliseconds();
    bool done = source && receive(session, start, error);
    bool sent_all = typing_stop(&session->typing);
    int64_t elapsed_ms = terminal_milliseconds() - start;
    const char *reason = done ? end_reason(session, arguments) : NULL;
    done = done && complete_packet(session, error) && receive_the_rest(session, error);
    display_clear(&session->display);
    done = capture_finish(session->capture, done ? error : &later) && done;
    display_console(&session->display, &session->capture->console);
    enum verdict verdict = source ? diagnosis_conclude(&session->diagnosis, &fault) : VERDICT_SOUND;
    team_give_turn(session->member);
    if (source)
        done = source->close(source, done ? error : &later) && done;
    team_take_turn(session->member);
    done = end_companion(session, done ? error : &later) && done;
    if (session->watcher)
        session->watcher->on_end(session->watcher->context, done ? NULL : error);
    if (!session->member)
        stop_catch(false);
    display_end(&session->display, session->capture, elapsed_ms, done ? reason : "failed");
    if (!sent_all)
        print_warning("the capture ended before all of standard input was sent");
    if (verdict == VERDICT_FLAWED)
        print_warning(fault.message);
    if (session->capture->files.bytes)
        display_summary(arguments, session->capture, verdict != VERDICT_USELESS);
    return done && (verdict != VERDICT_USELESS || error_set(error, "%s", fault.message));
}

static enum exit_status run_session(const struct arguments *arguments, const char *target,
                                    const struct capture_watcher *watcher, struct member *member)
{
    struct error error;
    struct session session = {
        .watcher = watcher, .member = member, .duration_ms = INT64_MAX, .size_limit = INT64_MAX};
    team_join_display(member, &session.display);
    if (!read_options(&session, arguments, target, &error))
        return fail_usage(arguments->command, &error);
    session.capture = capture_open(target, &error);
    if (!session.capture)
        return fail(&error);
    stop_catch(true);
    bool done = record(&session, arguments, &error);
    capture_free(session.capture);
    return done ? EXIT_DONE : fail(&error);
}

enum exit_status capture_run(const struct arguments *arguments,
                             const struct capture_watcher *watcher)
{
    const char *target = option_value(arguments, "output");
    return run_session(arguments, target ? target : ".", watcher, NULL);
}

enum exit_status capture_one(const struct arguments *arguments, const char *target,
                             struct member *member)
{
    return run_session(arguments, target, NULL, member);
}

static bool watch_input(const struct arguments *arguments, struct error *error)
{
    if (option_value(arguments, "send-input") ||
        (arguments->operands.count && strcmp(*arguments->operands.items, "-") == 0))
        return error_set(error, "--stop-with-input could cut short what is read from standard "
                                "input; leave it out");
    stop_when_writer_leaves();
    return true;
}

static enum exit_status run(const struct arguments *arguments)
{
    struct error error;
    struct output output;
    bool as_json = option_value(arguments, "json");
    if (!option_value(arguments, "list")) {
        if (as_json)
            json_lines_start();
        if (option_value(arguments, "stop-with-input") && !watch_input(arguments, &error))
            return fail_usage(arguments->command, &error);
        if (!several_check(arguments, &error))
            return fail_usage(arguments->command, &error);
        return arguments->operands.count > 1 ? team_capture(arguments)
                                             : capture_run(arguments, NULL);
    }
    if (!output_open(&output, "-", OUTPUT_REPLACE, &error))
        return fail(&error);
    if (as_json)
        listing_write_json(&(struct json){.out = &output.out});
    else
        listing_write_text(&output.out);
    return output_close(&output, &error) ? EXIT_DONE : fail(&error);
}

const struct command_option capture_options[] = {
    {"output", "DIR/", "The folder for the files (default: this one), or one FILE.ctf", 'o'},
    {"run", "COMMAND", "Run this once listening has begun, to flash or reset the target", 0},
    {"duration", "TIME", "Stop after this long, such as 10s or 2min", 0},
    {"size", "BYTES", "Stop after this much, such as 500kB or 2MiB", 0},
    {"no-tef", NULL, "Only store the bytes; write no .tef beside them", 0},
    BAUD_OPTION,
    RTT_CHANNEL_OPTION,
    {"wait", NULL, "Wait for a source that is not there yet, or a server that has closed", 0},
    {"no-reconnect", NULL, "End when the port or device goes away", 0},
    {"send-enable", NULL, "Send 'enable', which Zephelin or Zephyr firmware may wait for", 0},
    {"send-input", NULL, "Send standard input to the target, also from a pipe or a file", 0},
    {"no-input", NULL, "Send nothing that is typed to the target", 0},
    {"once", NULL, "With a debugger: read what the RAM holds now, and end", 0},
    {"when-full", NULL, "With a debugger: read once, when the buffer has filled or frozen", 0},
    {"poll", "TIME", "The time between readings (default: 10ms for openocd:, 100ms for gdb:)", 0},
    {0},
};

static const struct command_option own_options[] = {
    {"list", NULL, "Show the serial ports and USB devices", 0},
    {"json", NULL, "Write the list, or the capture's progress, as JSON", 0},
    {"name", "NAME", "With several sources: what to call each (default: core0, core1...)", 0},
    {"stop-with-input", NULL, "Stop, as on Ctrl-C, when the pipe on standard input is closed", 0},
    {0},
};

const struct command capture_command = {
    .name = "capture",
    .usage = "SOURCE... [-o DIR/]",
    .summary = "Record a target's trace into files",
    .details =
        "SOURCE is one of:\n" LIVE_SOURCES_HELP "  -                  standard input\n"
        "  -- COMMAND...      the standard output of a command; it comes last\n\n"
        "Ctrl-C stops. Each boot gets a .ctf and a .tef, and nothing is overwritten.\n"
        "On a terminal, keys go to the target, and Ctrl-] sends it Ctrl-C.\n"
        "Several sources get one file each. Give --baud, --elf, --build-dir and --name once for\n"
        "each, in their order.\n",
    .options = {own_options, capture_options, input_options},
    .max_operands = TRACE_MAX_SOURCES,
    .takes_program = true,
    .run = run,
};

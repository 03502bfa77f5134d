#include "cli/capture_team.h"

#include <time.h>

#include "base/shell.h"
#include "cli/capture.h"
#include "cli/json_lines.h"
#include "cli/message.h"
#include "cli/several.h"
#include "os/file.h"
#include "os/path.h"
#include "os/stop.h"
#include "os/thread.h"

struct member {
    struct team *team;
    struct arguments arguments;
    struct out name, path;
    struct thread thread;
    enum exit_status status;
};

struct team {
    struct member members[TRACE_MAX_SOURCES];
    size_t count, opened;
    struct mutex turn;
    bool has_given_up;
    struct shared_status status;
};

void team_take_turn(struct member *member)
{
    if (!member)
        return;
    mutex_lock(&member->team->turn);
    json_lines_speak_for(out_string(&member->name));
}

void team_give_turn(struct member *member)
{
    if (!member)
        return;
    json_lines_speak_for(NULL);
    mutex_unlock(&member->team->turn);
}

bool team_is_complete(struct member *member, bool has_opened)
{
    if (!member)
        return has_opened;
    member->team->has_given_up |= !has_opened;
    member->team->opened += has_opened;
    return member->team->opened == member->team->count;
}

bool team_has_given_up(const struct member *member)
{
    return member && member->team->has_given_up;
}

void team_join_display(struct member *member, struct display *display)
{
    if (!member)
        return;
    display->name = out_string(&member->name);
    display->shared = &member->team->status;
    display->place = (size_t)(member - member->team->members);
}

/* A port may be absent until its board is plugged in. */
static bool is_source(const char *name)
{
    return source_is_live(name) || strstr(name, "/dev/") == name;
}

static bool check_sources(const struct arguments *arguments, struct error *error)
{
    if (arguments->program && *arguments->program)
        return error_set(error, "a command is the only source; with several, start it with --run");
    if (option_value(arguments, "send-input"))
        return error_set(error, "--send-input is for one source");
    VEC_EACH (name, &arguments->operands) {
        if (!is_source(*name)) {
            const char *odd = is_source(*VEC_LAST(&arguments->operands))
                                  ? *name
                                  : *VEC_LAST(&arguments->operands);
            bool may_be_output = !option_value(arguments, "output");
            return error_set(error,
                             "'%s' is no port, server or device%s; if '%s' is a command to run, "
                             "put -- before it",
                             odd,
                             may_be_output ? "; if it is where to write, put -o before it" : "",
                             *arguments->operands.items);
        }
        for (const char **earlier = arguments->operands.items; earlier < name; earlier++) {
            if (strcmp(*earlier, *name) == 0)
                return error_set(error, "%s is named twice; give each core's own source", *name);
        }
    }
    const char *target = option_value(arguments, "output");
    return !target || (*target && strcmp(target, "-") != 0 && capture_names_folder(target)) ||
           error_set(error, "with several sources, -o takes a folder");
}

static void choose_folder(const struct arguments *arguments, struct out *folder)
{
    const char *parent = option_value(arguments, "output");
    char stamp[32] = "";
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d_%H%M%S", localtime(&now));
    parent = parent ? parent : "";
    for (unsigned number = 0; !number || file_kind(out_string(folder)) == FILE_FOLDER; number++) {
        folder->buffer.count = 0;
        out_printf(folder, "%s%scapture_%s", parent, path_joint(parent), stamp);
        if (number)
            out_printf(folder, "_%u", number);
    }
}

/* All of a source's boots go into one file, so that a merge sees its resets. */
static bool enlist(struct team *team, const struct arguments *arguments, const char *folder,
                   struct error *error)
{
    struct member *member = &team->members[team->count];
    member->team = team;
    if (!several_pick(&member->arguments, arguments, team->count++, error))
        return false;
    const char *name = option_value(&member->arguments, "name");
    if (name)
        out_text(&member->name, name);
    else
        out_printf(&member->name, "core%zu", team->count - 1);
    out_printf(&member->path, "%s%s%s.ctf", folder, path_joint(folder), out_string(&member->name));
    return (!member->name.failed && !member->path.failed) || error_no_memory(error);
}

static void run_member(void *context)
{
    struct member *member = context;
    team_take_turn(member);
    member->status = capture_one(&member->arguments, out_string(&member->path), member);
    member->team->has_given_up |=
        member->status != EXIT_DONE && member->team->opened < member->team->count;
    team_give_turn(member);
}

static enum exit_status run_members(struct team *team)
{
    size_t started = 0;
    mutex_init(&team->turn);
    stop_catch(true);
    mutex_lock(&team->turn);
    while (started < team->count &&
           thread_start(&team->members[started].thread, run_member, &team->members[started]))
        started++;
    team->has_given_up = started < team->count;
    mutex_unlock(&team->turn);
    enum exit_status status = EXIT_DONE;
    for (size_t i = 0; i < started; i++) {
        thread_join(&team->members[i].thread);
        status = MAX(status, team->members[i].status);
    }
    stop_catch(false);
    mutex_destroy(&team->turn);
    struct error error;
    return started == team->count || error_no_memory(&error) ? status : fail(&error);
}

static void suggest_report(struct team *team, const struct arguments *arguments)
{
    struct out line = {0};
    for (size_t i = 0; i < team->count; i++)
        quote_for_shell(out_string(&team->members[i].path), &line);
    display_quote_input_options(arguments, &line);
    print_note("Open them with: anemo report", out_string(&line));
    out_free(&line);
}

enum exit_status team_capture(const struct arguments *arguments)
{
    struct error error;
    if (!check_sources(arguments, &error))
        return fail_usage(arguments->command, &error);
    struct team team = {0};
    struct out folder = {0};
    choose_folder(arguments, &folder);
    bool is_ready = true;
    while (is_ready && team.count < arguments->operands.count)
        is_ready = enlist(&team, arguments, out_string(&folder), &error);
    is_ready = is_ready && output_make_folder(out_string(&folder), &error);
    enum exit_status status = is_ready ? run_members(&team) : fail(&error);
    if (is_ready)
        path_remove(out_string(&folder)); /* which fails unless nothing came */
    if (status == EXIT_DONE && !json_lines_are_on())
        suggest_report(&team, arguments);
    for (size_t i = 0; i < team.count; i++) {
        arguments_free(&team.members[i].arguments);
        out_free(&team.members[i].name);
        out_free(&team.members[i].path);
    }
    for (size_t i = 0; i < COUNT_OF(team.status.figures); i++)
        out_free(&team.status.figures[i]);
    out_free(&folder);
    return status;
}

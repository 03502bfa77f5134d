/* What a subcommand is. Its options are tables, from which both parsing and help come. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/out.h"

enum exit_status {
    EXIT_DONE = 0,
    EXIT_OVER_BUDGET = 1,
    EXIT_TROUBLE = 2, /* wrong usage, nothing readable, or output that could not be written */
};

/* A table of these ends with a zeroed one. */
struct command_option {
    const char *name;  /* without its dashes */
    const char *value; /* what help calls its value; NULL for a switch */
    const char *help;
    char letter; /* the short form, or 0 */
};

struct given_option {
    const struct command_option *option;
    const char *value;
};

struct arguments {
    const struct command *command;
    VEC(struct given_option) options;
    VEC(const char *) operands;
    char **program; /* what follows "--", ending in NULL; NULL if nothing does */
};

struct command {
    const char *name;
    const char *usage;   /* what follows the name, such as "FILE -o OUT" */
    const char *summary; /* one line, for the list of commands */
    const char *details; /* lines that end its help, such as examples; may be NULL */
    const struct command_option *options[6];
    size_t min_operands, max_operands;
    bool takes_program; /* otherwise what follows "--" is operands */
    enum exit_status (*run)(const struct arguments *arguments);
};

extern const struct command capture_command;
extern const struct command control_command;
extern const struct command report_command;
extern const struct command view_command;
extern const struct command convert_command;
extern const struct command config_command;
extern const struct command model_command;
extern const struct command record_command;
extern const struct command diff_command;
extern const struct command check_command;

/* `words` starts with the command's name. Asking for help is no error: it shows as option "help".
 */
bool arguments_parse(struct arguments *arguments, const struct command *command, int count,
                     char **words, struct error *error);
void arguments_free(struct arguments *arguments);

/* The last value given, "" for a switch, or NULL if the option was not given. */
const char *option_value(const struct arguments *arguments, const char *name);

/* For an option that may be repeated: its values in order, then NULL. */
const char *option_value_at(const struct arguments *arguments, const char *name, size_t index);

void command_write_help(const struct command *command, struct out *out);

#endif

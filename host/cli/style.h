#ifndef CLI_STYLE_H
#define CLI_STYLE_H

#include "cli/command.h"
#include "os/terminal.h"
#include "report/report.h"

/* For tables on standard output, in a command that has --all. */
static inline struct report_style terminal_style(const struct arguments *arguments)
{
    return (struct report_style){.colour = terminal_has_colour(TERMINAL_OUTPUT),
                                 .all = option_value(arguments, "all") != NULL,
                                 .columns = terminal_columns(TERMINAL_OUTPUT),
                                 .character_columns = terminal_character_columns};
}

#endif

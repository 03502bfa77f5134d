/* All that the program says on standard error. Text from an input cannot steer the terminal. */
#ifndef CLI_MESSAGE_H
#define CLI_MESSAGE_H

#include "cli/command.h"

/* Both return EXIT_TROUBLE. The second also points to the command's help. */
enum exit_status fail(const struct error *error);
enum exit_status fail_usage(const struct command *command, const struct error *error);

void print_warning(const char *text);
void print_note(const char *before, const char *text);

/* Shows on a terminal, once the work has taken a moment. `total` is 0 when unknown. */
void progress_show(const char *activity, uint64_t done_bytes, uint64_t total_bytes);
void progress_clear(void);

#endif

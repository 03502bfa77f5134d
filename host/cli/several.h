/* For the commands that take the traces, or the sources, of several cores or boards. */
#ifndef CLI_SEVERAL_H
#define CLI_SEVERAL_H

#include "cli/command.h"
#include "model/match.h"
#include "trace/sources.h"

extern const struct command_option several_options[];

#define SEVERAL_HELP                                                                       \
    "Several FILEs are cores or boards, which go on one clock. Give --elf, --build-dir,\n" \
    "--metadata and --name once for each, in their order; \"\" stands for none.\n"

/* Whether each option that an operand can have for itself is given once, or once for each. */
bool several_check(const struct arguments *arguments, struct error *error);

/* The arguments as they would be with only that operand. Free them either way. */
bool several_pick(struct arguments *one, const struct arguments *all, size_t index,
                  struct error *error);

/* Reads the one operand, or merges them all. `tally` may be NULL. */
struct trace *several_load(const struct arguments *arguments, struct model_tally *tally,
                           struct error *error);

/* What the viewer calls the trace. It is kept in `name`. */
const char *several_title(const struct arguments *arguments, struct out *name);

#endif

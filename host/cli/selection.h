/* The options that choose a part of a trace. */
#ifndef CLI_SELECTION_H
#define CLI_SELECTION_H

#include "analysis/filter.h"
#include "cli/command.h"

extern const struct command_option selection_options[];

struct selection {
    struct filter filter;
    VEC(bool) threads;
};

/* In two steps, so that a typing mistake shows before a long trace is read. */
bool selection_parse(struct selection *selection, const struct arguments *arguments,
                     struct error *error);
bool selection_match(struct selection *selection, const struct arguments *arguments,
                     const struct trace *trace, struct error *error);
void selection_free(struct selection *selection);

#endif

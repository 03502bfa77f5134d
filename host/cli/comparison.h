/* What `diff`, `check`, `view` and `convert` share: one trace or two, measured and compared. */
#ifndef CLI_COMPARISON_H
#define CLI_COMPARISON_H

#include "analysis/diff.h"
#include "cli/command.h"
#include "model/match.h"

extern const struct command_option old_input_options[];

/* For a command whose old trace is --baseline: those options need it. */
bool old_input_check(const struct arguments *arguments, struct error *error);

/* Load the two traces in either order, with one tally from inputs_begin(). */
struct model_tally inputs_begin(const struct arguments *arguments, bool has_old);
struct trace *old_input_load(const struct arguments *arguments, const char *path,
                             struct model_tally *tally, struct error *error);
struct trace *new_input_load(const struct arguments *arguments, const char *path,
                             struct model_tally *tally, struct error *error);

struct measured_trace {
    struct trace *trace;
    struct analysis analysis;
    struct measures measures;
};

/* Start from a zeroed one. It must not move. */
struct comparison {
    const struct budget *budget; /* for its deadlines, or NULL */
    struct measured_trace before, after;
    struct diff diff;
    struct pool warnings;
};

/* The first file tells whether they are traces or models. `before` may be NULL. Call
 * comparison_end() either way. */
bool comparison_load(struct comparison *comparison, const struct arguments *arguments,
                     const char *before, const char *after, double threshold, struct error *error);

/* Prints the warnings and frees it. */
void comparison_end(struct comparison *comparison);

#endif

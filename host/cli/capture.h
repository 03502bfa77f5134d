/* `anemo capture`, for another command to run and watch. */
#ifndef CLI_CAPTURE_H
#define CLI_CAPTURE_H

#include "cli/command.h"

extern const struct command_option capture_options[];

struct capture_watcher {
    void (*on_start)(void *context); /* the source is open */
    void (*on_bytes)(void *context, const uint8_t *bytes, size_t size, const char *saved_in);
    void (*on_end)(void *context, const struct error *failure); /* NULL for none */
    void *context;
};

/* Prints its own errors. `watcher` may be NULL. */
enum exit_status capture_run(const struct arguments *arguments,
                             const struct capture_watcher *watcher);

/* The same for one member of cli/capture_team.h, into the file `target`. */
struct member;
enum exit_status capture_one(const struct arguments *arguments, const char *target,
                             struct member *member);

#endif

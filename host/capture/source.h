/* Where a capture's bytes come from. Every message names the source. */
#ifndef CAPTURE_SOURCE_H
#define CAPTURE_SOURCE_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/* Each kind of source puts one of these at the start of its own state. */
struct source {
    const char *name;
    const char *silence_remedy; /* what to check when nothing arrives */
    bool ended;

    /* Waits up to `wait_ms`. `size` is the room, and becomes the bytes read, which may be 0. */
    bool (*read)(struct source *source, uint8_t *bytes, size_t *size, int wait_ms,
                 struct error *error);

    /* Frees the source. Fails if the source itself did, as a command can. */
    bool (*close)(struct source *source, struct error *error);
};

/* "-" or "tcp:HOST:PORT". The argument of either function outlives the source. */
struct source *source_open(const char *name, struct error *error);
struct source *source_run(char *const *program, struct error *error);

#endif

/* Bytes from standard input, a TCP peer or a program. Messages do not name the channel. */
#ifndef OS_CHANNEL_H
#define OS_CHANNEL_H

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct channel {
    int descriptor;
    int process; /* 0 unless it reads a program */
    bool ended;
};

void channel_open_input(struct channel *channel);
bool channel_connect(struct channel *channel, const char *host, const char *port,
                     struct error *error);

/* Reads the standard output of `program`, which ends in NULL and gets no input. */
bool channel_start(struct channel *channel, char *const *program, struct error *error);

/* `size` is the room, and becomes the bytes read: 0 after the wait, a signal or the end. */
bool channel_read(struct channel *channel, uint8_t *bytes, size_t *size, int wait_ms,
                  struct error *error);

/* Stops a program that still runs, with all that it started. Fails if it failed by itself. */
bool channel_close(struct channel *channel, struct error *error);

#endif

/* A client of GDB's remote protocol. A failure sticks and later calls do nothing, so check `failed`
 * once, at the end. */
#ifndef CAPTURE_REMOTE_H
#define CAPTURE_REMOTE_H

#include "base/out.h"
#include "os/channel.h"

enum remote_trap {
    TRAP_BREAKPOINT = 1, /* in hardware, as code may be in flash */
    TRAP_WRITE = 2,
};

/* Set `channel` in a zeroed one. */
struct remote {
    struct channel channel;
    bool running;
    bool failed, gone; /* the second if the server closed or the program exited */
    struct error failure;

    size_t piece_bytes; /* of memory, in one packet */
    struct out packet;  /* the latest, expanded */
    struct out input;
};

/* Leaves the target halted. */
void remote_greet(struct remote *remote);

/* Leaves the target running. */
void remote_close(struct remote *remote);

void remote_resume(struct remote *remote);
void remote_halt(struct remote *remote);

/* Waits up to `wait_ms` for the target to stop by itself, and returns whether it has. */
bool remote_await_stop(struct remote *remote, int wait_ms);

/* These need a halted target. What cannot be read comes as zeros; to the first that is no fault. */
bool remote_try_read(struct remote *remote, uint64_t address, void *bytes, size_t size);
void remote_read(struct remote *remote, uint64_t address, void *bytes, size_t size);
uint64_t remote_read_number(struct remote *remote, uint64_t address, size_t size);
void remote_write(struct remote *remote, uint64_t address, const void *bytes, size_t size);
bool remote_set_trap(struct remote *remote, enum remote_trap trap, uint64_t address, bool on);

#endif

/* Zephyr's own RAM backend: a buffer that fills once, unless a debugger empties it. */
#ifndef CAPTURE_ZEPHYR_RAM_H
#define CAPTURE_ZEPHYR_RAM_H

#include "capture/remote.h"
#include "elf/image.h"

#define ZEPHYR_RAM_WRITER "tracing_backend_ram_output"

struct zephyr_ram {
    struct remote *remote;
    uint64_t buffer, size, position, full, writer; /* addresses, but for the size */
    uint64_t taken, watched;
    bool watching;
};

bool zephyr_ram_find(struct zephyr_ram *ram, struct image *image, struct error *error);

/* All of these need a halted target. */
bool zephyr_ram_is_full(const struct zephyr_ram *ram);

/* Appends the bytes that are new. */
void zephyr_ram_take(struct zephyr_ram *ram, struct out *stream);

/* Takes them, and empties the buffer if that is safe. Returns whether it had overflowed. */
bool zephyr_ram_drain(struct zephyr_ram *ram, struct out *stream);

/* While this is on, the target stops itself when the buffer is half full. */
void zephyr_ram_watch(struct zephyr_ram *ram, bool on);

#endif

/* Builds a trace from a capture that is going on. The capture has a thread of its own, so that a
 * slow answer never makes it lose bytes, and hands them over here. */
#ifndef SERVE_LIVE_H
#define SERVE_LIVE_H

#include "base/json.h"
#include "load/load.h"

/* `options` outlives it. Fails if a file that they name cannot be used. */
struct live *live_new(const struct load_options *options, struct error *error);
void live_free(struct live *live);

/* For the capture's thread. `path` is the file being written, and `failure` may be NULL. */
void live_put(struct live *live, const uint8_t *bytes, size_t size, const char *path);
void live_end(struct live *live, const struct error *failure);

/* For the server's thread. live_catch_up() adds the bytes to the trace, or drops them for NULL. */
void live_catch_up(struct live *live, struct trace *trace);
void live_write_status(struct live *live, struct json *json);

#endif

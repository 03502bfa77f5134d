#include "capture/source.h"

#include "base/vec.h"
#include "os/channel.h"
#include "os/file.h"

#define TCP_PREFIX "tcp:"

struct channel_source {
    struct source source;
    struct channel channel;
};

static bool read_channel(struct source *source, uint8_t *bytes, size_t *size, int wait_ms,
                         struct error *error)
{
    struct channel *channel = &((struct channel_source *)source)->channel;
    bool done = channel_read(channel, bytes, size, wait_ms, error);
    source->ended = channel->ended;
    return done || error_prefix(error, source->name);
}

static bool close_channel(struct source *source, struct error *error)
{
    bool done = channel_close(&((struct channel_source *)source)->channel, error) ||
                error_prefix(error, source->name);
    free(source);
    return done;
}

static struct source *wrap(struct channel channel, const char *name, const char *silence_remedy,
                           struct error *error)
{
    struct channel_source *wrapped = malloc(sizeof *wrapped);
    if (!wrapped) {
        channel_close(&channel, error);
        error_no_memory(error);
        return NULL;
    }
    *wrapped = (struct channel_source){{name, silence_remedy, false, read_channel, close_channel},
                                       channel};
    return &wrapped->source;
}

/* An IPv6 address may stand in brackets. */
static bool connect_to(struct channel *channel, const char *address, struct error *error)
{
    const char *colon = strrchr(address, ':');
    char *port_end = NULL;
    long port = colon ? strtol(colon + 1, &port_end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *port_end || colon == address)
        return error_set(error, "write it as tcp:HOST:PORT, such as tcp:localhost:4321");
    size_t brackets = *address == '[' && colon[-1] == ']';
    char *host = strndup(address + brackets, (size_t)(colon - address) - 2 * brackets);
    bool done = host ? channel_connect(channel, host, colon + 1, error) : error_no_memory(error);
    free(host);
    return done;
}

struct source *source_open(const char *name, struct error *error)
{
    struct channel channel = {0};
    if (strcmp(name, "-") == 0) {
        channel_open_input(&channel);
        return wrap(channel, file_display_name(name), "pipe the target's output into anemo", error);
    }
    if (strncmp(name, TCP_PREFIX, strlen(TCP_PREFIX)) != 0)
        error_set(error, "not a source that anemo knows; use -, tcp:HOST:PORT or -- COMMAND");
    else if (connect_to(&channel, name + strlen(TCP_PREFIX), error))
        return wrap(channel, name,
                    "check that the target runs, and that this port carries its trace", error);
    error_prefix(error, name);
    return NULL;
}

struct source *source_run(char *const *program, struct error *error)
{
    struct channel channel;
    if (channel_start(&channel, program, error))
        return wrap(channel, program[0],
                    "the command must write the trace to its standard output, as QEMU does with "
                    "-serial stdio",
                    error);
    error_prefix(error, program[0]);
    return NULL;
}

#include "serve/events.h"

#include "os/terminal.h"

enum {
    REPEAT_MS = 15000, /* only a write finds out that a page has gone */
    BLOCK_BYTES = 4096
};

struct listener {
    struct listener *next;
    struct events *events;
    struct MHD_Connection *connection;
    bool waiting;
    uint64_t number;
    struct out message; /* a copy, as the next may come while this is half sent */
    size_t sent;
};

static ssize_t send_more(void *context, uint64_t position, char *bytes, size_t room)
{
    (void)position;
    struct listener *listener = context;
    const struct events *events = listener->events;
    if (events->closing || listener->message.failed)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (listener->sent == listener->message.buffer.count && listener->number != events->number) {
        listener->number = events->number;
        listener->sent = listener->message.buffer.count = 0;
        out_bytes(&listener->message, events->message.buffer.items, events->message.buffer.count);
    }
    size_t size = MIN(room, listener->message.buffer.count - listener->sent);
    if (size) {
        memcpy(bytes, listener->message.buffer.items + listener->sent, size);
        listener->sent += size;
    } else {
        listener->waiting = true;
        MHD_suspend_connection(listener->connection);
    }
    return (ssize_t)size;
}

static void forget(void *context)
{
    struct listener *listener = context;
    struct listener **link = &listener->events->listeners;
    while (*link != listener)
        link = &(*link)->next;
    *link = listener->next;
    out_free(&listener->message);
    free(listener);
}

enum MHD_Result events_listen(struct events *events, struct MHD_Connection *connection)
{
    struct listener *listener = malloc(sizeof *listener);
    if (!listener)
        return MHD_NO;
    *listener =
        (struct listener){.next = events->listeners, .events = events, .connection = connection};
    events->listeners = listener;
    struct MHD_Response *response = MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, BLOCK_BYTES,
                                                                      send_more, listener, forget);
    if (!response)
        forget(listener);
    return reply(connection, MHD_HTTP_OK, "text/event-stream", response);
}

static void wake_all(struct events *events)
{
    for (struct listener *listener = events->listeners; listener; listener = listener->next) {
        if (listener->waiting)
            MHD_resume_connection(listener->connection);
        listener->waiting = false;
    }
}

void events_update(struct events *events, const struct subject *subject)
{
    int64_t now = terminal_milliseconds();
    if (events->number && now - events->checked_at < EVENTS_INTERVAL_MS)
        return;
    events->checked_at = now;
    struct out message = {0};
    out_text(&message, "data: ");
    subject_write_status(subject, &message);
    out_text(&message, "\n\n");
    bool is_news = strcmp(out_string(&message), out_string(&events->message)) != 0;
    if (message.failed || (!is_news && now - events->sent_at < REPEAT_MS)) {
        out_free(&message);
        return;
    }
    out_free(&events->message);
    events->message = message;
    events->number++;
    events->sent_at = now;
    wake_all(events);
}

void events_close(struct events *events)
{
    events->closing = true;
    wake_all(events);
    out_free(&events->message);
}

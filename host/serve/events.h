/* Server-sent events: tells each page the subject's status when it changes. */
#ifndef SERVE_EVENTS_H
#define SERVE_EVENTS_H

#include "serve/reply.h"
#include "serve/subject.h"

#define EVENTS_INTERVAL_MS 200

/* A zeroed one is empty. */
struct events {
    struct listener *listeners;
    struct out message;
    uint64_t number; /* of that message */
    int64_t sent_at, checked_at;
    bool closing;
};

enum MHD_Result events_listen(struct events *events, struct MHD_Connection *connection);
void events_update(struct events *events, const struct subject *subject);

/* Ends every stream, as the daemon cannot stop while one waits. */
void events_close(struct events *events);

#endif

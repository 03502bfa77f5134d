/* Sends responses, each with the headers that keep the page to itself. */
#ifndef SERVE_REPLY_H
#define SERVE_REPLY_H

#include <microhttpd.h>

#include "base/out.h"

/* Each takes over its response or its body. A NULL response closes the connection. */
enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                      struct MHD_Response *response);
enum MHD_Result reply_json(struct MHD_Connection *connection, unsigned status, struct out *body);
enum MHD_Result reply_error(struct MHD_Connection *connection, unsigned status,
                            const char *message);

#endif

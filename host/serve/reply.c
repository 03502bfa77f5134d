#include "serve/reply.h"

#include "query/query.h"

static const char *const headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
     "img-src 'self' data: blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"}, /* the address holds the token */
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
};

enum MHD_Result reply(struct MHD_Connection *connection, unsigned status, const char *type,
                      struct MHD_Response *response)
{
    if (!response)
        return MHD_NO;
    bool done = MHD_add_response_header(response, "Content-Type", type);
    for (size_t i = 0; done && i < COUNT_OF(headers); i++)
        done = MHD_add_response_header(response, headers[i][0], headers[i][1]);
    done = done && MHD_queue_response(connection, status, response);
    MHD_destroy_response(response);
    return done ? MHD_YES : MHD_NO;
}

enum MHD_Result reply_json(struct MHD_Connection *connection, unsigned status, struct out *body)
{
    struct MHD_Response *response =
        body->failed ? NULL
                     : MHD_create_response_from_buffer(body->buffer.count, body->buffer.items,
                                                       MHD_RESPMEM_MUST_FREE);
    if (!response)
        out_free(body);
    return reply(connection, status, "application/json", response);
}

enum MHD_Result reply_error(struct MHD_Connection *connection, unsigned status, const char *message)
{
    struct error error;
    struct out body = {0};
    error_set(&error, "%s", message);
    query_write_error(&error, &body);
    return reply_json(connection, status, &body);
}

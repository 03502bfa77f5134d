#ifndef SERVE_DOWNLOAD_H
#define SERVE_DOWNLOAD_H

#include "serve/reply.h"
#include "serve/subject.h"

/* Sends what an exporter writes, as a file named after the subject with this ending. */
enum MHD_Result download(struct MHD_Connection *connection, const struct subject *subject,
                         void (*write)(const struct trace *, struct out *), const char *ending);

#endif

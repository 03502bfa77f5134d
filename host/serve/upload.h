/* Takes a form's files into a temporary folder, and reads them as the command line would. */
#ifndef SERVE_UPLOAD_H
#define SERVE_UPLOAD_H

#include "serve/reply.h"
#include "serve/subject.h"

#define UPLOAD_MAX_FILES 64

/* NULL when out of memory. Any other failure waits for upload_open(). */
struct upload *upload_new(struct MHD_Connection *connection);
void upload_feed(struct upload *upload, const char *bytes, size_t size);

/* Shows the trace, or compares with the baseline. With neither, the files add to what is shown. */
bool upload_open(struct upload *upload, struct subject *subject, struct error *error);

/* Removes the files. */
void upload_free(struct upload *upload);

#endif

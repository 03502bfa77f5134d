/* The trace that the server shows. */
#ifndef SERVE_SUBJECT_H
#define SERVE_SUBJECT_H

#include "query/query.h"
#include "serve/live.h"

/* A zeroed one is empty. */
struct subject {
    char *name;
    struct trace *trace;
    char *baseline_name;
    struct trace *baseline; /* or NULL */
    struct query *query;
    uint32_t generation;
    struct live *live; /* NULL unless a capture goes on; not owned */
    bool follows_live; /* until another trace is opened */
};

/* Takes over the trace, even when it fails. What was shown stays after a failure. */
bool subject_show(struct subject *subject, struct trace *trace, const char *name,
                  struct error *error);

/* The same for the old trace, which stays until another trace is shown. */
bool subject_compare(struct subject *subject, struct trace *baseline, const char *name,
                     struct error *error);
void subject_write_status(const struct subject *subject, struct out *out);
void subject_free(struct subject *subject);

#endif

/* Answers the viewer's questions, which docs/queries.md lists: text in, JSON out. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "base/out.h"
#include "trace/trace.h"

/* The trace outlives it, and may grow between two answers. NULL when out of memory. */
struct query *query_new(const struct trace *trace);
void query_free(struct query *query);

/* `answer` is empty and has no sink. After a failure it holds {"error": "..."}. */
bool query_answer(struct query *query, const char *request, struct out *answer);

void query_write_error(const struct error *error, struct out *answer);

#endif

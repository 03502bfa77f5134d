/* Makes one trace, on one clock, of the recordings of several cores or boards. */
#ifndef MERGE_MERGE_H
#define MERGE_MERGE_H

#include "trace/sources.h"

struct merge_input {
    struct trace *trace; /* finished, and with its own ELF's names */
    const char *name;
};

struct merge_inputs {
    struct merge_input items[TRACE_MAX_SOURCES];
    size_t count;
    bool has_same_clock; /* the user says that all their stamps come from one counter */
};

/* Frees the inputs' traces, whether it succeeds or not. */
struct trace *merge_traces(struct merge_inputs *inputs, struct error *error);

#endif

/* An `out` that goes to a file or to standard output. It must not move while it is open. */
#ifndef OS_OUTPUT_H
#define OS_OUTPUT_H

#include "base/out.h"

enum output_mode {
    OUTPUT_REPLACE, /* a file that was there stays until the new one is whole */
    OUTPUT_NEW,     /* fails if the file is there; what was written stays after a failure */
};

struct output {
    struct out out;
    int descriptor, error_number;
    char *path;      /* NULL for standard output */
    char *temporary; /* what is being written in its place, or NULL */
};

/* "-" is standard output. After a failure there is nothing to close. */
bool output_open(struct output *output, const char *path, enum output_mode mode,
                 struct error *error);

/* Reports the first write that failed. A reader that left the pipe, as `head` does, is no fault. */
bool output_close(struct output *output, struct error *error);

/* Makes the folder and those above it, unless they are there. */
bool output_make_folder(const char *path, struct error *error);

#endif

/* Runs the script, here or through ssh, and saves the recording and the kernel's symbols. */
#ifndef RECORD_SESSION_H
#define RECORD_SESSION_H

#include "record/script.h"

struct record_session {
    struct record_request request;
    const char *host; /* NULL for this machine */
    const char *path; /* must not exist; the symbols go to PATH.kallsyms */
    int64_t duration; /* ns; 0 for no limit */

    void (*on_start)(const char *warning); /* which may be NULL */
    void (*on_progress)(uint64_t bytes);

    uint64_t bytes; /* saved, even after a failure */
    int status;     /* perf's, which is the program's if it ran one */
};

/* Stops early when os/stop.h says so. */
bool record_run(struct record_session *session, struct error *error);

#endif

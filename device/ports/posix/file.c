/* Drains into a file, from a thread of its own. */
#define _POSIX_C_SOURCE 200809L

#include <anemo/posix.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "posix_port.h"

enum {
    POLL_NS = 2000000
};

static int file = -1;
static pthread_t drain;
static pid_t owner;
static bool stopping;

/* After a failed write the rest is discarded, or the program could never exit. */
ANEMO_LOCAL size_t write_file(const void *bytes, size_t size)
{
    ssize_t written = file < 0 ? (ssize_t)size : write(file, bytes, size);
    if (written < 0 && errno != EINTR && errno != EAGAIN) {
        perror("anemo: the trace ends here, because it could not be written");
        file = -1;
    }
    return written < 0 ? 0 : (size_t)written;
}

ANEMO_LOCAL void *run_drain(void *unused)
{
    const struct timespec pause = {.tv_nsec = POLL_NS};
    anemo_posix_become_drain();
    while (!__atomic_load_n(&stopping, __ATOMIC_RELAXED)) {
        if (!anemo_service(false))
            nanosleep(&pause, NULL);
    }
    return unused;
}

ANEMO_LOCAL void finish(void)
{
    if (getpid() != owner) /* a forked child has no drain, and the file is its parent's */
        return;
    __atomic_store_n(&stopping, true, __ATOMIC_RELAXED);
    pthread_join(drain, NULL);
    anemo_flush();
}

int anemo_posix_start(const char *path)
{
    if (owner)
        return EALREADY;
    file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0)
        return errno;
    owner = getpid();
    anemo_posix_thread();
    anemo_start(&(struct anemo_setup){.clock_hz = 1000000000, .write = write_file});
    int failure = pthread_create(&drain, NULL, run_drain, NULL);
    if (!failure && atexit(finish) != 0)
        failure = ENOMEM;
    return failure;
}

/* Runs tree.c in three places: `workload SECONDS [PROGRAM...]`. It then forks and runs PROGRAM. */
#define _GNU_SOURCE
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tree.h"

enum {
    UNIT = 50000,
    NAPS = 4,
    NAP_NS = 50000000,
};

static volatile unsigned sink;
static double seconds;

static double thread_seconds(void)
{
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

NAMED void on_signal(int number)
{
    sink = run_tree((unsigned)number, UNIT);
}

NAMED void *worker(void *result)
{
    pthread_setname_np(pthread_self(), "worker");
    while (thread_seconds() < seconds)
        sink = run_tree(sink, UNIT);
    return result;
}

NAMED void *sleeper(void *result)
{
    pthread_setname_np(pthread_self(), "sleeper");
    for (int i = 0; i < NAPS; i++)
        nanosleep(&(struct timespec){.tv_nsec = NAP_NS}, NULL);
    return result;
}

int main(int count, char **words)
{
    seconds = strtod(words[1], NULL);
    pthread_t threads[2];
    pthread_create(&threads[0], NULL, worker, NULL);
    pthread_create(&threads[1], NULL, sleeper, NULL);
    signal(SIGUSR1, on_signal);
    while (thread_seconds() < seconds) {
        sink = run_tree(sink, UNIT);
        raise(SIGUSR1);
    }
    pthread_join(threads[0], NULL);
    pthread_join(threads[1], NULL);
    if (count > 2 && fork() == 0) {
        sink = run_tree(sink, 40 * UNIT);
        execv(words[2], words + 2);
    }
    wait(NULL);
    return 0;
}

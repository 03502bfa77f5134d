/* What each thread ran, and what it waited for. */
#ifndef ANALYSIS_THREADS_H
#define ANALYSIS_THREADS_H

#include "analysis/distribution.h"

/* The parts of a thread's runs. A run that the filter's range cuts is shared out in proportion. */
struct cpu_use {
    int64_t own, interrupts, recorder, recorder_thread, summed;
};

struct thread_figures {
    struct cpu_use use;
    uint64_t switches; /* to this thread */
    uint64_t summed;   /* those of them that the other figures do not cover */
    uint64_t preemptions;
    int64_t in_state[THREAD_STATE_COUNT];
    struct distribution latency; /* from being woken to running */
    int64_t starved; /* the longest that it was seen to wait so, with no run to end it */
    size_t next_state;
};

/* A CPU's last run still grows, so what was counted of it is taken back at the next update. */
struct run_cursor {
    size_t next_run;
    struct cpu_use provisional;
};

struct wait_figures {
    int64_t total;
    struct distribution each;
    uint32_t worst_thread;
};

struct thread_analysis {
    VEC(struct thread_figures) rows; /* by thread */
    VEC(struct wait_figures) waits;  /* by the kernel site that threads blocked at */
    struct cpu_use total;
    struct cpu_use summed; /* the interrupts and the recorder in the periods */
    int64_t summed_time;
    size_t next_period, next_sum;
    VEC(struct run_cursor) cursors; /* by CPU */
};

/* The run that a thread's state of running is, or NULL for any other state. `hint` is as for
 * ROWS_UNTIL_FROM. */
const struct trace_run *run_of_state(const struct trace *trace, uint32_t thread,
                                     const struct trace_state *state, size_t *hint);
struct cpu_use use_of_run(const struct trace_run *run, struct window window);

struct priority_range {
    int32_t most_urgent, least_urgent;
};

/* A first priority that is stated late applies backwards. The thread must have one. */
struct priority_range thread_priorities(const struct trace_thread *thread, struct window window);

bool threads_update(struct thread_analysis *threads, const struct trace *trace,
                    const struct filter *filter);
void threads_free(struct thread_analysis *threads);

#endif

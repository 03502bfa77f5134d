/* What the files that find tasks share. Private to them. */
#ifndef ANALYSIS_TASK_SEARCH_H
#define ANALYSIS_TASK_SEARCH_H

#include "analysis/tasks.h"
#include "trace/sources.h"

struct windows {
    VEC(struct window) rows; /* in time order, and none overlaps another */
};

struct task_search {
    struct tasks *tasks;
    const struct trace *trace;
    const struct filter *filter;
    struct window window;
    struct windows breaks[TRACE_MAX_SOURCES + 1]; /* gaps and resets, by source */
};

/* A thread's time from a wake-up to its next wait of that kind, or one run of an interrupt. */
struct activation {
    int64_t signal; /* the start of the interrupt that woke it, or else when it woke */
    int64_t start, end;
    int64_t cpu;
    bool is_open;
    bool can_queue; /* its wait is for something that may have come meanwhile, unlike a sleep */
    bool is_last;   /* what came after it is not known */
};

struct activations {
    VEC(struct activation) rows;
};

struct rhythm {
    int64_t period;      /* 0 if the signals are not regular */
    int64_t tolerance;   /* within which an interval is the period */
    double unsteadiness; /* the mean distance of an interval from the period */
};

/* tasks.c */
struct task *search_add_task(struct task_search *search, struct task task); /* NULL on failure */
void search_add_round(struct task_search *search, struct task *task, struct round round,
                      int64_t cpu);
void windows_add(struct task_search *search, struct windows *windows, struct window window);
int64_t windows_next(const struct windows *windows, int64_t time); /* TRACE_MAX_TIME for none */
int64_t windows_overlap(const struct windows *windows, struct window window);

/* releases.c. The second adds a task, whose thread and site are given, with its rounds. */
struct rhythm rhythm_of(struct task_search *search, const struct activations *activations);
void search_add_job(struct task_search *search, struct task job,
                    const struct activations *activations, struct rhythm rhythm);

void find_thread_jobs(struct task_search *search);    /* thread_jobs.c */
void find_interrupt_jobs(struct task_search *search); /* interrupt_jobs.c */
void find_flows(struct task_search *search);          /* flows.c */

#endif

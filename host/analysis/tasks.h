/* Work that comes in rounds, each of which can be late: the jobs of threads and interrupts that are
 * released regularly, and flows. docs/real-time.md says how they are found. */
#ifndef ANALYSIS_TASKS_H
#define ANALYSIS_TASKS_H

#include "analysis/delays.h"
#include "analysis/distribution.h"

#define MOST_LATE_ROUNDS 1000 /* of one task that are listed and explained */

enum task_kind {
    TASK_THREAD,
    TASK_INTERRUPT,
    TASK_FLOW,
};

struct round {
    int64_t release;  /* when it was due, or the flow began */
    int64_t start;    /* of its own work */
    int64_t end;      /* of one that is open, the last that is known of it */
    int64_t deadline; /* after the release, or 0 */
    uint32_t point;   /* a flow's last */
    bool is_open;
    bool has_overrun;  /* a job's next round was due before its end */
    bool is_abandoned; /* a flow whose id began again */
};

enum lateness {
    LATENESS_NONE,
    LATENESS_SLOW, /* there is no deadline, but it took twice as long as usual */
    LATENESS_OVERRAN,
    LATENESS_MISSED,
};

struct late_round {
    uint32_t round;
    enum lateness lateness; /* none for a worst round that is in time */
    int64_t response;
    struct delays delays; /* empty where that would take too long */
    uint32_t cause;       /* the delay that most exceeds the usual round's, or NO_INDEX */
};

/* A delay, over the late rounds of a task whose cause it is. */
struct late_cause {
    struct delay delay; /* `count` is of those rounds */
    int64_t longest;
    uint32_t worst_round;
};

struct task {
    enum task_kind kind;
    uint32_t thread; /* of a job */
    uint32_t site;   /* the interrupt, or the flow's beginning */
    int64_t period, jitter;
    int64_t deadline;                        /* the shortest of its rounds', or 0 */
    VEC(struct round) rounds;                /* by release */
    struct distribution response, execution; /* of those that ended */
    uint64_t misses, overruns;
    uint64_t skipped;    /* releases that began no round */
    uint64_t unreleased; /* runs between releases, which are no rounds */
    uint64_t unfinished;
    int64_t hidden;      /* time in which its rounds cannot be seen */
    struct delays usual; /* of the round that late ones are compared with */
    bool is_usual_late;
    VEC(struct late_round) late; /* the worst first */
    VEC(struct late_cause) causes;
};

struct flow_link {
    uint32_t mark;
    uint32_t previous; /* of the same round, or NO_INDEX */
};

struct tasks {
    VEC(struct task) rows;
    VEC(struct flow_link) points;
    struct claims claims;
    uint64_t version; /* of the trace, for the owner to note */
    bool has_deadlines;
    bool failed; /* memory ran out */
};

/* Fills zeroed `tasks`, with the rounds that the filter allows. */
void tasks_find(struct tasks *tasks, const struct trace *trace, const struct filter *filter,
                const struct locks *locks);
void tasks_free(struct tasks *tasks);

void task_name(const struct trace *trace, const struct task *task, struct out *out);
/* How many rounds missed the deadline, and the worst of them with its cause. */
void task_describe_misses(const struct trace *trace, const struct task *task, struct out *out);
const char *task_kind_name(enum task_kind kind);
const char *lateness_name(enum lateness lateness);
enum lateness round_lateness(const struct task *task, const struct round *round);

/* It does not change with the filter, or as the trace grows. */
static inline uint32_t task_id(const struct task *task)
{
    return task->kind == TASK_THREAD ? task->thread * 2 : task->site * 2 + 1;
}

static inline size_t task_id_limit(const struct trace *trace)
{
    return 2 * MAX(trace->threads.count, trace->sites.count);
}

uint32_t tasks_index_of(const struct tasks *tasks, uint32_t id); /* NO_INDEX for none */

static inline double task_coverage(const struct task *task, int64_t duration)
{
    return task->hidden ? 1 - (double)task->hidden / (double)MAX(duration, task->hidden) : 1;
}

static inline int64_t round_response(const struct round *round)
{
    return round->end - round->release;
}

/* A flow's id. */
static inline int64_t round_id(const struct tasks *tasks, const struct trace *trace,
                               const struct round *round)
{
    return trace->marks.items[tasks->points.items[round->point].mark].values[0];
}

struct legs {
    VEC(struct leg) rows; /* in time order */
};

/* legs.c. Each fills an empty list, and is false when memory runs out. */
bool round_legs(struct legs *legs, const struct tasks *tasks, const struct trace *trace,
                const struct task *task, uint32_t round);
bool round_delays(struct delays *delays, const struct tasks *tasks, const struct trace *trace,
                  const struct task *task, uint32_t round);

/* late_rounds.c */
void tasks_explain(struct tasks *tasks, const struct trace *trace);
uint32_t late_round_cause(const struct task *task, const struct late_round *late);
int64_t task_usual_time(const struct task *task, const struct delay *delay);

#endif

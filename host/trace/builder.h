/* The state between two events. Private to trace/. */
#ifndef TRACE_BUILDER_H
#define TRACE_BUILDER_H

#include "trace/append.h"

/* A span that is open. Its cpu time will be its wall time less the growth of its thread's `away`.
 */
struct frame {
    uint32_t span;
    uint8_t kind;
    bool abandoned; /* it gets no end, and stays only while spans inside it are open */
    double away_at_start, estimated_at_start, children_cpu;
};

/* Whether a thread or an interrupt is, for now, running the recorder's drain. */
struct recorder_stay {
    uint32_t depth;
    uint8_t place;
};

struct activity {
    VEC(struct frame) frames;
    double away;      /* ns in which this thread's own code was not running */
    double estimated; /* the part of that which events took that were shed */
    int64_t switched_out_at, last_span_time;
    uint32_t first_sum; /* 1 + the row of its first, or 0 */
    bool switched_out, listed, woken_while_running;
    bool is_exiting;  /* it has ended, and runs on until the next switch */
    bool is_joinable; /* by later threads of its kind */
    uint8_t state, cpu, wait_state, wait_timeout;
    uint64_t kinds_begun; /* a bit for each list of trace_builder.beginners that holds it */
    uint32_t wait_site;
    struct recorder_stay recorder;
};

struct interrupt_level {
    size_t frames_below; /* the interrupt thread's frames that belong to outer levels */
    bool entry_seen;
    struct recorder_stay recorder;
};

struct core {
    int64_t last;     /* the time of its latest event */
    uint32_t running; /* NO_INDEX between threads */
    uint32_t hidden;  /* 1 + the last to leave by a summed switch, or 0 */
    bool in_run;      /* false while `running` is only a guess from the events' thread ids */
    bool in_gap;
    double owed; /* the cost of the latest event that follows its stamp */
    double interrupts, recorder, recorder_thread, summed; /* the open run's parts, unrounded */
    int64_t lockout_ends[LOCKOUT_KIND_COUNT];             /* of the latest */
    struct recorder_stay between_threads;
    VEC(struct interrupt_level) levels;
};

struct trace_builder {
    VEC(struct activity) activities;          /* by thread */
    VEC(uint32_t) active;                     /* threads with a known state or open spans */
    VEC(uint32_t) beginners[SITE_KIND_COUNT]; /* threads that began one since that kind was cut */
    struct pool thread_kinds;
    struct map rows_by_kind, emptied_by_id;
    struct core cores[TRACE_MAX_CPUS];
    uint32_t cores_in_gaps;
    struct trace_period period; /* the one that has no row yet */
    bool is_summing;
    struct map sums_by_subject; /* its rows */
    int64_t now;
    bool boot_exists, boot_started;
    uint64_t next_first_byte;
    uint64_t steps_back;
};

static inline int64_t round_ns(double ns)
{
    return ns <= 0 ? 0 : ns >= (double)TRACE_MAX_TIME ? TRACE_MAX_TIME : (int64_t)(ns + 0.5);
}

static inline struct activity *activity_of(struct trace *trace, uint32_t thread)
{
    return &trace->builder->activities.items[thread];
}

/* Keeps only what the builder's lists and the order of spans rely on. */
static inline void activity_forget(struct activity *activity)
{
    *activity = (struct activity){.frames = activity->frames,
                                  .last_span_time = activity->last_span_time,
                                  .first_sum = activity->first_sum,
                                  .listed = activity->listed,
                                  .is_joinable = activity->is_joinable,
                                  .kinds_begun = activity->kinds_begun};
}

void list_as_active(struct trace *trace, uint32_t thread);

/* spans.c. `floor` keeps a search off the frames of an interrupted interrupt. */
void span_begin(struct trace *trace, uint32_t thread, size_t floor,
                const struct trace_event *event);
bool span_end(struct trace *trace, uint32_t thread, size_t floor, const struct trace_event *event);
void span_close_innermost(struct trace *trace, uint32_t thread, int64_t time, bool whole);
void spans_cut(struct trace *trace, uint32_t thread, size_t floor, int64_t time);
void spans_abandon(struct trace *trace, enum site_kind kind, int64_t time);

/* schedule.c */
void schedule_charge(struct trace *trace, const struct trace_event *event);
struct recorder_stay *schedule_recorder_stay(struct trace *trace, struct core *core);
void schedule_switch_out(struct trace *trace, uint8_t cpu, uint8_t state, uint32_t successor);
void schedule_switch_in(struct trace *trace, uint8_t cpu, uint32_t thread, uint8_t leaving_state);
void schedule_ready(struct trace *trace, uint8_t cpu, uint32_t thread);
void schedule_stop(struct trace *trace, uint8_t cpu, uint32_t thread, uint8_t state);
/* Moves the part of an interrupt that is outside its hooks away from the code it interrupted. */
void schedule_take_for_interrupt(struct trace *trace, uint8_t cpu, double ns);
void schedule_enter_interrupt(struct trace *trace, const struct trace_event *event);
void schedule_exit_interrupt(struct trace *trace, const struct trace_event *event);
void schedule_end_interrupts(struct trace *trace, uint8_t cpu);
void schedule_forget(struct trace *trace, uint8_t cpu);
void schedule_begin_gap(struct trace *trace, uint8_t cpu);
void schedule_forget_states(struct trace *trace);
void schedule_take_for_sums(struct trace *trace, uint8_t cpu, double ns);
void schedule_hide(struct trace *trace, uint8_t cpu);
void schedule_reveal_interrupt(struct trace *trace, const struct trace_event *event);
void schedule_note_estimate(struct trace *trace, uint8_t cpu, double ns);

#endif

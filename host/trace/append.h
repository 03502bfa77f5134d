/* How importers fill a trace: they describe what happened, in time order, and the trace works out
 * spans, runs, thread states and cpu time, the same way for every format. */
#ifndef TRACE_APPEND_H
#define TRACE_APPEND_H

#include "trace/trace.h"

enum event_type {
    EVENT_NOTHING,         /* a record that only shows that time has passed */
    EVENT_BEGIN,           /* subject: a site */
    EVENT_END,             /* subject: the site, or NO_INDEX for the innermost of kind `detail`;
                              `failed` */
    EVENT_MARK,            /* subject: a site; values */
    EVENT_POINT,           /* subject: a series; real */
    EVENT_INTERRUPT_ENTER, /* subject: a site; real: ns of the interrupt that precede its hook */
    EVENT_INTERRUPT_EXIT,  /* real: ns of the interrupt that follow its hook */
    EVENT_INTERRUPTS_OVER, /* no interrupt is running; any still open has lost its exit */
    EVENT_SWITCH_OUT,      /* detail: the state that the running thread leaves in */
    EVENT_SWITCH_IN,       /* subject: a thread; detail: as above, if one was still running;
                              values: ns of the switching exception before and after its hook */
    EVENT_READY,           /* subject: a thread */
    EVENT_STOP,            /* subject: a thread that is not running; detail: its new state */
    EVENT_WAIT,            /* the running thread is about to leave in state `detail`; subject: the
                                         kernel site that it blocks at, or NO_INDEX */
    EVENT_WAIT_TIMEOUT,    /* detail: the enum wait_timeout of the wait just stated */
    EVENT_PRIORITY,        /* subject: a thread; values[0]; detail: whether that is negated */
    EVENT_CONTEXT,         /* after a start or a gap: thread `subject` runs, under `detail`
                              interrupts whose entry was not seen */
    EVENT_GAP,             /* ends now; detail: enum gap_cause; values[0]: events lost;
 values[1]: whether it goes on with a freeze that has its gap */
    EVENT_GAP_BEGINS,      /* at the CPU's latest event; this matters while other CPUs go on */
    EVENT_SWITCHES_OFF,    /* the states of threads that do not run are no longer known */
    EVENT_CUT,             /* open spans of kind `detail` will get no end */
    EVENT_OVERHEAD,        /* real: ns that the recorder took since the last event */
    EVENT_RECORDER_ENTER,  /* the running context is the recorder's until the matching exit */
    EVENT_RECORDER_EXIT,
    EVENT_TAKEN,    /* real: ns since the last event that a period accounts for */
    EVENT_HIDE,     /* the same, and the running thread leaves by a summed switch */
    EVENT_REVEAL,   /* summed interrupt `subject` is shown from now on; values: the ns since its
                       entry, and its own part of those */
    EVENT_ESTIMATE, /* real: ns of the overhead since the last event that are only estimated */
};

/* The `detail` of EVENT_OVERHEAD and EVENT_RECORDER_ENTER. */
enum recorder_place {
    RECORDER_INLINE,
    RECORDER_THREAD,
};

/* The `detail` of an EVENT_END that closes the innermost span, whatever it is. */
#define ANY_SITE_KIND SITE_KIND_COUNT

struct trace_event {
    int64_t time; /* ns on the target's clock; one that steps back is held at the latest */
    union {
        int64_t values[2];
        double real;
    };
    float cost_before, cost_after; /* ns that recording this took, either side of its stamp */
    uint32_t thread;               /* where it happened; NO_INDEX for whatever runs on `cpu` */
    uint32_t subject;
    args_id args;
    uint8_t type, detail, cpu;
    bool failed;
};

void trace_append(struct trace *trace, const struct trace_event *event);

struct trace_place {
    int64_t time; /* on the trace's timeline */
    uint32_t thread;
};

/* Where a mark would go now on a CPU that has had an event. */
struct trace_place trace_here(struct trace *trace, uint8_t cpu);

/* How many times what runs there has entered the recorder, and not yet left it. */
uint32_t trace_recorder_depth(struct trace *trace, uint8_t cpu);

/* For marks whose place was settled late. They are in time order, and none is in the future. */
void trace_insert_marks(struct trace *trace, const struct trace_mark *marks, size_t count);

/* Cuts whatever is open. The next event starts a new boot, at `first_byte` of the input. */
void trace_reset(struct trace *trace, uint64_t first_byte);

/* The boot that the next event belongs to, for an importer to note its clock and firmware. */
struct trace_boot *trace_current_boot(struct trace *trace);

/* Ends the input. Spans still open become incomplete. */
void trace_finish(struct trace *trace);

#endif

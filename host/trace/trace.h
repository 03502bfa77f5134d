/* The one in-memory model. Importers fill it through trace/append.h; everything else reads it.
 *
 * Times are nanoseconds on one timeline, which is 0 at the first event and lays the boots end to
 * end. Tables refer to each other by index, with NO_INDEX for none. Rows are only ever appended,
 * and a span or run is final once it has ended; the rare exception raises `revision`.
 * Saved files hold the numbers of these enums, so a new member goes last. */
#ifndef TRACE_TRACE_H
#define TRACE_TRACE_H

#include "base/error.h"
#include "base/map.h"
#include "base/pool.h"
#include "base/vec.h"
#include "trace/kinds.h"
#include "trace/memory_map.h"
#include "trace/profile.h"

#define TRACE_MAX_CPUS 256
#define TRACE_MAX_DEPTH 4096 /* spans open at once on one thread */
#define TRACE_MAX_THREADS 100000
#define TRACE_MAX_DEADLINES 2000
#define TRACE_MAX_TIME (INT64_C(1) << 62) /* 146 years */

typedef uint32_t text_id; /* in trace.texts; 0 is "" */
typedef uint32_t args_id; /* see trace/args.h; 0 is none */

/* With the name, these fields are a site's identity. Leave those of other kinds 0. */
struct site_key {
    uint64_t address; /* function: its address; interrupt: its number; kernel: the object */
    uint32_t kind;
    text_id name;             /* layer: the operator; function and inference: may be "" */
    uint32_t model;           /* inference and layer */
    uint32_t subgraph, index; /* layer; a flow has an index too */
    uint32_t binary;          /* function in a sampled process: 1 + its index in profile.binaries */
    uint32_t source;          /* see trace/sources.h; it stays last, as padding may follow it */
};

struct trace_site {
    struct site_key key;
    text_id value_names[2];          /* of its marks' values; 0 where there is no such value */
    uint32_t first_span, first_mark; /* none of its instances comes before these */
    uint64_t orphan_ends;            /* ends that came with no beginning */
    uint32_t spans_begun;            /* only a guide to sizes, as spans may move to another site */
    bool has_unknown_cpu; /* in an instance, the estimated cost of shed events exceeds the rest */
};

enum span_flag {
    SPAN_OPEN = 1,       /* still running; `end`, `cpu` and `self` are not set */
    SPAN_INCOMPLETE = 2, /* cut by a gap, a reset or the end; kept out of the statistics */
};

/* Spans are in order of start, a parent before its children. Those of one thread nest. */
struct trace_span {
    int64_t start, end;
    int64_t cpu, self;
    uint32_t site, thread, parent;
    args_id begin_args, end_args;
    uint16_t depth;
    uint8_t flags;
    bool failed; /* an inference that ended in an error, and so is incomplete too */
};

struct trace_mark {
    int64_t time;
    int64_t values[2];
    uint32_t site, thread;
    args_id args;
};

enum thread_state {
    THREAD_UNKNOWN, /* in a gap, or switched out for a reason that the trace does not give */
    THREAD_RUNNING,
    THREAD_READY,
    THREAD_BLOCKED,
    THREAD_ASLEEP,
    THREAD_SUSPENDED,
    THREAD_EXITED,
    THREAD_STATE_COUNT
};

enum wait_timeout {
    TIMEOUT_UNKNOWN,
    TIMEOUT_NEVER,
    TIMEOUT_LIMITED
};

/* A state lasts until the thread's next one. */
struct trace_state {
    int64_t time;
    /* Ready: the thread that woke or preempted it. Blocked: the kernel site it waits at. */
    uint32_t cause;
    uint8_t state;
    uint8_t cpu;
    bool woken;      /* ready after a wait, and not by preemption */
    uint8_t timeout; /* of a blocked state: enum wait_timeout */
};

struct trace_priority {
    int64_t time;
    int32_t priority; /* lower is more urgent */
};

/* A thread, or the interrupts of one CPU. The same id in a later boot is the same thread.
 * See trace/lives.h for an id that is used again. */
struct trace_thread {
    uint64_t id; /* its address or tid; for interrupts, the CPU's number */
    uint32_t process;
    uint32_t source; /* see trace/sources.h */
    text_id name;    /* may be ""; see trace_thread_name() */
    bool is_interrupts, is_idle, is_recorder;
    bool is_all_threads;    /* it stands in for them while their switches are not recorded */
    bool is_later;          /* an earlier row has the same id */
    bool negates_priority;  /* its kernel's own numbers are those of `priorities`, negated */
    bool has_exited;        /* so its id may go to another */
    uint32_t earlier_lives; /* threads of its kind that the row holds besides the latest */
    uint64_t stack_base, stack_size; /* 0 when unknown */
    VEC(struct trace_state) states;
    VEC(struct trace_priority) priorities;
};

struct trace_process {
    uint64_t id;
    text_id name;
};

/* One stay of a thread on a CPU. The thread's own cpu time is the length less the four parts. */
struct trace_run {
    int64_t start, end; /* the last run of a CPU grows as events arrive */
    int64_t interrupts;
    int64_t recorder;        /* the recorder's cost in this thread and in those interrupts */
    int64_t recorder_thread; /* the recorder's own thread, which gets no runs */
    int64_t summed;          /* what the periods account for */
    uint32_t thread;
};

/* A time in which the target added up interrupts, switches or both, and sent no single ones. */
struct trace_period {
    int64_t start, end;
    int64_t interrupts, recorder; /* in all, beyond the runs' */
    bool for_link, for_budget;    /* with neither, only muted interrupts are summed */
    bool has_switches;
};

/* What an interrupt or a thread had in a period, beyond its spans and runs. These are in the order
 * of their periods, and the last may belong to one that has no row yet. */
struct trace_sum {
    uint64_t count; /* of the interrupts, or of the switches to the thread */
    int64_t cpu, longest;
    uint32_t period;
    uint32_t site, thread; /* one of them is NO_INDEX */
};

enum lockout_kind {
    LOCKOUT_INTERRUPTS,
    LOCKOUT_SCHEDULER,
    LOCKOUT_KIND_COUNT
};

/* A thread ran with interrupts or the scheduler locked. See trace/lockouts.h. */
struct trace_lockout {
    int64_t start, end;
    uint32_t thread, site;
    uint8_t kind, cpu;
};

enum crash_kind {
    CRASH_FAULT,
    CRASH_STACK_OVERFLOW,
    CRASH_RESET,             /* by the watchdog or the like; `time` is the last that is known */
    CRASH_UNEXPLAINED_RESET, /* the same, but someone may have pressed the button */
    CRASH_KIND_COUNT
};

struct trace_crash {
    int64_t time;
    text_id reason;
    uint32_t thread;
    uint8_t kind;
    bool survived;     /* the application ran on */
    uint64_t pc, link; /* registers, or 0 */
};

/* A word of a crash's stack that may be a return address. */
struct trace_stack_word {
    uint64_t address;
    uint32_t crash, offset; /* in bytes above the stack pointer */
};

/* A crash's calls as its ELF gives them, from the function that is to blame outwards. */
struct trace_crash_frame {
    uint32_t crash;
    text_id function, file;
    uint32_t line;
};

struct trace_cpu {
    VEC(struct trace_run) runs;
    uint32_t interrupts; /* the thread that holds its interrupt spans, or NO_INDEX */
};

struct trace_point {
    int64_t time;
    double value;
};

struct trace_series {
    enum series_kind kind;
    text_id name; /* may be ""; see trace_series_name() */
    uint64_t address;
    uint64_t size, peak; /* of a region; the peak as the target states it, or 0 */
    uint32_t thread;     /* a stack's owner */
    VEC(struct trace_point) points;
};

/* One model's allocation in one arena. What is not known is 0. See trace/arenas.h. */
struct trace_arena {
    uint64_t address;
    uint32_t model, size, persistent, scratch, minimum;
    int32_t status;
};

/* A tensor, a scratch buffer or a share of the persistent part. See trace/layouts.h. */
struct trace_entry {
    uint32_t model;
    uint32_t kind, number; /* enum entry_kind, and which one of that kind */
    uint32_t offset, size;
};

struct model; /* model/model.h */

struct trace_model {
    uint64_t id;
    uint32_t source;     /* see trace/sources.h */
    text_id name;        /* may be ""; see trace_model_name() */
    text_id stated_name; /* once its description has given it a better one */
    text_id runtime;     /* "TFLite Micro", "microTVM" or "" */
    uint64_t address;
    uint32_t fingerprint; /* 0 when unknown, as are the figures of its latest arena */
    uint32_t arena_size, arena_persistent, arena_scratch, arena_minimum;
    uint64_t arena_address;
    int32_t arena_status;                  /* of an allocation that failed, or 0 */
    uint32_t layout_entries, layout_check; /* of the whole layout, as the target states them */
    VEC(struct trace_entry) layout;        /* those that have come */
    struct model *description;             /* NULL until a model is attached */
    void (*free_description)(struct model *);
};

/* Totals that the target kept itself, in place of function events. */
struct trace_function_total {
    uint32_t site, boot;
    uint64_t calls;
    int64_t cpu, self;
};

/* The firmware as its stream describes it; docs/wire-format.md has the fields' meaning. */
struct trace_firmware {
    uint64_t code_anchor, data_anchor, image_start;
    uint32_t image_size, image_sum;
};

struct trace_boot {
    int64_t start, end;
    int64_t device_start;                          /* what the target's clock read at `start` */
    uint64_t first_byte;                           /* where it starts in the input */
    uint64_t clock_hz, cpu_hz;                     /* 0 when unknown */
    struct trace_firmware firmware;                /* zeroed when unknown */
    int64_t shortest_lockouts[LOCKOUT_KIND_COUNT]; /* that the target records, or 0 for none */
};

/* See trace/sources.h. */
struct trace_source {
    text_id name;
    uint32_t first_cpu;
};

enum alignment {
    ALIGNED_BY_NOTHING,
    ALIGNED_AS_REFERENCE, /* others were fitted to its sync marks */
    ALIGNED_BY_CLOCK,     /* its own clock is the shared counter */
    ALIGNED_BY_COUNTER,
    ALIGNED_BY_MARKS,
    ALIGNMENT_COUNT
};

/* Where one boot of a source lies in a merged trace. These are by source, and then by time. */
struct trace_placement {
    int64_t start, end;
    int64_t device_start; /* what the source's clock read at `start` */
    int64_t drift_ppb;    /* by which that clock runs faster than the trace's */
    int64_t error;        /* against what it was aligned with; -1 when unknown */
    uint64_t clock_hz, cpu_hz;
    uint32_t source;
    uint32_t points, strays; /* the marks or readings that were fitted, and those left out */
    uint8_t alignment;
};

enum gap_cause {
    GAP_DROPPED,      /* the ring was full */
    GAP_FUNCTIONS,    /* only function events were dropped, to keep room for the others */
    GAP_MISSING,      /* packets were overwritten, or lost on the way */
    GAP_DAMAGE,       /* bytes could not be read */
    GAP_FROZEN,       /* recording was stopped, on request or by a fatal error */
    GAP_KERNEL_CALLS, /* as GAP_FUNCTIONS, and kernel calls too */
    GAP_VALUES,       /* and marks and counters too */
    GAP_CAUSE_COUNT
};

/* Whether spans, switches and interrupts went on being recorded. */
static inline bool gap_is_partial(enum gap_cause cause)
{
    return cause == GAP_FUNCTIONS || cause == GAP_KERNEL_CALLS || cause == GAP_VALUES;
}

struct trace_gap {
    int64_t start, end;
    uint64_t events; /* 0 when the format cannot tell */
    enum gap_cause cause;
    uint32_t cpu;
};

/* See trace/flows.h. */
struct trace_deadline {
    int64_t time;
    text_id name;
};

struct trace_symbol {
    uint64_t address; /* as the trace has it */
    text_id name, file;
    uint32_t line;
};

struct trace {
    struct pool texts, args;
    VEC(struct trace_site) sites;
    VEC(struct trace_span) spans;
    VEC(struct trace_mark) marks; /* in time order, as are states, runs and points */
    VEC(struct trace_thread) threads;
    VEC(struct trace_process) processes;
    VEC(struct trace_cpu) cpus;
    VEC(struct trace_series) series;
    VEC(struct trace_model) models;
    VEC(struct trace_arena) earlier_arenas;
    VEC(struct trace_function_total) function_totals;
    VEC(struct trace_boot) boots;
    VEC(struct trace_source) sources;
    VEC(struct trace_placement) placements;
    VEC(struct trace_gap) gaps;
    VEC(struct trace_period) periods;
    VEC(struct trace_sum) sums;
    VEC(struct trace_lockout) lockouts;
    VEC(struct trace_crash) crashes;
    VEC(struct trace_stack_word) stack_words;   /* by crash, and then by offset */
    VEC(struct trace_crash_frame) crash_frames; /* by crash */
    VEC(struct trace_symbol) symbols;
    VEC(struct trace_deadline) deadlines;
    VEC(text_id) warnings;
    struct memory_map memory_map;
    struct trace_profile profile;

    const char *format;         /* for people, such as "Zephyr CTF" */
    uint64_t events;            /* records decoded; the importer counts them */
    uint64_t lost_events;       /* the sum over the gaps */
    uint64_t damaged_bytes;     /* the importer counts them */
    uint64_t static_ram;        /* bytes outside the sampled regions; 0 when unknown */
    bool has_scheduler;         /* thread switches are known, or there is only one thread */
    bool has_costs;             /* the recorder's own cost is known and taken out */
    bool has_unseen_interrupts; /* whose time stays in that of the code they interrupt */
    bool has_roles;    /* the input states them, so a thread's name says nothing of its role */
    uint32_t revision; /* rises when finished rows change: whoever resumes must start over */

    /* Once set, nothing more is added, and functions that return an index return NO_INDEX. */
    bool failed;
    struct error failure;

    struct pool site_keys, series_keys, thread_keys;
    struct map processes_by_id, models_by_id, symbols_by_address;
    struct trace_builder *builder;
};

struct trace *trace_new(void); /* NULL when out of memory */
void trace_free(struct trace *trace);

/* Both return NO_INDEX, for the functions below to pass on. */
uint32_t trace_fail(struct trace *trace, const char *format, ...) PRINTF_LIKE(2, 3);
uint32_t trace_no_memory(struct trace *trace);

/* The same warning is kept once, and only the first hundred: sum up repeated faults in one. */
void trace_warn(struct trace *trace, const char *format, ...) PRINTF_LIKE(2, 3);

/* `text` ends at its first NUL or after `size` bytes. Gives 0 on failure. */
text_id trace_intern(struct trace *trace, const char *text, size_t size);
text_id trace_intern_string(struct trace *trace, const char *text);

static inline const char *trace_text(const struct trace *trace, text_id id)
{
    return pool_bytes(&trace->texts, id);
}

/* Each of these finds its row or adds it. */
uint32_t trace_site(struct trace *trace, struct site_key key);
uint32_t trace_process(struct trace *trace, uint64_t id);
uint32_t trace_thread(struct trace *trace, uint64_t process_id, uint64_t id);
uint32_t trace_interrupt_thread(struct trace *trace, uint32_t cpu);
uint32_t trace_series(struct trace *trace, enum series_kind kind, text_id name, uint64_t address);
uint32_t trace_owned_series(struct trace *trace, enum series_kind kind, text_id name,
                            uint64_t address, uint32_t thread);
uint32_t trace_model(struct trace *trace, uint64_t id);

/* Always adds a row, which trace_thread() does not find. */
uint32_t trace_later_thread(struct trace *trace, uint64_t process_id, uint64_t id);

/* Both apply backwards too. */
void trace_name_thread(struct trace *trace, uint32_t thread, text_id name);
void trace_state_role(struct trace *trace, uint32_t thread, bool is_idle, bool is_recorder);

/* For the importer of a format that has no roles, once it has named a thread. Only Anemo's own
 * first formats can hold the recorder's. Does nothing once any role has been stated. */
void trace_guess_role(struct trace *trace, uint32_t thread, bool may_be_recorder);

/* The least urgent that it had, since an inherited one is not its own. INT32_MIN if it has none. */
int32_t trace_own_priority(const struct trace_thread *thread);

/* For a name that arrives late: every instance of `from` becomes one of `into`. */
void trace_merge_site(struct trace *trace, uint32_t from, uint32_t into);
void trace_merge_series(struct trace *trace, uint32_t from, uint32_t into);

void trace_add_symbol(struct trace *trace, struct trace_symbol symbol);
const struct trace_symbol *trace_find_symbol(const struct trace *trace, uint64_t address);

/* Sums of times stop at the largest value, as nested spans of a damaged trace could pass it. */
static inline void add_time(int64_t *total, int64_t time)
{
    if (__builtin_add_overflow(*total, time, total))
        *total = INT64_MAX;
}

static inline bool series_is_region(const struct trace_series *series)
{
    return series_kinds[series->kind].is_region;
}

static inline int64_t trace_end(const struct trace *trace)
{
    return trace->boots.count ? VEC_LAST(&trace->boots)->end : 0;
}

static inline bool trace_is_only_sampled(const struct trace *trace)
{
    return trace->profile.events.count && !trace->spans.count;
}

/* No ELF has named it. Its address is the pc in a sample's innermost frame, and in any other the
 * return address. */
static inline bool trace_location_is_bare(const struct trace *trace,
                                          const struct trace_location *location)
{
    return location->address && !trace->sites.items[location->site].key.binary;
}

static inline int64_t trace_run_cpu(const struct trace_run *run)
{
    int64_t own = run->end - run->start - run->interrupts - run->recorder - run->recorder_thread -
                  run->summed;
    return MAX(own, 0);
}

#endif

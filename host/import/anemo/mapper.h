/* What each record means for the trace. Packets and records must come in time order. */
#ifndef IMPORT_ANEMO_MAPPER_H
#define IMPORT_ANEMO_MAPPER_H

#include "base/out.h"
#include "import/anemo/console.h"
#include "import/anemo/dictionary.h"
#include "trace/append.h"
#include "wire/ledger.h"

struct mapper_cpu {
    bool started;
    bool from_host; /* this packet is a debugger's */
    uint32_t thread, interrupt_depth;
    bool unsure;          /* see PACKET_UNSURE */
    bool after_gap;       /* and no event since: time "since the previous record" is in the gap */
    bool in_gap;          /* its next packet follows one */
    bool was_frozen;      /* since its last gap, which explains the next */
    bool in_stretch;      /* the recorder has had the CPU... */
    int64_t stretch_from; /* ...since then */
    int64_t called_at;    /* when the latest event was asked for, before any such stretch */
    uint32_t crash;       /* 1 + its latest, until the application is seen to run on; or 0 */
    uint32_t first_crash; /* the same for the earliest since then */
    uint32_t crash_reason;
    uint32_t sampled_slot, sampled_slots; /* the innermost of its latest sample, and their count */
};

/* See lone_work.c. */
struct lone_work {
    uint32_t submitted; /* by the latest record, or 0 */
    size_t queue_count;
    struct woken_queue {
        uint32_t thread, item;
        bool has_begun, waits_for_object;
    } queues[8];
};

/* What holds for one boot. */
struct mapper_boot {
    bool started, has_classes, frozen;
    bool cpu_rate_varies, has_told_reset, negates_priorities;
    bool is_in_unseen_period; /* the capture may have begun while totals were being added up */
    bool has_threads;         /* other than thread 0 */
    uint32_t classes;
    uint32_t frees;           /* as the latest record of an allocator counted them */
    uint64_t lost_at_frees;   /* the trace's lost events at that record */
    uint64_t summed_switches; /* since the last `summing` record */
    struct {
        float before, after;
    } costs[ANEMO_COST_NONE + 1];
    struct map function_totals; /* address: a row of the trace's */
    struct map flow_deadlines;  /* key: its latest, in microseconds */
    struct map threads;         /* id: the row of the latest thread to have it */
    struct lone_work lone_work;
    struct mapper_cpu cpus[TRACE_MAX_CPUS];
};

/* Set `trace`, `dictionary.trace` and `console.trace` in a zeroed one. */
struct mapper {
    struct trace *trace;
    struct dictionary dictionary;
    struct mapper_boot boot;
    uint32_t clock_hz;
    int64_t now; /* of the latest record, which was on `cpu` */
    uint8_t cpu;
    bool saw_switch, saw_threads, has_unseen_preemption;
    uint8_t version; /* of the latest packet */
    struct console_lines console;
    struct out early_console;
};

void mapper_begin_boot(struct mapper *mapper, const struct packet *first);

/* Takes in the names, costs and models of a packet ahead of its turn. */
void mapper_look_ahead(struct mapper *mapper, const struct packet *packet,
                       const struct records *records);

/* The CPU's next packet follows a gap, in which other CPUs may have events. */
void mapper_expect_gap(struct mapper *mapper, uint8_t cpu);

void mapper_begin_packet(struct mapper *mapper, const struct packet *packet,
                         const struct ledger_entry *entry);
void mapper_add(struct mapper *mapper, uint8_t cpu, const struct record *records, size_t count);

/* Console text that came outside any packet. */
void mapper_console(struct mapper *mapper, const char *text, size_t size);

void mapper_finish(struct mapper *mapper);
void mapper_free(struct mapper *mapper);

/* The rest is shared by the mapper's own files. */

static inline struct trace_event mapper_event(const struct mapper *mapper, enum event_type type)
{
    return (struct trace_event){.time = mapper->now,
                                .thread = NO_INDEX,
                                .subject = NO_INDEX,
                                .type = (uint8_t)type,
                                .cpu = mapper->cpu};
}

/* mapper.c */
void mapper_cut(struct mapper *mapper, enum site_kind kind);
void mapper_catch_up(struct mapper *mapper, uint32_t thread);
void mapper_add_shed(struct mapper *mapper, const struct record *record);
void mapper_apply_info(struct mapper *mapper, uint32_t classes, uint8_t status);

/* threads.c. Each gives a row, or NO_INDEX once the trace has failed. */
uint32_t mapper_thread(struct mapper *mapper, uint32_t id); /* the latest, though it has ended */
uint32_t mapper_begin_thread(struct mapper *mapper, uint32_t id);

/* For a record that shows a thread to be alive. If the latest has ended, its successor's birth was
 * lost, or the stream is of version 1, which has none. */
uint32_t mapper_living_thread(struct mapper *mapper, uint32_t id);
void mapper_name_thread(struct mapper *mapper, uint32_t id, const char *text);
void mapper_end_threads(struct mapper *mapper); /* once the trace has ended the boot */

/* totals.c */
void mapper_add_summed(struct mapper *mapper, const struct record *record);

/* handlers.c */
enum site_kind mapper_handler_kind(struct ctf_value stated);
uint32_t mapper_handler_site(struct mapper *mapper, const struct record *record);
void mapper_watch_lockouts(struct mapper *mapper, const union record_fields *fields);
void mapper_add_lockout(struct mapper *mapper, const struct record *record);

/* allocations.c */
void mapper_add_allocation(struct mapper *mapper, const struct record *record,
                           struct trace_event *event);

/* lone_work.c. They go around each record while there is such work, and after each kernel call. */
void mapper_before_lone_work(struct mapper *mapper, const struct record *record);
void mapper_after_lone_work(struct mapper *mapper, const struct record *record);

/* samples.c */
void mapper_add_sample(struct mapper *mapper, struct ctf_value bytes, struct trace_place place);

/* flows.c */
void mapper_add_flow(struct mapper *mapper, const struct record *record, struct trace_event *event);

/* layouts.c */
void mapper_add_layout(struct mapper *mapper, struct ctf_value bytes);

/* crashes.c */
void mapper_add_crash(struct mapper *mapper, const struct record *record);
void mapper_survive(struct mapper *mapper); /* the application runs on this CPU */

/* meaning.c. mapper_interpret() fills in an event that so far has only its time and costs.
 * It gives false if that leaves nothing to append. */
void mapper_describe(struct mapper *mapper, const struct record *record);
bool mapper_interpret(struct mapper *mapper, const struct record *record,
                      struct trace_event *event);

#endif

/* What surrounds the events: boots, gaps, the running context and the recorder's own time. */
#include "import/anemo/mapper.h"

#include <inttypes.h>

#include "base/units.h"

/* Stands in for all threads while their switches are not recorded. No real id is so large. */
#define ALL_THREADS_ID (UINT64_C(1) << 32)

#define ALL_INTERRUPTS "all interrupts"

static struct mapper_cpu *current_cpu(struct mapper *mapper)
{
    return &mapper->boot.cpus[mapper->cpu];
}

static void append(struct mapper *mapper, enum event_type type, uint8_t detail)
{
    struct trace_event event = mapper_event(mapper, type);
    event.detail = detail;
    trace_append(mapper->trace, &event);
}

/* The recorder speaks several times about one freeze, and all but the first go on with it. */
static void append_gap(struct mapper *mapper, enum gap_cause cause, uint32_t events, bool goes_on)
{
    struct trace_event event = mapper_event(mapper, EVENT_GAP);
    event.detail = (uint8_t)cause;
    event.values[0] = events;
    event.values[1] = goes_on;
    trace_append(mapper->trace, &event);
}

void mapper_cut(struct mapper *mapper, enum site_kind kind)
{
    append(mapper, EVENT_CUT, (uint8_t)kind);
}

static uint32_t visible_thread(struct mapper *mapper)
{
    struct trace *trace = mapper->trace;
    const struct mapper_boot *boot = &mapper->boot;
    if (!boot->has_threads || !boot->has_classes || boot->classes & ANEMO_CLASS_THREADS)
        return mapper_living_thread(mapper, current_cpu(mapper)->thread);
    if (mapper->saw_switch)
        trace_warn(trace, "thread switches were switched off for a while; spans of that time are "
                          "under \"all threads\", and their cpu time includes other threads");
    uint32_t thread = trace_thread(trace, 0, ALL_THREADS_ID + mapper->cpu);
    trace_name_thread(trace, thread, trace_intern_string(trace, "all threads"));
    if (thread != NO_INDEX)
        trace->threads.items[thread].is_all_threads = true;
    return thread;
}

static void append_context(struct mapper *mapper)
{
    struct trace_event event = mapper_event(mapper, EVENT_CONTEXT);
    event.subject = visible_thread(mapper);
    event.detail = (uint8_t)MIN(current_cpu(mapper)->interrupt_depth, UINT8_MAX);
    trace_append(mapper->trace, &event);
}

static bool is_followed(const struct mapper_cpu *cpu)
{
    return cpu->started && !cpu->in_gap && !cpu->was_frozen;
}

/* A thread can be taken up here before the CPU that it leaves records its own switch. */
void mapper_catch_up(struct mapper *mapper, uint32_t thread)
{
    struct trace_event event = mapper_event(mapper, EVENT_NOTHING);
    for (size_t i = 0; i < mapper->trace->cpus.count; i++) {
        const struct mapper_cpu *cpu = &mapper->boot.cpus[i];
        event.cpu = (uint8_t)i;
        if (i != mapper->cpu && cpu->thread == thread && is_followed(cpu))
            trace_append(mapper->trace, &event);
    }
}

void mapper_expect_gap(struct mapper *mapper, uint8_t cpu)
{
    if (!mapper->boot.cpus[cpu].started || mapper->boot.cpus[cpu].in_gap)
        return;
    mapper->boot.cpus[cpu].in_gap = true;
    struct trace_event event = mapper_event(mapper, EVENT_GAP_BEGINS);
    event.cpu = cpu;
    trace_append(mapper->trace, &event);
}

static void lose_sight_of_threads(struct mapper *mapper)
{
    uint8_t speaker = mapper->cpu;
    for (size_t i = 0; i < mapper->trace->cpus.count; i++) {
        mapper->cpu = (uint8_t)i;
        if (i == speaker || is_followed(current_cpu(mapper)))
            append_context(mapper);
    }
    mapper->cpu = speaker;
    append(mapper, EVENT_SWITCHES_OFF, 0);
}

static void end_interrupts(struct mapper *mapper)
{
    append(mapper, EVENT_INTERRUPTS_OVER, 0);
    current_cpu(mapper)->interrupt_depth = 0;
}

static void cut_classes(struct mapper *mapper, uint32_t classes)
{
    static const uint32_t classes_of_kind[SITE_KIND_COUNT] = {
        [SITE_SCOPE] = ANEMO_CLASS_SCOPES,
        [SITE_FUNCTION] = ANEMO_CLASS_FUNCTIONS,
        [SITE_INTERRUPT] = ANEMO_CLASS_INTERRUPTS,
        [SITE_INFERENCE] = ANEMO_CLASS_INFERENCES,
        [SITE_LAYER] = ANEMO_CLASS_LAYERS,
        [SITE_WORK] = ANEMO_CLASS_HANDLERS,
        [SITE_TIMER] = ANEMO_CLASS_HANDLERS,
        [SITE_KERNEL] = ANEMO_CLASS_SYNC | ANEMO_CLASS_QUEUES | ANEMO_CLASS_WORK |
                        ANEMO_CLASS_HEAPS | ANEMO_CLASS_SYSCALLS | ANEMO_CLASS_POWER,
    };
    for (enum site_kind kind = 0; kind < SITE_KIND_COUNT; kind++) {
        if (classes & classes_of_kind[kind])
            mapper_cut(mapper, kind);
    }
    if (classes & ANEMO_CLASS_INTERRUPTS)
        end_interrupts(mapper);
}

static void warn_of_status(struct trace *trace, uint8_t status)
{
    static const struct {
        enum anemo_status bit;
        const char *text;
    } warnings[] = {
        {ANEMO_STATUS_DEAD_CLOCK, "the target's clock does not run, so its times mean nothing; "
                                  "start the clock before anemo_start(), or choose another"},
        {ANEMO_STATUS_FROZEN, "recording was frozen on the target; what happened while it was "
                              "frozen is neither in the trace nor counted as lost"},
        {ANEMO_STATUS_UNSEEN_INTERRUPTS,
         "cpu times include the interrupts that the recorder has no hook for, such as zero-latency "
         "ones; compare a span's minimum with its mean, or measure with those interrupts off"},
        {ANEMO_STATUS_UNNUMBERED_INTERRUPTS,
         "this target does not say which interrupt runs, so all are in the row \"" ALL_INTERRUPTS
         "\"; put a scope in a handler to tell it apart"},
        {ANEMO_STATUS_CLOCK_DISTURBED,
         "something stopped or set the recorder's clock, so times around that moment may be wrong; "
         "keep debuggers and the application off the cycle counter, or choose another clock"},
        {ANEMO_STATUS_EVENTS_ABOVE_LOCK,
         "events of an interrupt that runs above the recorder's lock, such as a zero-latency one, "
         "were left out; record them from a thread or an ordinary interrupt"},
    };
    for (size_t i = 0; i < COUNT_OF(warnings); i++) {
        if (status & warnings[i].bit)
            trace_warn(trace, "%s", warnings[i].text);
    }
}

static void apply_status(struct mapper *mapper, uint8_t status)
{
    bool frozen = status & ANEMO_STATUS_FROZEN;
    warn_of_status(mapper->trace, status);
    mapper->has_unseen_preemption |= (status & ANEMO_STATUS_UNSEEN_PREEMPTION) != 0;
    mapper->trace->has_unseen_interrupts |= (status & ANEMO_STATUS_UNSEEN_INTERRUPTS) != 0;
    mapper->boot.negates_priorities = status & ANEMO_STATUS_NEGATED_PRIORITIES;
    if (status & ANEMO_STATUS_UNNUMBERED_INTERRUPTS)
        dictionary_name(&mapper->dictionary, ANEMO_NAME_INTERRUPT, 0, ALL_INTERRUPTS);
    if (frozen || mapper->boot.frozen)
        append_gap(mapper, GAP_FROZEN, 0, mapper->boot.frozen);
    if (!frozen && mapper->boot.frozen) {
        append_context(mapper);
        mapper_survive(mapper);
    }
    for (size_t i = 0; frozen && i < COUNT_OF(mapper->boot.cpus); i++)
        mapper->boot.cpus[i].was_frozen = true;
    mapper->boot.frozen = frozen;
}

void mapper_apply_info(struct mapper *mapper, uint32_t classes, uint8_t status)
{
    struct mapper_boot *boot = &mapper->boot;
    apply_status(mapper, status);
    if (boot->frozen)
        return; /* it then states no class at all */
    uint32_t changed = boot->has_classes ? boot->classes ^ classes : 0;
    boot->classes = classes;
    boot->has_classes = true;
    cut_classes(mapper, changed & ~classes);
    if (changed & ANEMO_CLASS_THREADS && boot->has_threads) {
        cut_classes(mapper, ANEMO_CLASS_ALL & ~ANEMO_CLASS_INTERRUPTS);
        if (!(classes & ANEMO_CLASS_THREADS))
            lose_sight_of_threads(mapper);
    }
}

void mapper_console(struct mapper *mapper, const char *text, size_t size)
{
    if (!size)
        return;
    if (!mapper->boot.started) {
        out_bytes(&mapper->early_console, text, size);
        return;
    }
    console_lines_add(&mapper->console, text, size, trace_here(mapper->trace, mapper->cpu));
    if (mapper->version < 2) /* which has no `console_line` */
        console_lines_stop_waiting(&mapper->console);
}

/* `next` is the first packet of the boot that follows, or NULL. */
static void end_boot(struct mapper *mapper, const struct packet *next)
{
    if (mapper->boot.started)
        console_lines_end_boot(&mapper->console, trace_here(mapper->trace, mapper->cpu), !next);
    trace_reset(mapper->trace, next && mapper->trace->boots.count ? next->offset : 0);
    mapper_end_threads(mapper);
    map_free(&mapper->boot.threads);
    map_free(&mapper->boot.function_totals);
    map_free(&mapper->boot.flow_deadlines);
    memset(&mapper->boot, 0, sizeof mapper->boot);
    dictionary_end_boot(&mapper->dictionary);
}

void mapper_begin_boot(struct mapper *mapper, const struct packet *first)
{
    end_boot(mapper, first);
    struct trace_boot *boot = trace_current_boot(mapper->trace);
    if (boot)
        boot->clock_hz = first->header.clock_hz;
    if (!first->header.clock_hz)
        trace_warn(mapper->trace, "the stream does not give its clock's rate, so ticks are shown "
                                  "as nanoseconds; set the rate in the port");
}

void mapper_look_ahead(struct mapper *mapper, const struct packet *packet,
                       const struct records *records)
{
    struct mapper_boot *boot = &mapper->boot;
    mapper->clock_hz = packet_clock_hz(&packet->header);
    boot->has_threads |= packet->header.thread != 0;
    for (size_t i = 0; i < records->count; i++) {
        const struct record *record = &records->items[i];
        if (record->id == ANEMO_ID_info && !boot->has_classes) {
            boot->classes = (uint32_t)record->fields->info.classes.integer;
            boot->has_classes = !(record->fields->info.status.integer & ANEMO_STATUS_FROZEN);
        } else if (record->cost == ANEMO_COST_LONG) {
            mapper_describe(mapper, record);
        }
    }
}

/* Each CPU's first packet after a freeze is flagged as following a gap, with no event missing. */
static enum gap_cause cause_of_absence(struct mapper *mapper, const struct ledger_entry *entry)
{
    if (!entry->missing && (mapper->boot.frozen || current_cpu(mapper)->was_frozen))
        return GAP_FROZEN;
    return entry->after_damage ? GAP_DAMAGE : GAP_MISSING;
}

static void append_losses(struct mapper *mapper, const struct ledger_entry *entry)
{
    if (entry->starts_cpu && entry->missing)
        trace_warn(mapper->trace,
                   "boot %zu had recorded %s before the first that was read: the "
                   "capture began late, or the ring overwrote them; to see a boot from its start, "
                   "begin the capture and then reset the target",
                   mapper->trace->boots.count, units_counted(entry->missing, "event").text);
    if (entry->missing || (entry->after_gap && !entry->dropped))
        append_gap(mapper, cause_of_absence(mapper, entry), entry->missing, true);
    if (entry->dropped)
        append_gap(mapper, entry->after_gap ? GAP_DROPPED : GAP_FUNCTIONS, entry->dropped, false);
    if (entry->after_gap)
        current_cpu(mapper)->was_frozen = false;
}

/* Gives the recorder the time since a stretch began, and goes on with the stretch from now. */
static void charge_stretch(struct mapper *mapper, struct mapper_cpu *cpu)
{
    if (cpu->in_stretch && mapper->now > cpu->stretch_from) {
        struct trace_event event = mapper_event(mapper, EVENT_OVERHEAD);
        event.real = (double)(mapper->now - cpu->stretch_from);
        trace_append(mapper->trace, &event);
    }
    cpu->called_at = cpu->in_stretch ? cpu->called_at : mapper->now;
    cpu->stretch_from = mapper->now;
}

void mapper_begin_packet(struct mapper *mapper, const struct packet *packet,
                         const struct ledger_entry *entry)
{
    const struct anemo_packet_header *header = &packet->header;
    mapper->clock_hz = packet_clock_hz(header);
    mapper->now = ticks_to_ns(header->start_time, mapper->clock_hz);
    mapper->cpu = header->cpu;
    mapper->version = header->version;
    mapper->boot.has_threads |= header->thread != 0;
    mapper->saw_threads |= mapper->boot.has_threads;

    struct mapper_cpu *cpu = current_cpu(mapper);
    bool starts_anew = entry->starts_cpu || entry->after_gap;
    cpu->started = true;
    cpu->in_gap = false;
    cpu->sampled_slots *= packet->traits & PACKET_CONTINUED && !starts_anew;
    cpu->from_host = header->flags & ANEMO_PACKET_FROM_HOST;
    cpu->unsure = packet->traits & PACKET_UNSURE;
    if (!starts_anew && packet->traits & PACKET_CONTINUED)
        return;
    if (starts_anew)
        cpu->in_stretch = false;
    charge_stretch(mapper, cpu);
    cpu->in_stretch = !(packet->traits & PACKET_CONTINUED);
    cpu->after_gap |= starts_anew;
    mapper->boot.is_in_unseen_period |= entry->starts_cpu && entry->missing;
    append_losses(mapper, entry);

    if (!starts_anew && cpu->interrupt_depth && !header->interrupt_depth)
        end_interrupts(mapper);
    if (starts_anew || cpu->thread != header->thread) {
        cpu->thread = header->thread;
        cpu->interrupt_depth = starts_anew ? header->interrupt_depth : cpu->interrupt_depth;
        /* While it is frozen no switch is recorded, so the thread would seem to run on. */
        if (starts_anew || !mapper->boot.frozen)
            append_context(mapper);
    }
    if (!mapper->boot.started) {
        mapper->boot.started = true;
        mapper_console(mapper, mapper->early_console.buffer.items,
                       mapper->early_console.buffer.count);
        out_free(&mapper->early_console);
    }
    console_lines_see_packet(&mapper->console, mapper->now);
}

/* Version 1 leaves it to the host to add up what they cost. */
void mapper_add_shed(struct mapper *mapper, const struct record *record)
{
    const struct mapper_cpu *cpu = current_cpu(mapper);
    struct trace_event gap = mapper_event(mapper, EVENT_GAP);
    struct trace_event estimate = mapper_event(mapper, EVENT_ESTIMATE);
    uint64_t ranks =
        record->id == ANEMO_ID_shed ? ANEMO_RANK_FUNCTIONS : record->fields->left_out.ranks.integer;
    gap.detail = ranks & ANEMO_RANK_VALUES         ? GAP_VALUES
                 : ranks & ANEMO_RANK_KERNEL_CALLS ? GAP_KERNEL_CALLS
                                                   : GAP_FUNCTIONS;
    gap.values[0] = (int64_t)record_shed(record);
    if (!cpu->after_gap && ranks & ANEMO_RANK_FUNCTIONS)
        estimate.real = (double)gap.values[0] * mapper->boot.costs[ANEMO_COST_SHED].before;
    if (record->id == ANEMO_ID_shed)
        gap.cost_before = (float)estimate.real;
    trace_append(mapper->trace, &gap);
    trace_append(mapper->trace, &estimate);
}

void mapper_add(struct mapper *mapper, uint8_t cpu_number, const struct record *records,
                size_t count)
{
    mapper->cpu = cpu_number;
    struct mapper_cpu *cpu = current_cpu(mapper);
    for (const struct record *record = records; record < records + count; record++) {
        mapper->now = ticks_to_ns(record->ticks, mapper->clock_hz);
        charge_stretch(mapper, cpu);
        bool has_lone_work = mapper->boot.lone_work.submitted || mapper->boot.lone_work.queue_count;
        if (has_lone_work)
            mapper_before_lone_work(mapper, record);
        struct trace_event event = mapper_event(mapper, EVENT_NOTHING);
        bool is_note = record->cost == ANEMO_COST_NONE;
        if (!is_note && !cpu->from_host) {
            event.cost_before = cpu->after_gap ? 0 : mapper->boot.costs[record->cost].before;
            event.cost_after = mapper->boot.costs[record->cost].after;
            cpu->after_gap = false;
        }
        cpu->in_stretch &= is_note;
        if (mapper_interpret(mapper, record, &event))
            trace_append(mapper->trace, &event);
        if (has_lone_work || record->id == ANEMO_ID_kernel_call)
            mapper_after_lone_work(mapper, record);
    }
    mapper->trace->has_scheduler =
        !mapper->has_unseen_preemption && (mapper->saw_switch || !mapper->saw_threads);
}

void mapper_finish(struct mapper *mapper)
{
    end_boot(mapper, NULL);
    if (mapper->dictionary.unnamed)
        trace_warn(mapper->trace,
                   "%" PRIu64 " names never arrived, and are shown by number; the target repeats "
                   "them every two seconds, so capture for longer",
                   mapper->dictionary.unnamed);
}

void mapper_free(struct mapper *mapper)
{
    map_free(&mapper->boot.function_totals);
    map_free(&mapper->boot.flow_deadlines);
    map_free(&mapper->boot.threads);
    dictionary_free(&mapper->dictionary);
    console_lines_free(&mapper->console);
    out_free(&mapper->early_console);
}

/* How the CPUs' time divides between threads, interrupts and the recorder. */
#include <inttypes.h>
#include <stdio.h>

#include "report/table.h"

/* The recorder's thread may have a name only for its stack's sake, with its time in "(recorder)".
 */
static struct ranking rank_threads(struct report *report)
{
    const struct trace *trace = report->trace;
    struct ranking ranking = {0};
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const struct trace_thread *thread = &trace->threads.items[i];
        int64_t cpu = analysis_thread_cpu(report->analysis, trace, i);
        if (!thread->is_interrupts && filter_has_thread(&report->analysis->filter, i) &&
            (cpu || thread->states.count || (thread->name && !thread->is_recorder)))
            ranking_add(report, &ranking, i, cpu);
    }
    return ranking;
}

static int64_t recorder_time(const struct cpu_use *use)
{
    int64_t total = use->recorder;
    add_time(&total, use->recorder_thread);
    return total;
}

static void write_priorities(struct report *report, const struct trace_thread *thread)
{
    bool is_known = thread->priorities.count > 0;
    struct window window = filter_window(&report->analysis->filter, report->trace);
    struct priority_range range =
        is_known ? thread_priorities(thread, window) : (struct priority_range){0};
    int64_t sign = thread->negates_priority ? -1 : 1;
    int64_t most_urgent = sign * range.most_urgent;
    int64_t least_urgent = sign * range.least_urgent;
    char both[48];
    snprintf(both, sizeof both, "%" PRId64 " to %" PRId64, most_urgent, least_urgent);
    COLUMN(report, "priority", "priority", AS_INTEGER(least_urgent), NULL_IF(!is_known),
           .shown = most_urgent != least_urgent ? both : NULL, .spare = 6);
    COLUMN(report, "most_urgent_priority", NULL, AS_INTEGER(most_urgent), NULL_IF(!is_known));
}

static void write_use(struct report *report, int64_t time)
{
    COLUMN(report, "cpu_ns", "cpu", AS_TIME(time));
    COLUMN(report, "cpu_share", "share", AS_SHARE(share_of(time, report_capacity(report))));
}

static void write_thread(struct report *report, struct table *table)
{
    const struct trace_thread *thread = &report->trace->threads.items[table->index];
    const struct thread_figures *row = &report->analysis->threads.rows.items[table->index];
    bool has_scheduler = report->trace->has_scheduler;
    /* Some tracers do not say why a thread stopped. */
    bool knows_preemptions =
        row->preemptions || row->in_state[THREAD_UNKNOWN] <= row->in_state[THREAD_READY];
    table->tone = thread->is_idle ? TONE_FAINT : TONE_PLAIN;
    COLUMN(report, "name", "thread", NAME_OF(trace_thread_name, table->index));
    COLUMN(report, "id", NULL, AS_ID(thread->id));
    COLUMN(report, "idle", NULL, AS_FLAG(thread->is_idle));
    COLUMN(report, "role", NULL, AS_TEXT(trace_role_name(thread)));
    COLUMN(report, "instances", "instances", AS_COUNT((uint64_t)thread->earlier_lives + 1),
           BLANK_IF(!thread->earlier_lives), .spare = 5);
    write_priorities(report, thread);
    write_use(report, table->weight);
    COLUMN(report, "interrupts_ns", NULL, AS_TIME(row->use.interrupts));
    COLUMN(report, "recorder_ns", NULL, AS_TIME(row->use.recorder));
    COLUMN(report, "ready_ns", NULL, AS_TIME(row->in_state[THREAD_READY]));
    COLUMN(report, "blocked_ns", NULL, AS_TIME(row->in_state[THREAD_BLOCKED]));
    COLUMN(report, "asleep_ns", NULL, AS_TIME(row->in_state[THREAD_ASLEEP]));
    COLUMN(report, "switches", "switches", AS_COUNT(row->switches), BLANK_IF(!has_scheduler));
    COLUMN(report, "summed", "summed", AS_COUNT(row->summed),
           BLANK_IF(!has_scheduler || !row->summed));
    COLUMN(report, "preemptions", "preempted", AS_COUNT(row->preemptions),
           BLANK_IF(!has_scheduler || !knows_preemptions || thread->is_idle), .spare = 7);
    COLUMN(report, "wakeups", NULL, AS_COUNT(row->latency.values.count));
    COLUMN(report, "latency", "", AS_SPREAD(&row->latency), NULL_IF(!row->latency.values.count));
}

static void add_other_use(struct table *table, const char *name, int64_t time, enum tone tone)
{
    if (time <= 0)
        return;
    table->tone = tone;
    COLUMN(table->report, NULL, "thread", AS_NAME(name));
    write_use(table->report, time);
    table_end_row(table);
}

static void add_other_uses(struct table *table)
{
    const struct cpu_use *total = &table->report->analysis->threads.total;
    double capacity = report_capacity(table->report);
    double rest =
        capacity - (double)total->own - (double)total->interrupts - (double)recorder_time(total);
    add_other_use(table, "(interrupts)", total->interrupts, TONE_PLAIN);
    add_other_use(table, "(recorder)", recorder_time(total), TONE_PLAIN);
    if (rest >= capacity / 2000)
        add_other_use(table,
                      trace_is_only_sampled(table->report->trace) ? "(idle, or not recorded)"
                      : table->report->trace->sources.count       ? "(switching, not recorded)"
                                                                  : "(switching, unknown)",
                      (int64_t)MIN(rest, (double)TRACE_MAX_TIME), TONE_FAINT);
}

void write_threads(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct thread_analysis *threads = &report->analysis->threads;
    if (report->style && !trace->has_scheduler && trace_is_only_sampled(trace))
        return; /* the samples have their own table */
    COLUMN(report, "interrupts_ns", NULL, AS_TIME(threads->total.interrupts));
    COLUMN(report, "recorder_ns", NULL, AS_TIME(recorder_time(&threads->total)),
           NULL_IF(!trace->has_costs));
    struct table table = {report, "threads", "Threads", .ranking = rank_threads(report)};
    bool has_latency = false;
    bool has_sums = false;
    while (table_next(&table)) {
        if (!report->style || trace->has_scheduler || table.weight)
            write_thread(report, &table);
        has_latency |= threads->rows.items[table.index].latency.values.count > 0;
        has_sums |= threads->rows.items[table.index].summed > 0;
    }
    if (has_sums)
        table.note = "preempted, and latency from ready to running (min to max): of the switches "
                     "not summed";
    else if (has_latency)
        table.note = "min to max: latency from ready to running";
    else if (!trace->has_scheduler)
        table.note = "the time inside their spans";
    if (report->style && trace->has_scheduler && !report->analysis->filter.threads)
        add_other_uses(&table);
    table_end(&table);
}

/* Puts rows back into a trace. They come from a file, so each is checked against the promises that
 * trace.h makes to its readers. */
#include "trace/arenas.h"
#include "trace/args.h"
#include "trace/flows.h"
#include "trace/layouts.h"
#include "trace/lockouts.h"
#include "trace/rows.h"
#include "trace/sources.h"

#define MOST_FOOTPRINT_BYTES (UINT64_C(1) << 48)

struct restored_track {
    uint32_t open_span;
    int64_t last_span_time;
};

#define APPEND(trace, table, row) \
    (VEC_PUSH(table) ? (*VEC_LAST(table) = (row), true) : (trace_no_memory(trace), false))

#define IN_ORDER(table, member, time) (!(table)->count || VEC_LAST(table)->member <= (time))

static bool restore_totals(struct trace *trace, const struct row_totals *totals)
{
    if (!totals->version || totals->version > ROWS_IN_LISTS || totals->cpus > TRACE_MAX_CPUS ||
        trace->cpus.count)
        return false;
    trace->events = totals->events;
    trace->lost_events = totals->lost_events;
    trace->damaged_bytes = totals->damaged_bytes;
    trace->static_ram = totals->static_ram;
    trace->has_scheduler = totals->has_scheduler;
    trace->has_costs = totals->has_costs;
    trace->has_unseen_interrupts = totals->has_unseen_interrupts;
    trace->has_roles = totals->has_roles;
    while (trace->cpus.count < totals->cpus) {
        if (!APPEND(trace, &trace->cpus, (struct trace_cpu){.interrupts = NO_INDEX}))
            return false;
    }
    return true;
}

static bool restore_boot(struct trace *trace, struct trace_boot boot, int64_t start)
{
    boot.start = start;
    return start == trace_end(trace) && start <= boot.end && APPEND(trace, &trace->boots, boot);
}

static bool restore_source(struct trace *trace, struct trace_source source)
{
    return trace->sources.count < TRACE_MAX_SOURCES && source.first_cpu < trace->cpus.count &&
           (trace->sources.count ? source.first_cpu > VEC_LAST(&trace->sources)->first_cpu
                                 : !source.first_cpu) &&
           APPEND(trace, &trace->sources, source);
}

static bool restore_placement(struct trace *trace, struct trace_placement row)
{
    const struct trace_placement *last =
        trace->placements.count ? VEC_LAST(&trace->placements) : NULL;
    return row.source && row.source <= trace->sources.count && row.alignment < ALIGNMENT_COUNT &&
           row.start <= row.end && row.end <= trace_end(trace) &&
           (!last || last->source < row.source ||
            (last->source == row.source && last->end <= row.start)) &&
           APPEND(trace, &trace->placements, row);
}

/* JSON has U+FFFD for any byte that is not UTF-8, so damaged names that differed may now be equal.
 * Such a row is looked up by an address of its own. */
static uint64_t distinct_address(const struct trace *trace, text_id name, uint64_t address,
                                 size_t index)
{
    return strstr(trace_text(trace, name), "\xEF\xBF\xBD") ? UINT64_MAX - index : address;
}

/* Each of the next five is whole only if it lands at the end of its table, where it was. */
static bool restore_process(struct trace *trace, const struct trace_process *process)
{
    size_t index = trace->processes.count;
    if (trace_process(trace, process->id) != index)
        return false;
    trace->processes.items[index] = *process;
    return true;
}

static bool restore_thread(struct restorer *restorer, struct trace *trace,
                           const struct trace_thread *thread)
{
    size_t index = trace->threads.count;
    if (thread->process >= trace->processes.count || thread->source > trace->sources.count ||
        (thread->is_interrupts && thread->id >= TRACE_MAX_CPUS))
        return false;
    uint64_t process_id = trace->processes.items[thread->process].id;
    if (index != (thread->is_interrupts ? trace_interrupt_thread(trace, (uint32_t)thread->id)
                  : thread->is_later    ? trace_later_thread(trace, process_id, thread->id)
                                        : trace_thread(trace, process_id, thread->id)))
        return false;
    struct trace_thread *row = &trace->threads.items[index];
    *row = *thread;
    if (!restorer->has_thread_flags) {
        trace_guess_role(trace, (uint32_t)index, true);
        row->is_idle = thread->is_idle;
        row->is_all_threads = strcmp(trace_text(trace, row->name), "all threads") == 0;
    }
    return APPEND(trace, &restorer->tracks, (struct restored_track){.open_span = NO_INDEX});
}

static bool restore_model(struct trace *trace, const struct trace_model *model)
{
    size_t index = trace->models.count;
    if (model->source > trace->sources.count || trace_model(trace, model->id) != index)
        return false;
    trace->models.items[index] = *model;
    return true;
}

static bool restore_site(struct trace *trace, const struct trace_site *site)
{
    size_t index = trace->sites.count;
    struct site_key key = site->key;
    key.address = distinct_address(trace, key.name, key.address, index);
    if (site->key.kind >= SITE_KIND_COUNT || site->key.source > trace->sources.count ||
        site->key.binary > trace->profile.binaries.count ||
        (site_kinds[key.kind].has_model && site->key.model >= trace->models.count) ||
        trace_site(trace, key) != index)
        return false;
    trace->sites.items[index] = *site;
    return true;
}

static bool restore_series(struct trace *trace, const struct trace_series *series)
{
    size_t index = trace->series.count;
    uint64_t address = distinct_address(trace, series->name, series->address, index);
    if ((unsigned)series->kind >= SERIES_KIND_COUNT ||
        (series->thread != NO_INDEX && series->thread >= trace->threads.count) ||
        trace_owned_series(trace, series->kind, series->name, address, series->thread) != index)
        return false;
    trace->series.items[index] = *series;
    return true;
}

/* The folders add up to the total, and come first. */
static bool restore_memory_item(struct trace *trace, struct memory_item item, bool is_folder)
{
    struct memory_map *map = &trace->memory_map;
    if (!is_folder)
        return item.size.ram <= map->total.ram && item.size.flash <= map->total.flash &&
               APPEND(trace, &map->symbols.rows, item);
    if (item.size.ram > MOST_FOOTPRINT_BYTES - map->total.ram ||
        item.size.flash > MOST_FOOTPRINT_BYTES - map->total.flash ||
        !APPEND(trace, &map->folders.rows, item))
        return false;
    map->total.ram += item.size.ram;
    map->total.flash += item.size.flash;
    return true;
}

static bool restore_gap(struct trace *trace, struct trace_gap gap, int64_t start)
{
    gap.start = start;
    return start <= gap.end && gap.end <= trace_end(trace) &&
           (unsigned)gap.cause < GAP_CAUSE_COUNT && gap.cpu < trace->cpus.count &&
           APPEND(trace, &trace->gaps, gap);
}

static bool restore_period(struct trace *trace, struct trace_period period, int64_t start)
{
    period.start = start;
    return start <= period.end && period.end <= trace_end(trace) &&
           IN_ORDER(&trace->periods, end, start) && APPEND(trace, &trace->periods, period);
}

static bool restore_sum(struct trace *trace, struct trace_sum sum)
{
    bool is_known = sum.site == NO_INDEX
                        ? sum.thread < trace->threads.count
                        : sum.thread == NO_INDEX && sum.site < trace->sites.count &&
                              trace->sites.items[sum.site].key.kind == SITE_INTERRUPT;
    return is_known && sum.period < trace->periods.count && sum.count <= TRACE_MAX_TIME &&
           IN_ORDER(&trace->sums, period, sum.period) && APPEND(trace, &trace->sums, sum);
}

static bool restore_lockout(struct trace *trace, const struct trace_row *row)
{
    struct trace_lockout lockout = row->as.lockout;
    lockout.start = row->time;
    lockout.thread = row->track;
    return trace_restore_lockout(trace, lockout);
}

static bool restore_crash(struct trace *trace, struct trace_crash crash, int64_t time)
{
    crash.time = time;
    return crash.kind < CRASH_KIND_COUNT && crash.thread < trace->threads.count &&
           IN_ORDER(&trace->crashes, time, time) && APPEND(trace, &trace->crashes, crash);
}

#define RESTORE_PART_OF_CRASH(trace, table, row)                                    \
    ((row).crash < (trace)->crashes.count && IN_ORDER(table, crash, (row).crash) && \
     APPEND(trace, table, row))

static bool restore_begin(struct restored_track *track, struct trace *trace,
                          const struct trace_row *row)
{
    struct trace_span span = {.start = row->time,
                              .site = row->as.span.site,
                              .thread = row->track,
                              .parent = track->open_span,
                              .begin_args = row->args,
                              .flags = SPAN_OPEN};
    if (span.parent != NO_INDEX)
        span.depth = trace->spans.items[span.parent].depth + 1;
    if (span.site >= trace->sites.count || span.depth >= TRACE_MAX_DEPTH ||
        span.start < track->last_span_time || !IN_ORDER(&trace->spans, start, span.start) ||
        trace->spans.count >= NO_INDEX || !APPEND(trace, &trace->spans, span))
        return false;
    *track = (struct restored_track){(uint32_t)trace->spans.count - 1, span.start};
    return true;
}

static bool restore_end(struct restored_track *track, struct trace *trace,
                        const struct trace_row *row)
{
    if (track->open_span == NO_INDEX || row->time < track->last_span_time)
        return false;
    struct trace_span *span = &trace->spans.items[track->open_span];
    span->end = row->time;
    span->cpu = MIN(row->as.span.cpu, span->end - span->start);
    span->self = MIN(row->as.span.self, span->cpu);
    span->failed = row->as.span.failed;
    span->flags = row->as.span.flags || span->failed ? SPAN_INCOMPLETE : 0;
    span->end_args = row->args;
    *track = (struct restored_track){span->parent, span->end};
    return true;
}

static bool restore_mark(struct trace *trace, const struct trace_row *row)
{
    struct trace_mark mark = row->as.mark;
    mark.time = row->time;
    mark.thread = row->track;
    mark.args = row->args;
    if (mark.site >= trace->sites.count || !IN_ORDER(&trace->marks, time, mark.time))
        return false;
    if (trace->sites.items[mark.site].key.kind == SITE_LOG) {
        if (!mark.args || trace_arg_at(trace, mark.args, 0).type != ARG_TEXT)
            return false;
        mark.values[0] = trace_arg_at(trace, mark.args, 0).integer;
        mark.args = 0;
    }
    return APPEND(trace, &trace->marks, mark);
}

static bool restore_point(struct trace *trace, const struct trace_row *row)
{
    if (row->as.point >= trace->series.count || !row->args)
        return false;
    struct trace_series *series = &trace->series.items[row->as.point];
    struct trace_arg arg = trace_arg_at(trace, row->args, 0);
    struct trace_point point = {row->time, arg.type == ARG_REAL ? arg.real : (double)arg.integer};
    return IN_ORDER(&series->points, time, point.time) && APPEND(trace, &series->points, point);
}

static bool restore_run(struct trace *trace, const struct trace_row *row)
{
    size_t cpu = row->track - trace->threads.count;
    struct trace_run run = row->as.run;
    run.start = row->time;
    if (cpu >= trace->cpus.count || run.thread >= trace->threads.count || run.end < run.start ||
        run.end > trace_end(trace) || !IN_ORDER(&trace->cpus.items[cpu].runs, end, run.start) ||
        (uint64_t)run.interrupts + run.recorder + run.recorder_thread >
            (uint64_t)(TRACE_MAX_TIME - run.summed))
        return false;
    return APPEND(trace, &trace->cpus.items[cpu].runs, run);
}

static bool restore_state(struct trace *trace, struct trace_thread *thread,
                          struct trace_state state, int64_t time)
{
    size_t causes = state.state == THREAD_BLOCKED ? trace->sites.count : trace->threads.count;
    state.time = time;
    return state.state < THREAD_STATE_COUNT && state.cpu < trace->cpus.count &&
           (state.cause == NO_INDEX || state.cause < causes) &&
           IN_ORDER(&thread->states, time, time) && APPEND(trace, &thread->states, state);
}

static bool restore_on_thread(struct restorer *restorer, struct trace *trace,
                              const struct trace_row *row)
{
    if (row->track >= restorer->tracks.count)
        return false;
    struct trace_thread *thread = &trace->threads.items[row->track];
    struct trace_priority priority = {row->time, row->as.priority.priority};
    switch (row->kind) {
    case ROW_BEGIN:
        return restore_begin(&restorer->tracks.items[row->track], trace, row);
    case ROW_END:
        return restore_end(&restorer->tracks.items[row->track], trace, row);
    case ROW_MARK:
        return restore_mark(trace, row);
    case ROW_STATE:
        return restore_state(trace, thread, row->as.state, row->time);
    default:
        return IN_ORDER(&thread->priorities, time, row->time) &&
               APPEND(trace, &thread->priorities, priority);
    }
}

bool restore_row(struct restorer *restorer, struct trace *trace, const struct trace_row *row)
{
    if (row->time < 0 || row->time > trace_end(trace))
        return false;
    switch (row->kind) {
    case ROW_TOTALS:
        restorer->has_thread_flags = row->as.totals.has_thread_flags;
        return restore_totals(trace, &row->as.totals);
    case ROW_WARNING:
        trace_warn(trace, "%s", trace_text(trace, row->as.warning));
        return true;
    case ROW_BOOT:
        return restore_boot(trace, row->as.boot, row->time);
    case ROW_SOURCE:
        return restore_source(trace, row->as.source);
    case ROW_PLACEMENT:
        return restore_placement(trace, row->as.placement);
    case ROW_PROCESS:
        return restore_process(trace, &row->as.process);
    case ROW_THREAD:
        return restore_thread(restorer, trace, &row->as.thread);
    case ROW_MODEL:
        return restore_model(trace, &row->as.model);
    case ROW_ARENA:
        if (row->as.arena.model >= trace->models.count)
            return false;
        trace_keep_arena(trace, row->as.arena);
        return true;
    case ROW_LAYOUT_ENTRY:
        return trace_add_entry(trace, row->as.entry);
    case ROW_SITE:
        return restore_site(trace, &row->as.site);
    case ROW_SERIES:
        return restore_series(trace, &row->as.series);
    case ROW_SYMBOL:
        trace_add_symbol(trace, row->as.symbol);
        return true;
    case ROW_DEADLINE:
        trace_give_deadline(trace, row->as.deadline.name, row->as.deadline.time);
        return true;
    case ROW_FUNCTION_TOTAL:
        return row->as.function_total.site < trace->sites.count &&
               row->as.function_total.boot < trace->boots.count &&
               APPEND(trace, &trace->function_totals, row->as.function_total);
    case ROW_MEMORY_FOLDER:
    case ROW_MEMORY_SYMBOL:
        return restore_memory_item(trace, row->as.memory_item, row->kind == ROW_MEMORY_FOLDER);
    case ROW_GAP:
        return restore_gap(trace, row->as.gap, row->time);
    case ROW_PERIOD:
        return restore_period(trace, row->as.period, row->time);
    case ROW_SUM:
        return restore_sum(trace, row->as.sum);
    case ROW_LOCKOUT:
        return restore_lockout(trace, row);
    case ROW_CRASH:
        return restore_crash(trace, row->as.crash, row->time);
    case ROW_STACK_WORD:
        return RESTORE_PART_OF_CRASH(trace, &trace->stack_words, row->as.stack_word);
    case ROW_CRASH_FRAME:
        return RESTORE_PART_OF_CRASH(trace, &trace->crash_frames, row->as.crash_frame);
    case ROW_POINT:
        return restore_point(trace, row);
    case ROW_RUN:
        return restore_run(trace, row);
    case ROW_FACT:
    case ROW_SAMPLED_EVENT:
    case ROW_BINARY:
    case ROW_LOCATION:
    case ROW_STACK:
    case ROW_SOURCE_LINE:
    case ROW_SAMPLE:
        return restore_profile_row(trace, row);
    default:
        return restore_on_thread(restorer, trace, row);
    }
}

void restore_finish(struct restorer *restorer, struct trace *trace)
{
    VEC_EACH (track, &restorer->tracks) {
        struct trace_row cut = {.time = track->last_span_time, .as.span.flags = SPAN_INCOMPLETE};
        while (track->open_span != NO_INDEX)
            restore_end(track, trace, &cut);
    }
}

void restorer_free(struct restorer *restorer)
{
    VEC_FREE(&restorer->tracks);
}

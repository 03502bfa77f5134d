/* What a reader must know before trusting the figures, and what in them needs attention. */
#include "analysis/warnings.h"

#include "base/units.h"
#include "trace/allocations.h"
#include "trace/crashes.h"
#include "trace/names.h"

enum {
    FEW_TICKS = 10, /* a span shorter than this can be wrong by over a tenth */
    MAX_OF_A_KIND = 10,
};

struct warner {
    struct analysis *analysis;
    const struct trace *trace;
    struct out line;
};

static void end_warning(struct warner *warner)
{
    struct out *line = &warner->line;
    if (!line->failed && line->buffer.count)
        line->failed = pool_intern(&warner->analysis->warnings, line->buffer.items,
                                   line->buffer.count) == NO_INDEX;
    line->buffer.count = 0;
}

static void warn_of_no_scheduler(struct warner *warner)
{
    if (!warner->trace->has_scheduler && warner->trace->spans.count)
        out_text(&warner->line,
                 "the trace has no scheduler events, so cpu time includes any "
                 "preemption, as wall time does; record thread switches to leave it out");
    end_warning(warner);
}

/* Names the first site, and counts the rest. */
static void name_sites(struct warner *warner, uint32_t first, uint64_t count)
{
    trace_site_name(warner->trace, first, &warner->line);
    if (count > 1)
        out_printf(&warner->line, " and %s", units_counted(count - 1, "other").text);
}

static void warn_of_incomplete_spans(struct warner *warner)
{
    uint64_t spans = 0;
    uint64_t sites = 0;
    uint32_t first = NO_INDEX;
    for (uint32_t site = 0; site < warner->trace->sites.count; site++) {
        const struct site_figures *row = &warner->analysis->sites.rows.items[site];
        uint32_t kind = warner->trace->sites.items[site].key.kind;
        bool expected = site_kinds[kind].outlasts_capture;
        spans += row->incomplete;
        sites += row->incomplete > 0;
        if (first == NO_INDEX && row->incomplete > (expected ? row->unfinished : 0))
            first = site;
    }
    if (first == NO_INDEX)
        return;
    out_printf(&warner->line, "the figures leave out %s (of ",
               units_counted(spans, "incomplete span").text);
    name_sites(warner, first, sites);
    out_text(&warner->line, "), cut by a gap, a reset, a missing end or the end of the capture");
    end_warning(warner);
}

static void warn_of_coarse_clock(struct warner *warner)
{
    int64_t tick = 0;
    if (!trace_end(warner->trace)) /* a clock that stands still has its own warning */
        return;
    VEC_EACH (boot, &warner->trace->boots)
        tick = MAX(tick, boot->clock_hz ? (int64_t)(1000000000 / boot->clock_hz) : 0);
    uint64_t sites = 0;
    uint32_t first = 0;
    for (uint32_t site = 0; site < warner->trace->sites.count; site++) {
        const struct site_figures *row = &warner->analysis->sites.rows.items[site];
        if (row->each_wall.values.count && row->each_wall.median < MAX(FEW_TICKS * tick, 1) &&
            !sites++)
            first = site;
    }
    if (!sites)
        return;
    out_text(&warner->line, "the spans of ");
    name_sites(warner, first, sites);
    out_text(&warner->line, " are near the clock's resolution");
    if (tick)
        out_printf(&warner->line, " of %s", units_time(tick).text);
    out_text(&warner->line, ", so their times are rough; use a faster clock");
    end_warning(warner);
}

static void warn_of_unknown_cpu(struct warner *warner)
{
    uint64_t sites = 0;
    uint32_t first = 0;
    for (uint32_t site = 0; site < warner->trace->sites.count; site++) {
        if (warner->analysis->sites.rows.items[site].has_unknown_cpu && !sites++)
            first = site;
    }
    if (!sites)
        return;
    out_text(&warner->line, "the cpu time of ");
    name_sites(warner, first, sites);
    out_text(&warner->line,
             " is unknown, and that of their threads is rough: function events that were dropped "
             "took most of the time; instrument fewer functions, or switch function events off");
    end_warning(warner);
}

static void warn_of_crashes(struct warner *warner)
{
    const struct trace *trace = warner->trace;
    for (uint32_t i = 0; i < MIN(trace->crashes.count, MAX_OF_A_KIND); i++) {
        trace_describe_crash(trace, i, &warner->line);
        end_warning(warner);
    }
}

static bool may_have_deadlines(const struct trace *trace)
{
    VEC_EACH (site, &trace->sites) {
        if (site->key.kind == SITE_FLOW || site->key.kind == SITE_DEADLINE)
            return true;
    }
    return trace->deadlines.count > 0;
}

static void warn_of_deadlines(struct warner *warner)
{
    const struct trace *trace = warner->trace;
    if (!may_have_deadlines(trace))
        return;
    const struct tasks *tasks = analysis_tasks(warner->analysis, trace);
    struct pool names = {0};
    struct out *line = &warner->line;
    unsigned said = 0;
    VEC_EACH (task, &tasks->rows) {
        task_name(trace, task, line);
        line->failed |= pool_intern(&names, out_string(line), line->buffer.count) == NO_INDEX;
        out_text(line, " was late: ");
        task_describe_misses(trace, task, line);
        line->buffer.count = task->misses && said++ < MAX_OF_A_KIND ? line->buffer.count : 0;
        end_warning(warner);
    }
    VEC_EACH (given, &trace->deadlines) {
        const char *name = trace_text(trace, given->name);
        if (!warner->analysis->filter.threads && pool_find(&names, name, strlen(name)) == NO_INDEX)
            out_printf(line,
                       "the deadline for '%s' is not used, as no job or flow has that name; "
                       "a job needs six regular releases, and other work needs a flow",
                       name);
        end_warning(warner);
    }
    pool_free(&names);
}

static void warn_of_deadlocks(struct warner *warner)
{
    const struct deadlock_analysis *deadlocks = &warner->analysis->deadlocks;
    for (size_t i = 0; i < MIN(deadlocks->rows.count, MAX_OF_A_KIND); i++) {
        deadlock_describe(deadlocks, warner->trace, &deadlocks->rows.items[i], &warner->line);
        end_warning(warner);
    }
}

static void warn_of_inversions(struct warner *warner)
{
    const struct trace *trace = warner->trace;
    struct out *line = &warner->line;
    unsigned said = 0;
    VEC_EACH (row, &warner->analysis->inversions.rows) {
        if (row->key.intruder == NO_INDEX || said++ >= MAX_OF_A_KIND)
            continue;
        out_text(line, "priority inversion: ");
        trace_thread_name(trace, row->key.waiter, line);
        out_printf(line, " waited %s at ", units_time(row->worst).text);
        trace_site_name(trace, row->key.site, line);
        out_printf(line, " from %s, while ", units_instant(row->worst_at).text);
        trace_thread_name(trace, row->key.intruder, line);
        out_text(line, " kept the holder, ");
        trace_thread_name(trace, row->key.holder, line);
        const struct locks *locks = &warner->analysis->inversions.locks;
        out_text(line, locks->rows.items[locks->sites.items[row->key.site].lock].is_semaphore
                           ? ", from running; use a mutex with priority inheritance"
                           : ", from running; the mutex did not prevent that, so look for a "
                             "priority ceiling, nested locks or a cooperative thread");
        end_warning(warner);
    }
}

static void end_model_warning(struct warner *warner, uint32_t model, const char *remedy)
{
    out_text(&warner->line, " (");
    trace_model_name(warner->trace, model, &warner->line);
    out_printf(&warner->line, "); %s", remedy);
    end_warning(warner);
}

static void warn_of_failed_models(struct warner *warner)
{
    const struct analysis *analysis = warner->analysis;
    for (uint32_t i = 0; i < warner->trace->models.count; i++) {
        if (model_describe_failed_allocation(&analysis->models.rows.items[i], &warner->line))
            end_model_warning(warner, i, "enlarge the arena, or register the missing operator");
        if (model_describe_failed_inferences(&analysis->models.rows.items[i], &analysis->sites,
                                             &warner->line))
            end_model_warning(warner, i, "the latencies leave failures out");
    }
}

static void warn_of_allocators(struct warner *warner)
{
    struct out *line = &warner->line;
    unsigned leaks = 0;
    unsigned failures = 0;
    VEC_EACH (row, &warner->analysis->allocations.rows) {
        if (row->held.leaks && leaks++ < MAX_OF_A_KIND) {
            out_text(line, "possible leak: ");
            trace_caller_place(warner->trace, row->site, line);
            out_printf(line, " keeps taking memory that is not freed, and holds %s%s in %s",
                       row->held.unknown_blocks ? "at least " : "",
                       units_bytes(row->held.bytes).text,
                       units_counted(row->held.blocks, "block").text);
            end_warning(warner);
        }
        if (row->thread == NO_INDEX && row->failures && failures++ < MAX_OF_A_KIND) {
            out_printf(line, "%s failed in ", units_counted(row->failures, "allocation").text);
            trace_caller_place(warner->trace, row->site, line);
            out_printf(line, ", from %s; enlarge its pool, ",
                       units_instant(row->first_failure_at).text);
            trace_pool_name(warner->trace, row->site, line);
            out_text(line, ", or see who holds it");
            end_warning(warner);
        }
    }
}

static void warn_of_memory(struct warner *warner)
{
    struct out *line = &warner->line;
    unsigned stacks = 0;
    unsigned leaks = 0;
    for (uint32_t i = 0; i < warner->trace->series.count; i++) {
        const struct trace_series *series = &warner->trace->series.items[i];
        const struct series_figures *row = &warner->analysis->series.rows.items[i];
        if (series_is_low_stack(series, row) && stacks++ < MAX_OF_A_KIND) {
            out_text(line, "the stack of ");
            trace_series_name(warner->trace, i, line);
            out_printf(line, " has only %s headroom (%s of %s used); enlarge it",
                       units_percent(series_headroom(series, row)).text,
                       units_bytes(row->peak).text, units_bytes(series->size).text);
        } else if (row->growth > 0 && leaks++ < MAX_OF_A_KIND) {
            out_text(line, "possible leak: the use of ");
            trace_series_name(warner->trace, i, line);
            out_printf(line,
                       " grows steadily, by %s bytes a second until %s; check that all is freed%s",
                       units_real(row->growth).text, units_instant(row->grew_until).text,
                       warner->analysis->allocations.rows.count
                           ? ""
                           : ", or record the class heaps to see who holds it");
        }
        end_warning(warner);
    }
}

bool warnings_update(struct analysis *analysis, const struct trace *trace)
{
    pool_free(&analysis->warnings);
    struct warner warner = {.analysis = analysis, .trace = trace};
    warn_of_crashes(&warner);
    warn_of_deadlocks(&warner);
    VEC_EACH (text, &trace->warnings) {
        out_text(&warner.line, trace_text(trace, *text));
        end_warning(&warner);
    }
    warn_of_no_scheduler(&warner);
    warn_of_incomplete_spans(&warner);
    warn_of_coarse_clock(&warner);
    warn_of_unknown_cpu(&warner);
    warn_of_deadlines(&warner);
    warn_of_inversions(&warner);
    warn_of_failed_models(&warner);
    warn_of_allocators(&warner);
    warn_of_memory(&warner);
    bool done = !warner.line.failed;
    out_free(&warner.line);
    return done;
}

#include "export/tef.h"

#include <inttypes.h>

#include "export/tef_writer.h"
#include "trace/lockouts.h"
#include "trace/names.h"

static void write_row(struct tef_writer *writer, enum row_kind kind, const void *fields)
{
    tef_open(writer, "anemo", 'M', NO_TRACK, 0);
    tef_close_with_row(writer, kind, fields);
}

/* Takes the label from writer->name. */
static void write_label(struct tef_writer *writer, const char *what, uint32_t track)
{
    tef_open(writer, what, 'M', track, 0);
    struct json args = tef_args(writer);
    json_string(&args, "name", tef_take_name(writer));
    out_text(writer->out, "}}");
}

static void write_totals(struct tef_writer *writer, uint32_t version)
{
    const struct trace *trace = writer->trace;
    struct row_totals totals = {.version = version,
                                .cpus = (uint32_t)trace->cpus.count,
                                .events = trace->events,
                                .lost_events = trace->lost_events,
                                .damaged_bytes = trace->damaged_bytes,
                                .static_ram = trace->static_ram,
                                .has_scheduler = trace->has_scheduler,
                                .has_costs = trace->has_costs,
                                .has_unseen_interrupts = trace->has_unseen_interrupts,
                                .has_roles = trace->has_roles,
                                .has_thread_flags = true};
    write_row(writer, ROW_TOTALS, &totals);
    VEC_EACH (warning, &trace->warnings)
        write_row(writer, ROW_WARNING, warning);
    VEC_EACH (boot, &trace->boots) {
        bool is_first = boot == trace->boots.items;
        tef_open(writer, is_first ? "anemo" : "reset", is_first ? 'M' : 'i', NO_TRACK, boot->start);
        out_text(writer->out, is_first ? "" : ",\"s\":\"g\"");
        tef_close_with_row(writer, ROW_BOOT, boot);
    }
}

static void write_tables(struct tef_writer *writer)
{
    const struct trace *trace = writer->trace;
    VEC_EACH (source, &trace->sources)
        write_row(writer, ROW_SOURCE, source);
    VEC_EACH (placement, &trace->placements)
        write_row(writer, ROW_PLACEMENT, placement);
    VEC_EACH (process, &trace->processes)
        write_row(writer, ROW_PROCESS, process);
    VEC_EACH (thread, &trace->threads)
        write_row(writer, ROW_THREAD, thread);
    VEC_EACH (model, &trace->models)
        write_row(writer, ROW_MODEL, model);
    VEC_EACH (arena, &trace->earlier_arenas)
        write_row(writer, ROW_ARENA, arena);
    VEC_EACH (model, &trace->models) {
        VEC_EACH (entry, &model->layout)
            write_row(writer, ROW_LAYOUT_ENTRY, entry);
    }
    VEC_EACH (binary, &trace->profile.binaries)
        write_row(writer, ROW_BINARY, binary);
    VEC_EACH (site, &trace->sites)
        write_row(writer, ROW_SITE, site);
    VEC_EACH (series, &trace->series)
        write_row(writer, ROW_SERIES, series);
    VEC_EACH (symbol, &trace->symbols)
        write_row(writer, ROW_SYMBOL, symbol);
    VEC_EACH (deadline, &trace->deadlines)
        write_row(writer, ROW_DEADLINE, deadline);
    VEC_EACH (total, &trace->function_totals)
        write_row(writer, ROW_FUNCTION_TOTAL, total);
    VEC_EACH (folder, &trace->memory_map.folders.rows)
        write_row(writer, ROW_MEMORY_FOLDER, folder);
    VEC_EACH (symbol, &trace->memory_map.symbols.rows)
        write_row(writer, ROW_MEMORY_SYMBOL, symbol);
}

static void write_labels(struct tef_writer *writer)
{
    const struct trace *trace = writer->trace;
    VEC_EACH (process, &trace->processes) {
        if (!process->name)
            continue;
        tef_open_object(writer);
        out_printf(writer->out, "\"name\":\"process_name\",\"ph\":\"M\",\"pid\":%" PRIu64,
                   process->id);
        struct json args = tef_args(writer);
        json_string(&args, "name", trace_text(trace, process->name));
        out_text(writer->out, "}}");
    }
    for (uint32_t thread = 0; thread < trace->threads.count; thread++) {
        trace_thread_name(trace, thread, &writer->name);
        write_label(writer, "thread_name", thread);
    }
    for (size_t cpu = 0; cpu < trace->cpus.count; cpu++) {
        if (!trace->cpus.items[cpu].runs.count)
            continue;
        trace_cpu_name(trace, (uint32_t)cpu, &writer->name);
        write_label(writer, "thread_name", tef_cpu_track(trace, cpu));
    }
}

static void write_instant(struct tef_writer *writer, const char *name, int64_t time,
                          enum row_kind kind, const void *fields)
{
    tef_open(writer, name, 'i', NO_TRACK, time);
    out_text(writer->out, ",\"s\":\"g\"");
    tef_close_with_row(writer, kind, fields);
}

static void write_gaps(struct tef_writer *writer)
{
    VEC_EACH (gap, &writer->trace->gaps) {
        if (gap->events)
            out_printf(&writer->name, "%" PRIu64 " ", gap->events);
        out_text(&writer->name, "events lost");
        write_instant(writer, tef_take_name(writer), gap->start, ROW_GAP, gap);
    }
}

static void write_sums_and_crashes(struct tef_writer *writer)
{
    const struct trace *trace = writer->trace;
    VEC_EACH (period, &trace->periods)
        write_instant(writer, "summed", period->start, ROW_PERIOD, period);
    VEC_EACH (sum, &trace->sums) {
        if (sum->period < trace->periods.count)
            write_row(writer, ROW_SUM, sum);
    }
    VEC_EACH (crash, &trace->crashes)
        write_instant(writer, trace_text(trace, crash->reason), crash->time, ROW_CRASH, crash);
    VEC_EACH (word, &trace->stack_words)
        write_row(writer, ROW_STACK_WORD, word);
    VEC_EACH (frame, &trace->crash_frames)
        write_row(writer, ROW_CRASH_FRAME, frame);
}

/* Instants, since a lockout need not nest with its thread's spans. */
static void write_lockouts(struct tef_writer *writer)
{
    VEC_EACH (lockout, &writer->trace->lockouts) {
        out_printf(&writer->name, "%s locked in ", lockout_kinds[lockout->kind].name);
        trace_site_name(writer->trace, lockout->site, &writer->name);
        tef_open(writer, tef_take_name(writer), 'i', lockout->thread, lockout->start);
        struct json args = tef_args(writer);
        json_int(&args, "length_ns", lockout->end - lockout->start);
        json_end_object(&args);
        tef_close_with_row(writer, ROW_LOCKOUT, lockout);
    }
}

static void write_scheduling(struct tef_writer *writer)
{
    const struct trace *trace = writer->trace;
    for (size_t cpu = 0; cpu < trace->cpus.count; cpu++) {
        VEC_EACH (run, &trace->cpus.items[cpu].runs) {
            trace_thread_name(trace, run->thread, &writer->name);
            const char *name = tef_take_name(writer);
            tef_open(writer, name, 'B', tef_cpu_track(trace, cpu), run->start);
            tef_close_with_row(writer, ROW_RUN, run);
            if (writer->in_lists)
                continue;
            tef_open(writer, name, 'E', tef_cpu_track(trace, cpu), run->end);
            out_char(writer->out, '}');
        }
    }
    for (uint32_t thread = 0; thread < trace->threads.count; thread++) {
        VEC_EACH (state, &trace->threads.items[thread].states) {
            tef_open(writer, "anemo", 'M', thread, state->time);
            tef_close_with_row(writer, ROW_STATE, state);
        }
        VEC_EACH (priority, &trace->threads.items[thread].priorities) {
            tef_open(writer, "anemo", 'M', thread, priority->time);
            tef_close_with_row(writer, ROW_PRIORITY, priority);
        }
    }
}

static void write_profile(struct tef_writer *writer, bool with_source)
{
    const struct trace_profile *profile = &writer->trace->profile;
    VEC_EACH (fact, &profile->facts)
        write_row(writer, ROW_FACT, fact);
    VEC_EACH (event, &profile->events)
        write_row(writer, ROW_SAMPLED_EVENT, event);
    VEC_EACH (location, &profile->locations)
        write_row(writer, ROW_LOCATION, location);
    VEC_EACH (stack, &profile->stacks)
        write_row(writer, ROW_STACK, stack);
    for (size_t i = 0; with_source && i < profile->source_lines.count; i++)
        write_row(writer, ROW_SOURCE_LINE, &profile->source_lines.items[i]);
    VEC_EACH (sample, &profile->samples) {
        trace_site_name(writer->trace, profile_location(profile, sample->stack)->site,
                        &writer->name);
        tef_open(writer, tef_take_name(writer), 'i', sample->thread, sample->time);
        tef_close_with_row(writer, ROW_SAMPLE, sample);
    }
}

void export_tef_as(const struct trace *trace, uint32_t version, bool with_source, struct out *out)
{
    struct tef_writer writer = {.trace = trace, .out = out};
    write_totals(&writer, version);
    write_tables(&writer);
    tef_write_models(&writer);
    write_labels(&writer);
    write_gaps(&writer);
    write_sums_and_crashes(&writer);
    if (version == ROWS_IN_LISTS)
        tef_start_lists(&writer);
    tef_write_spans_and_marks(&writer);
    tef_write_series(&writer);
    write_scheduling(&writer);
    write_lockouts(&writer);
    write_profile(&writer, with_source);
    out_text(out, "\n]\n");
    out->failed |= writer.name.failed;
    out_free(&writer.name);
}

void export_tef(const struct trace *trace, struct out *out)
{
    export_tef_as(trace, ROWS_IN_EVENTS, false, out);
}

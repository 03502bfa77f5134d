/* What the trace holds. The other answers refer to these tables by index. */
#include <inttypes.h>
#include <stdio.h>

#include "base/cpp_name.h"
#include "query/answer.h"
#include "report/tasks.h"
#include "trace/flows.h"

/* As text, since it may not fit a number. */
static void write_address(struct report *report, const char *key, uint64_t address)
{
    char text[24];
    snprintf(text, sizeof text, "0x%08" PRIx64, address);
    COLUMN(report, key, NULL, AS_TEXT(text));
}

static void write_thread(struct report *report, const struct thread_track *track, uint32_t index)
{
    const struct trace_thread *thread = &report->trace->threads.items[index];
    const struct trace_process *process = ROW_AT(&report->trace->processes, thread->process);
    COLUMN(report, "name", NULL, NAME_OF(trace_thread_name, index));
    write_address(report, "id", thread->id);
    COLUMN(report, "process", NULL, AS_KNOWN_TEXT(report->trace, process->name));
    COLUMN(report, "pid", NULL, AS_ID(process->id));
    COLUMN(report, "source", NULL, AS_ID(thread->source));
    COLUMN(report, "interrupts", NULL, AS_FLAG(thread->is_interrupts));
    COLUMN(report, "idle", NULL, AS_FLAG(thread->is_idle));
    COLUMN(report, "depth", NULL, AS_COUNT(track->spans.count));
    COLUMN(report, "states", NULL, AS_COUNT(thread->states.count));
    COLUMN(report, "marks", NULL, AS_COUNT(track->marks.ids.count));
    COLUMN(report, "drawn_samples", NULL, AS_COUNT(track->samples.ids.count));
    COLUMN(report, "interrupts_locked", NULL,
           AS_COUNT(track->lockouts[LOCKOUT_INTERRUPTS].ids.count));
    COLUMN(report, "scheduler_locked", NULL,
           AS_COUNT(track->lockouts[LOCKOUT_SCHEDULER].ids.count));
}

static void write_site(struct report *report, const struct site_instances *instances,
                       uint32_t index)
{
    const struct site_key *key = &report->trace->sites.items[index].key;
    bool is_layer = key->kind == SITE_LAYER;
    COLUMN(report, "name", NULL, NAME_OF(trace_site_name, index));
    const char *name = trace_text(report->trace, key->name);
    bool is_cpp = key->kind == SITE_FUNCTION && cpp_name_is_likely(name);
    report->name.buffer.count = 0;
    if (is_cpp)
        cpp_name_write_label(name, &report->name);
    COLUMN(report, "label", NULL, AS_NAME(out_string(&report->name)), ABSENT_IF(!is_cpp));
    COLUMN(report, "kind", NULL, AS_TEXT(site_kinds[key->kind].name), .viewer_type = "SiteKind");
    COLUMN(report, "spans", NULL, AS_COUNT(instances->spans.indices.count));
    COLUMN(report, "marks", NULL, AS_COUNT(instances->marks.indices.count));
    COLUMN(report, "model", NULL, AS_ID(key->model), ABSENT_IF(!site_kinds[key->kind].has_model));
    COLUMN(report, "subgraph", NULL, AS_ID(key->subgraph), ABSENT_IF(!is_layer));
    COLUMN(report, "index", NULL, AS_ID(key->index), ABSENT_IF(!is_layer));
    COLUMN(report, "op", NULL, AS_NAME(trace_text(report->trace, key->name)), ABSENT_IF(!is_layer));
}

static void write_flows(struct report *report, const struct tracks *tracks)
{
    TABLE (table, report, "flows", .count = report->trace->sites.count) {
        const struct site_key *key = &report->trace->sites.items[table.index].key;
        bool is_flow = key->kind == SITE_FLOW && key->index == FLOW_BEGIN &&
                       tracks->sites.items[table.index].marks.indices.count;
        if (is_flow || report->is_blank)
            write_task_name(report, &(struct task){TASK_FLOW, .site = table.index}, "name", NULL);
    }
}

static void write_series(struct report *report, const struct lane *lane, uint32_t index)
{
    const struct trace_series *series = &report->trace->series.items[index];
    struct screen one_column = {0, TRACE_MAX_TIME, 1, INT64_MAX};
    struct lane_walk walk = lane_walk(lane, report->trace, &one_column);
    struct piece all = PIECE_OF_NO_POINTS;
    while (lane_step(&walk))
        piece_merge(LANE_POINTS, &all, &walk.piece);
    COLUMN(report, "name", NULL, NAME_OF(trace_series_name, index));
    COLUMN(report, "kind", NULL, AS_TEXT(series_kinds[series->kind].name),
           .viewer_type = "SeriesKind");
    COLUMN(report, "points", NULL, AS_COUNT(series->points.count));
    COLUMN(report, "min", NULL, AS_KNOWN_REAL(all.min));
    COLUMN(report, "max", NULL, AS_KNOWN_REAL(all.max));
    write_address(report, "address", trace_plain_address(report->trace, series->address));
    COLUMN(report, "size_bytes", NULL, AS_KNOWN(series->size));
    COLUMN(report, "thread", NULL, AS_INDEX(series->thread));
}

static void write_sampling(struct report *report, const struct trace *trace)
{
    const struct trace_profile *profile = &trace->profile;
    TABLE (table, report, "sampled_events", .viewer_type = "SampledEvent",
           .count = profile->events.count) {
        const struct trace_sampled_event *event = &profile->events.items[table.index];
        COLUMN(report, "name", NULL, AS_NAME(trace_text(trace, event->name)));
        COLUMN(report, "unit", NULL, AS_TEXT(samples_unit(trace, table.index)),
               .viewer_type = "WeightUnit");
        COLUMN(report, "samples", NULL, AS_COUNT(event->samples));
    }
    TABLE (table, report, "binaries", .shape = SHAPE_VALUES, .count = profile->binaries.count)
        COLUMN(report, "", NULL, AS_NAME(trace_binary_name(trace, table.index)));
    COLUMN(report, "samples_have_waits", NULL, AS_FLAG(samples_have_waits(trace)));
    COLUMN(report, "samples_have_cpu", NULL, AS_FLAG(ROW_AT(&profile->samples, 0U)->has_cpu));
}

void answer_summary(struct query *query, struct request *request, struct report *report)
{
    (void)request;
    const struct trace *trace = query->trace;
    const struct tracks *tracks = &query->tracks;
    COLUMN(report, "format", NULL, AS_TEXT(trace->format), NULL_IF(!trace->format));
    COLUMN(report, "events", NULL, AS_COUNT(trace->events));
    COLUMN(report, "end_ns", NULL, AS_INSTANT(trace_end(trace)));
    COLUMN(report, "has_scheduler_events", NULL, AS_FLAG(trace->has_scheduler));
    COLUMN(report, "has_memory_map", NULL, AS_FLAG(trace->memory_map.folders.rows.count));
    COLUMN(report, "log_lines", NULL, AS_COUNT(tracks->log.ids.count));
    COLUMN(report, "gaps", NULL, AS_COUNT(trace->gaps.count));
    COLUMN(report, "periods", NULL, AS_COUNT(trace->periods.count));
    write_sampling(report, trace);
    COLUMN(report, "baseline", NULL, AS_NAME(query->baseline_name), NULL_IF(!query->baseline_name));
    TABLE (table, report, "boots", .count = trace->boots.count) {
        COLUMN(report, "start_ns", NULL, AS_INSTANT(trace->boots.items[table.index].start));
        COLUMN(report, "end_ns", NULL, AS_INSTANT(trace->boots.items[table.index].end));
    }
    TABLE (table, report, "cpus", .count = trace->cpus.count) {
        COLUMN(report, "name", NULL, NAME_OF(trace_cpu_name, table.index));
        COLUMN(report, "source", NULL, AS_ID(trace_source_of_cpu(trace, table.index)));
        COLUMN(report, "runs", NULL, AS_COUNT(trace->cpus.items[table.index].runs.count));
        COLUMN(report, "interrupts", NULL, AS_INDEX(trace->cpus.items[table.index].interrupts));
    }
    TABLE (table, report, "threads", .viewer_type = "Thread", .count = trace->threads.count)
        write_thread(report, &tracks->threads.items[table.index], table.index);
    TABLE (table, report, "sites", .viewer_type = "Site", .count = trace->sites.count)
        write_site(report, &tracks->sites.items[table.index], table.index);
    write_flows(report, &query->tracks);
    TABLE (table, report, "series", .viewer_type = "Series", .count = trace->series.count)
        write_series(report, &tracks->series.items[table.index], table.index);
    TABLE (table, report, "models", .count = trace->models.count) {
        COLUMN(report, "name", NULL, NAME_OF(trace_model_name, table.index));
        COLUMN(report, "described", NULL, AS_FLAG(trace->models.items[table.index].description));
    }
}

/* Stack samples: the recording, its events, and the chosen event by thread, function and place. */
#include "report/costs.h"

enum {
    FEW_ROWS = 10
};

static const char *const ending_keys[STACK_ENDING_COUNT] = {"as_recorded", "whole", "cut",
                                                            "broken"};

static void write_fact(struct table *table, const char *name, const char *value)
{
    COLUMN(table->report, NULL, "fact", AS_TEXT(name));
    COLUMN(table->report, NULL, "value", AS_PROSE(value));
    table_end_row(table);
}

static void write_recording(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct filter *filter = &report->analysis->filter;
    struct table table = {report, NULL, "Recording", .count = trace->profile.facts.count,
                          .rows_shown = ALL_ROWS};
    while (table_next(&table)) {
        const struct trace_fact *fact = &trace->profile.facts.items[table.index];
        write_fact(&table, trace_text(trace, fact->name), trace_text(trace, fact->value));
    }
    if (filter->cpu)
        write_fact(&table, "only CPU", units_count(filter->cpu - 1).text);
    if (filter->binary)
        write_fact(&table, "only in", trace_binary_name(trace, filter->binary - 1));
    table_end(&table);
}

static void write_facts(struct report *report)
{
    const struct trace *trace = report->trace;
    COLUMN(report, "recording", NULL, AS_RAW("Record<string, string>"));
    if (!report->json)
        return;
    json_begin_object(report->json, "recording");
    VEC_EACH (fact, &trace->profile.facts)
        json_string(report->json, trace_text(trace, fact->name), trace_text(trace, fact->value));
    json_end_object(report->json);
}

static void write_events(struct report *report)
{
    const struct trace *trace = report->trace;
    const struct sample_analysis *samples = &report->analysis->samples;
    size_t count = trace->profile.events.count;
    const char *heading = trace->spans.count ? "Sampled events" : "Events";
    TABLE (table, report, "events", heading, count > 1 ? "choose one with --event" : NULL,
           .count = count, .rows_shown = ALL_ROWS) {
        const struct cost *cost = ROW_AT(&samples->events.rows, table.index);
        text_id name = trace->profile.events.items[table.index].name;
        COLUMN(report, "name", "event", AS_NAME(trace_text(trace, name)));
        COLUMN(report, "unit", NULL, AS_TEXT(samples_unit(trace, table.index)),
               .viewer_type = "WeightUnit");
        COLUMN(report, "samples", "samples", AS_COUNT(cost->self_samples));
        COLUMN(report, "total", "total", weight_type(report, table.index), .integer = cost->self);
        report->name.buffer.count = 0;
        for (size_t ending = 0; ending < STACK_ENDING_COUNT; ending++) {
            if (table.index == samples->event && samples->endings[ending])
                out_printf(&report->name, "%s%s %s", report->name.buffer.count ? ", " : "stacks: ",
                           units_count(samples->endings[ending]).text,
                           ending == STACK_AS_RECORDED ? "as recorded" : ending_keys[ending]);
        }
        COLUMN(report, NULL, "shown below", AS_TEXT(out_string(&report->name)));
    }
    COLUMN(report, "event", NULL, AS_ID(samples->event));
    COLUMN(report, "samples", NULL, AS_COUNT(samples->all.self_samples));
    COLUMN(report, "total", NULL, AS_WEIGHT(report, samples->all.self));
    TABLE (table, report, "stacks", .shape = SHAPE_OBJECT) {
        for (size_t ending = 0; ending < STACK_ENDING_COUNT; ending++)
            COLUMN(report, ending_keys[ending], NULL, AS_COUNT(samples->endings[ending]));
    }
}

static struct ranking rank_threads(struct report *report)
{
    const struct sample_analysis *samples = &report->analysis->samples;
    struct ranking threads = {0};
    for (uint32_t i = 0; i < samples->threads.count; i++) {
        const struct thread_samples *row = &samples->threads.items[i];
        if (row->cost.self_samples || row->wait || row->cpu)
            ranking_add(report, &threads, i, row->cost.self);
    }
    return threads;
}

static void write_sampled_threads(struct report *report)
{
    const struct trace *trace = report->trace;
    TABLE (table, report, "threads", "Samples by thread", .ranking = rank_threads(report),
           .rows_shown = FEW_ROWS) {
        const struct thread_samples *row = ROW_AT(&report->analysis->samples.threads, table.index);
        const struct trace_thread *thread = &trace->threads.items[table.index];
        const struct trace_process *process = &trace->processes.items[thread->process];
        COLUMN(report, "index", NULL, AS_ID(table.index));
        COLUMN(report, "name", "thread", NAME_OF(trace_thread_name, table.index), .trails = true);
        COLUMN(report, "tid", "tid", AS_ID(thread->id), .spare = 1, .trails = true);
        COLUMN(report, "process", "process", AS_NAME(trace_text(trace, process->name)), .spare = 2,
               .trails = true);
        COLUMN(report, "pid", "pid", AS_ID(process->id), .spare = 3, .trails = true);
        COLUMN(report, "samples", NULL, AS_COUNT(row->cost.self_samples));
        COLUMN(report, "total", "total", AS_WEIGHT(report, row->cost.self));
        COLUMN(report, NULL, "share", AS_SHARE(share_of_samples(report, row->cost.self)));
        COLUMN(report, NULL, "samples", AS_COUNT(row->cost.self_samples), .spare = 4);
        COLUMN(report, "off_cpu_ns", "off-cpu", AS_TIME(row->wait),
               NULL_IF(!row->wait && !(trace->has_scheduler && samples_have_waits(trace))),
               BLANK_IF(!row->wait));
    }
}

static void write_listing(struct table table, const struct costs *costs, label_writer *write_labels)
{
    struct report *report = table.report;
    table.ranking = rank_costs(report, costs, BY_SELF);
    while (report->style && !report->style->all && table.ranking.rows.count &&
           !VEC_LAST(&table.ranking.rows)->weight)
        table.ranking.rows.count--;
    while (table_next(&table)) {
        write_labels(report, table.index);
        write_cost(report, ROW_AT(&costs->rows, table.index), BY_SELF);
    }
    table_end(&table);
}

static void write_listings(struct report *report)
{
    const struct sample_analysis *samples = &report->analysis->samples;
    if (report->style && report->trace->spans.count) /* as the spans' own tables count */
        write_listing((struct table){report, NULL, "Sampled functions",
                                     .note = "self: with code inlined from other files"},
                      &samples->owners, write_function_labels);
    else
        write_listing(
            (struct table){report, "functions", "Functions", .viewer_type = "FunctionCost"},
            &samples->sites, write_function_labels);
    write_listing((struct table){report, "binaries", "Binaries", .rows_shown = FEW_ROWS},
                  &samples->binaries, write_binary_labels);
    write_listing((struct table){report, "files", "Files", .rows_shown = FEW_ROWS},
                  &samples->files.costs, write_file_labels);
    write_listing(
        (struct table){report, "lines", "Lines", .viewer_type = "LineCost", .rows_shown = FEW_ROWS},
        &samples->lines.costs, write_line_labels);
}

static void write_text_ending(struct report *report)
{
    /* Every wait ends in the kernel's scheduler, so their self costs would say only that. */
    uint32_t event = report->analysis->samples.event;
    bool is_of_waits = report->trace->profile.events.items[event].unit == WEIGHT_WAIT_NS;
    if (!is_of_waits)
        write_listings(report);
    write_waits(report, is_of_waits ? USUAL_ROWS : FEW_ROWS);
    out_char(report->out, '\n');
    write_toned(report, TONE_FAINT,
                "More: --top-down, --bottom-up, --function NAME, or 'anemo view'");
    out_char(report->out, '\n');
}

void write_profile(struct report *report)
{
    if (report->style)
        write_recording(report);
    TABLE (table, report, "profile", .shape = SHAPE_OPTIONAL, .viewer_type = "Profile",
           .count = report->analysis->samples.event != NO_INDEX) {
        write_facts(report);
        write_events(report);
        write_sampled_threads(report);
        if (report->style) {
            write_text_ending(report);
        } else {
            write_waits(report, ALL_ROWS);
            write_listings(report);
        }
    }
}

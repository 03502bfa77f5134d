#include "model/match.h"
#include "report/table.h"

section_writer write_tasks, write_late_rounds, write_crashes, write_deadlocks, write_still_blocked,
    write_allocations, write_threads, write_spans, write_function_totals, write_models,
    write_blocking, write_marks, write_counters, write_regions, write_memory_map, write_code,
    write_profile, write_lockouts, write_long_handlers;

const struct report_section report_sections[] = {
    {"crashes", .write = write_crashes},
    {"deadlocks", .write = write_deadlocks},
    {"health", .write = write_health},
    {"threads", .write = write_threads},
    {"jobs", .write = write_tasks, .has_measures = true},
    {"late_rounds", .write = write_late_rounds},
    {"spans", .write = write_spans},
    {"long_handlers", .write = write_long_handlers},
    {"function_totals", .write = write_function_totals},
    {"models", .write = write_models},
    {"blocking", .write = write_blocking},
    {"still_blocked", .write = write_still_blocked},
    {"lockouts", .write = write_lockouts, .has_measures = true},
    {"marks", .write = write_marks, .has_measures = true},
    {"counters", .write = write_counters},
    {"memory_regions", .write = write_regions, .has_measures = true},
    {"allocations", .write = write_allocations, .has_measures = true},
    {"code", .write = write_code},
    {"profile", .write = write_profile},
    {"memory_map", .write = write_memory_map},
    {0},
};

extern const struct measure_kind job_measure, flow_measure, mark_measure, stack_measure,
    heap_measure, allocation_measure, arena_measure;
extern const struct measure_kind interrupts_locked_measure, scheduler_locked_measure;

const struct measure_kind *const measure_kinds[] = {
    &layer_measure,
    &npu_layer_measure,
    &inference_measure,
    &flow_measure,
    &job_measure,
    &scope_measure,
    &function_measure,
    &caller_measure,
    &interrupt_measure,
    &work_measure,
    &timer_measure,
    &interrupts_locked_measure,
    &scheduler_locked_measure,
    &event_measure,
    &cost_measure,
    &caller_cost_measure,
    &samples_measure,
    &sampled_caller_measure,
    &thread_measure,
    &cpu_measure,
    &mark_measure,
    &stack_measure,
    &heap_measure,
    &allocation_measure,
    &arena_measure,
    &ram_measure,
    &flash_measure,
    NULL,
};

void report_end(struct report *report)
{
    report->out->failed |= report->name.failed;
    out_free(&report->name);
}

void report_write_all(struct report *report)
{
    for (const struct report_section *section = report_sections; section->name; section++)
        section->write(report);
}

void report_write_text(const struct trace *trace, const struct analysis *analysis,
                       const struct report_style *style, struct out *out)
{
    struct report report = {trace, analysis, out, &text_form, .style = style};
    report_write_all(&report);
    report_end(&report);
}

struct report report_as_json(const struct trace *trace, const struct analysis *analysis,
                             struct json *json)
{
    return (struct report){trace, analysis, json->out, &json_form, .json = json};
}

void report_write_json(const struct trace *trace, const struct analysis *analysis,
                       const char *section, struct json *json)
{
    struct report report = report_as_json(trace, analysis, json);
    for (const struct report_section *each = report_sections; each->name; each++) {
        if (!section || strcmp(section, each->name) == 0)
            each->write(&report);
    }
    report_end(&report);
}

static bool fill_blank(struct trace *trace, struct model *description)
{
    trace_thread(trace, 0, 0);
    trace_site(trace, (struct site_key){0});
    trace_series(trace, SERIES_COUNTER, 0, 0);
    trace_add_sampled_event(trace, (struct trace_sampled_event){0});
    trace_add_binary(trace, (struct trace_binary){0});
    if (trace_model(trace, 0) != NO_INDEX)
        model_attach(trace, 0, description);
    return !trace->failed;
}

void report_write_blank(struct report *report, section_writer *write)
{
    struct trace *trace = trace_new();
    struct model *description = model_new(MODEL_TFLITE);
    struct analysis analysis = {.filter = FILTER_ALL};
    struct report blank = {
        trace, &analysis, report->out, report->form, .state = report->state, .is_blank = true};
    if (trace && description && fill_blank(trace, description) &&
        analysis_update(&analysis, trace, &(struct error){""}))
        write(&blank);
    else
        report->out->failed = true;
    report_end(&blank);
    analysis_free(&analysis);
    model_release(description);
    trace_free(trace);
}

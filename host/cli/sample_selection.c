/* The options that choose among stack samples. */
#include "cli/selection.h"

enum {
    NAMES_LISTED = 24
};

typedef const char *name_giver(const struct trace *trace, uint32_t index);

static const char *event_name(const struct trace *trace, uint32_t event)
{
    return trace_text(trace, trace->profile.events.items[event].name);
}

static const char *process_name(const struct trace *trace, uint32_t process)
{
    return trace_text(trace, trace->processes.items[process].name);
}

static bool refuse(const char *option, const char *wanted, const struct trace *trace,
                   name_giver *name, size_t count, struct error *error)
{
    struct out names = {0};
    for (uint32_t i = 0; i < MIN(count, NAMES_LISTED); i++)
        out_printf(&names, "%s%s", i && names.buffer.count ? ", " : "", name(trace, i));
    error_set(error, "--%s: the trace has no %s '%s'; it has %s%s", option, option, wanted,
              names.buffer.count ? out_string(&names) : "none",
              count > NAMES_LISTED ? " and more" : "");
    out_free(&names);
    return false;
}

/* Whether `name` is `wanted`, alone or before one of the `endings`, as in "cycles:u" or "f(int)".
 */
static bool is_called(const char *name, const char *wanted, const char *endings)
{
    size_t size = strlen(wanted);
    return strncmp(name, wanted, size) == 0 && strchr(endings, name[size]);
}

static bool select_event(struct filter *filter, const struct trace *trace, const char *wanted,
                         struct error *error)
{
    size_t count = trace->profile.events.count;
    for (uint32_t i = 0; i < count; i++) {
        if (is_called(event_name(trace, i), wanted, filter->event ? "" : ":/"))
            filter->event = i + 1;
    }
    return filter->event || refuse("event", wanted, trace, event_name, count, error);
}

static bool select_binary(struct filter *filter, const struct trace *trace, const char *wanted,
                          struct error *error)
{
    size_t count = trace->profile.binaries.count;
    for (uint32_t i = 0; i < count; i++) {
        if (strcmp(trace_binary_name(trace, i), wanted) != 0 &&
            strcmp(trace_text(trace, trace->profile.binaries.items[i].path), wanted) != 0)
            continue;
        if (filter->binary)
            return error_set(error, "--binary: several are called '%s'; give a path, such as %s",
                             wanted, trace_text(trace, trace->profile.binaries.items[i].path));
        filter->binary = i + 1;
    }
    return filter->binary || refuse("binary", wanted, trace, trace_binary_name, count, error);
}

static bool select_cpu(struct filter *filter, const struct trace *trace, const char *wanted,
                       struct error *error)
{
    uint64_t cpu;
    if (!parse_number(wanted, &cpu) || cpu >= TRACE_MAX_CPUS)
        return error_set(error, "--cpu: '%s' is not a CPU's number; the first is 0", wanted);
    filter->cpu = (uint32_t)cpu + 1;
    VEC_EACH (sample, &trace->profile.samples) {
        if (sample->has_cpu)
            return true;
    }
    return error_set(error, "--cpu: the trace has no samples that name their CPU; record with "
                            "'anemo record' or 'perf record --sample-cpu'");
}

static bool select_process(struct selection *selection, const struct trace *trace,
                           const char *wanted, struct error *error)
{
    if (!selection_list_threads(selection, trace, error))
        return false;
    uint64_t id;
    bool is_id = parse_number(wanted, &id);
    bool found = false;
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        uint32_t process = trace->threads.items[i].process;
        if (strcmp(process_name(trace, process), wanted) == 0 ||
            (is_id && trace->processes.items[process].id == id))
            found = selection->threads.items[i] = true;
    }
    return found || refuse("process", wanted, trace, process_name, trace->processes.count, error);
}

bool selection_match_samples(struct selection *selection, const struct arguments *arguments,
                             const struct trace *trace, struct error *error)
{
    const char *wanted;
    for (size_t i = 0; (wanted = option_value_at(arguments, "process", i)); i++) {
        if (!select_process(selection, trace, wanted, error))
            return false;
    }
    const char *event = option_value(arguments, "event");
    const char *binary = option_value(arguments, "binary");
    const char *cpu = option_value(arguments, "cpu");
    return (!event || select_event(&selection->filter, trace, event, error)) &&
           (!binary || select_binary(&selection->filter, trace, binary, error)) &&
           (!cpu || select_cpu(&selection->filter, trace, cpu, error));
}

/* Of several functions of one name, the heaviest. */
bool selection_focus(struct focus *focus, const struct arguments *arguments,
                     const struct trace *trace, const struct analysis *analysis,
                     struct error *error)
{
    const char *wanted = option_value(arguments, "function");
    *focus = (struct focus){option_value(arguments, "top-down") != NULL,
                            option_value(arguments, "bottom-up") != NULL, NO_INDEX};
    if (analysis->samples.event == NO_INDEX && (wanted || focus->top_down || focus->bottom_up))
        return error_set(error,
                         "--top-down, --bottom-up and --function need stack samples; for this "
                         "trace's call tree use 'anemo view', or convert it to .svg");
    const struct costs *costs = &analysis->samples.sites;
    for (uint32_t site = 0; wanted && site < costs->rows.count; site++) {
        if (is_called(trace_text(trace, trace->sites.items[site].key.name), wanted, "(") &&
            (focus->site == NO_INDEX ||
             costs->rows.items[site].total > costs->rows.items[focus->site].total))
            focus->site = site;
    }
    return !wanted || focus->site != NO_INDEX ||
           error_set(error, "--function: no sample is in '%s'; --all lists every function", wanted);
}

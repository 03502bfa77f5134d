#include <math.h>

#include "budget/judge.h"

enum {
    LONGEST_PATTERN = 160,
    MOST_OF_A_KIND = 300
};

#define TIME_MARGIN 1.1
#define MEMORY_MARGIN 1.05
#define LOAD_MARGIN 0.05
#define HEAVY_SHARE 0.05
#define HEADROOM_KEPT 0.75

#define HEADROOM .key = "headroom", .figure = FIGURE_COLUMN, .column = "headroom", .is_floor = true

extern const struct measure_kind flow_measure, stack_measure, heap_measure, allocation_measure,
    arena_measure;

static const struct rule proposals[] = {
    {&inference_measure, .key = "p99", .figure = FIGURE_WALL, .percentile = 99, .unit = UNIT_NS},
    {&flow_measure, .key = "max", .figure = FIGURE_COLUMN, .column = "", .percentile = 100,
     .unit = UNIT_NS},
    {&layer_measure, .key = "cpu_p50", .figure = FIGURE_CPU, .percentile = 50, .unit = UNIT_NS},
    {&npu_layer_measure, .key = "p50", .figure = FIGURE_WALL, .percentile = 50, .unit = UNIT_NS},
    {&scope_measure, .key = "p99", .figure = FIGURE_WALL, .percentile = 99, .unit = UNIT_NS},
    {&function_measure, .key = "cpu_p99", .figure = FIGURE_CPU, .percentile = 99, .unit = UNIT_NS},
    {&interrupt_measure, .key = "cpu_p99", .figure = FIGURE_CPU, .percentile = 99, .unit = UNIT_NS},
    {&work_measure, .key = "cpu_p99", .figure = FIGURE_CPU, .percentile = 99, .unit = UNIT_NS},
    {&timer_measure, .key = "cpu_p99", .figure = FIGURE_CPU, .percentile = 99, .unit = UNIT_NS},
    {&cpu_measure, .key = "load", .unit = UNIT_SHARE},
    {.kind = &event_measure},
    {.kind = &cost_measure},
    {&stack_measure, HEADROOM, .unit = UNIT_SHARE},
    {&heap_measure, .key = "used", .unit = UNIT_BYTES},
    {&allocation_measure, .key = "held", .unit = UNIT_BYTES},
    {&arena_measure, .key = "used", .unit = UNIT_BYTES},
    {&arena_measure, HEADROOM, .unit = UNIT_SHARE},
    {&ram_measure, .key = "used", .unit = UNIT_BYTES},
    {&flash_measure, .key = "used", .unit = UNIT_BYTES},
    {&model_measure, .key = "max", .unit = UNIT_COUNT},
    {&model_memory_measure, .key = "used", .unit = UNIT_BYTES},
    {&npu_measure, .key = "max", .unit = UNIT_COUNT},
    {&npu_memory_measure, .key = "used", .unit = UNIT_BYTES},
};

/* What a section's name cannot hold, and all past plain ASCII, becomes a wildcard. */
static void write_pattern(const struct measure *measure, struct out *pattern)
{
    struct out name = {0};
    const char *prefix = rule_prefix_for(measure);
    out_printf(&name, "%s%s%s", prefix, *prefix ? "/" : "", measure->name);
    const char *text = out_string(&name);
    pattern->buffer.count = 0;
    bool was_wild = false;
    for (const char *at = text; *at && pattern->buffer.count <= LONGEST_PATTERN; at++) {
        unsigned char byte = (unsigned char)*at;
        bool is_wild = byte < ' ' || byte > '~' || strchr("[];*", byte) ||
                       (byte == ' ' && (at == text || !at[1])) ||
                       pattern->buffer.count == LONGEST_PATTERN;
        if (!is_wild)
            out_char(pattern, *at);
        else if (!was_wild)
            out_char(pattern, '*');
        was_wild = is_wild;
    }
    pattern->failed |= name.failed;
    out_free(&name);
}

/* A pattern may cover more than the name that it was made from. */
static double worst_figure(const struct rule *rule, const struct measures *measures)
{
    double worst = NAN;
    VEC_EACH (measure, &measures->rows) {
        if (rule_covers(rule, measure)) {
            double figure = rule_figure(rule, measures, measure);
            worst = rule->is_floor ? fmin(worst, figure) : fmax(worst, figure);
        }
    }
    return worst;
}

static void write_limit(const struct rule *rule, double figure, double noise, struct out *out)
{
    out_printf(out, "\n[%s %s]\n%s = ", rule->kind->name, rule->pattern, rule->key);
    if (rule->is_floor)
        out_printf(out, "%.0f%%", floor(100 * figure * HEADROOM_KEPT));
    else if (rule->unit == UNIT_SHARE)
        out_printf(out, "%.0f%%", MIN(ceil(100 * (figure + LOAD_MARGIN)), 100));
    else if (rule->unit == UNIT_BYTES)
        out_printf(out, "%.0f B", ceil(figure * MEMORY_MARGIN));
    else if (rule->unit == UNIT_COUNT && rule->kind->is_constant) /* no room for one more of few */
        out_printf(out, "%.0f", floor(figure * TIME_MARGIN));
    else if (rule->unit == UNIT_COUNT)
        out_printf(out, "%.0f", ceil(figure * TIME_MARGIN + noise));
    else
        out_text(out, measure_amount(UNIT_NS, ceil(figure * TIME_MARGIN + noise)).text);
    out_printf(out, " ; measured %s\n", measure_amount(rule->unit, figure).text);
}

/* Functions are many, and only the heavy ones earn a limit. */
static bool is_minor(const struct measures *measures, const struct measure *measure)
{
    if (measure->kind == &function_measure)
        return measure->value * (double)measure->count <
               HEAVY_SHARE * (double)measures->analysis->duration;
    if (measure->kind == &event_measure)
        return measure->source != NO_INDEX && measure->source != measures->analysis->samples.event;
    return measure->kind == &cost_measure && measure->value < HEAVY_SHARE * measure->basis.whole;
}

static void suit_to_cost(struct rule *rule, const struct cost_basis *basis)
{
    rule->key = basis->period == PERIOD_RUN ? "per_run" : "per_second";
    rule->period = basis->period;
    rule->unit = basis->unit;
}

void budget_propose(const struct measures *measures, struct out *out)
{
    out_printf(out, "# For anemo check. These limits leave a margin over one %s; set your own.\n",
               measures->is_of_model ? "model" : "trace");
    if (!measures->is_of_model)
        out_text(out, "\n[trace]\nlost_events = 0\ndamaged_bytes = 0\n");
    struct out pattern = {0};
    for (size_t i = 0; i < COUNT_OF(proposals); i++) {
        struct rule rule = proposals[i];
        size_t written = 0;
        VEC_EACH (measure, &measures->rows) {
            if (measure->kind != rule.kind || measure->namesakes || is_minor(measures, measure))
                continue;
            if (written++ == MOST_OF_A_KIND) {
                out_printf(out, "\n# Only the first %d of this kind are listed.\n", MOST_OF_A_KIND);
                break;
            }
            write_pattern(measure, &pattern);
            rule.pattern = out_string(&pattern);
            bool is_cost = rule.kind->is_cost;
            if (is_cost)
                suit_to_cost(&rule, &measure->basis);
            double figure = worst_figure(&rule, measures);
            if (!isnan(figure))
                write_limit(&rule, figure, is_cost ? measure->noise : 0, out);
        }
    }
    out->failed |= pattern.failed;
    out_free(&pattern);
}

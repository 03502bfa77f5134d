#include "budget/judge.h"

#include <fnmatch.h>
#include <math.h>
#include <stdio.h>

#include "model/npu.h"
#include "trace/crashes.h"
#include "trace/names.h"

#define ROUNDING 1e-12 /* so that 20% of a stack is not less than 20% */

/* Each rule meets every name, and most differ before the first wildcard. */
static bool matches(const char *pattern, const char *name)
{
    size_t plain = strcspn(pattern, "*?[");
    return strncmp(pattern, name, plain) == 0 && fnmatch(pattern, name, FNM_NOESCAPE) == 0;
}

static bool matches_after(const char *pattern, const char *prefix, const char *name)
{
    if (!*prefix || !strchr(pattern, '/'))
        return false;
    char whole[1024];
    snprintf(whole, sizeof whole, "%s/%s", prefix, name);
    return matches(pattern, whole);
}

static bool suits_cost(const struct rule *rule, const struct cost_basis *basis)
{
    return (!rule->period || rule->period == basis->period) &&
           (rule->unit == UNIT_SHARE || rule->unit == basis->unit);
}

const char *rule_prefix_for(const struct measure *measure)
{
    return measure->kind->is_sampled ? measure->basis.event : measure->model;
}

/* A model answers to the target's name for it too, so a budget holds with or without its file. */
bool rule_covers(const struct rule *rule, const struct measure *measure)
{
    if (rule->kind != measure->kind || (rule->kind->is_cost && !suits_cost(rule, &measure->basis)))
        return false;
    const char *stated = measure->stated_model;
    if (matches(rule->pattern, measure->name) ||
        matches_after(rule->pattern, rule_prefix_for(measure), measure->name))
        return true;
    return *measure->model ? matches_after(rule->pattern, stated, measure->name)
                           : *stated && matches(rule->pattern, stated);
}

/* `unended` is the least that one more instance took, or 0. It counts where it would rank last. */
static double percentile_of(struct distribution *set, unsigned percent, int64_t unended)
{
    uint64_t count = set->values.count;
    double whole = count ? (double)distribution_percentile(set, percent) : NAN;
    return unended && percent * (count + 1) > 100 * count ? fmax(whole, (double)unended) : whole;
}

/* A scope or a function may have been made to last, or be waiting for work that has run out. So
 * only its cpu time shows a hang, and only if others of it have ended. */
static int64_t hang_of(const struct rule *rule, const struct trace *trace,
                       const struct site_figures *row)
{
    if (rule->kind->has_model)
        return rule->figure == FIGURE_WALL ? row->hung_wall : row->hung_cpu;
    return row->count && trace->has_scheduler ? row->hung_cpu : 0;
}

static double time_of(const struct rule *rule, const struct measures *measures, uint32_t source,
                      bool with_unended)
{
    if (rule->figure != FIGURE_WAKE) {
        struct site_figures *row = &measures->analysis->sites.rows.items[source];
        double single =
            percentile_of(rule->figure == FIGURE_WALL ? &row->each_wall : &row->each_cpu,
                          rule->percentile, with_unended ? hang_of(rule, measures->trace, row) : 0);
        if (row->longest_run && rule->figure == FIGURE_WALL && rule->percentile == 100)
            single = fmax(single, (double)row->longest_run);
        /* Totals give only their longest, which no percentile of them exceeds. */
        bool needs_totals = row->summed && (rule->percentile == 100 || isnan(single));
        return needs_totals ? fmax(single, (double)row->summed_longest) : single;
    }
    double worst = NAN;
    for (uint32_t next = source + 1; next; next = measures->next_namesake.items[next - 1]) {
        struct thread_figures *row = &measures->analysis->threads.rows.items[next - 1];
        worst = fmax(
            worst, percentile_of(&row->latency, rule->percentile, with_unended ? row->starved : 0));
    }
    return worst;
}

static bool is_time(const struct rule *rule)
{
    return rule->figure == FIGURE_WALL || rule->figure == FIGURE_CPU || rule->figure == FIGURE_WAKE;
}

static double column_of(const struct rule *rule, const struct measures *measures,
                        const struct measure *measure)
{
    for (size_t i = measure->first_figure; i < measure->end_figure; i++) {
        const struct figure *figure = &measures->figures.items[i];
        if (figure->unit == rule->unit && strcmp(figure->limit, rule->column) == 0)
            return figure->spread ? percentile_of(figure->spread, rule->percentile, 0)
                                  : figure->value;
    }
    return NAN;
}

double rule_figure(const struct rule *rule, const struct measures *measures,
                   const struct measure *measure)
{
    if (rule->figure == FIGURE_COLUMN)
        return column_of(rule, measures, measure);
    return is_time(rule) ? time_of(rule, measures, measure->source, true) : measure->value;
}

static const char *take_text(struct judgement *judgement)
{
    const char *text = out_string(&judgement->text);
    uint32_t id = pool_intern(&judgement->texts, text, strlen(text));
    judgement->text.buffer.count = 0;
    judgement->out_of_memory |= id == NO_INDEX || judgement->text.failed;
    return id == NO_INDEX ? "" : pool_bytes(&judgement->texts, id);
}

void judgement_conclude(struct judgement *judgement, const struct rule *rule,
                        const struct measure *measure, const char *whole, bool failed)
{
    struct outcome outcome = {whole, rule->key, take_text(judgement), failed};
    if (!whole) {
        out_printf(&judgement->text, "%s ", rule->kind->name);
        if (measure)
            measure_name(measure, &judgement->text);
        else
            out_text(&judgement->text, rule->pattern);
        outcome.subject = take_text(judgement);
    }
    judgement->failures += failed;
    if (VEC_PUSH(&judgement->outcomes))
        *VEC_LAST(&judgement->outcomes) = outcome;
    else
        judgement->out_of_memory = true;
}

/* Writes the figure beside its limit, and returns whether it breaks it. */
static bool weigh(struct judgement *judgement, const struct rule *rule, double figure)
{
    bool is_floor = rule->is_floor;
    bool broken = (is_floor ? rule->limit - figure : figure - rule->limit) > ROUNDING;
    bool has_sign = figure < 0 || rule->figure == FIGURE_GROWTH;
    struct quantity shown = (has_sign ? measure_change : measure_amount)(rule->unit, figure);
    if (broken && figure > 0 && !strpbrk(shown.text, "123456789"))
        shown = measure_amount(rule->unit, figure); /* "0.0%" cannot be over a limit */
    out_printf(&judgement->text, "%s, %s the %s of %s", shown.text,
               is_floor ? (broken ? "under" : "keeps") : (broken ? "over" : "within"),
               is_floor ? "minimum" : "limit", measure_amount(rule->unit, rule->limit).text);
    return broken;
}

/* A gap of unknown size lost at least one. */
static uint64_t least_lost(const struct trace *trace)
{
    uint64_t lost = trace->lost_events;
    VEC_EACH (gap, &trace->gaps)
        lost += !gap->events && gap->cause != GAP_DAMAGE;
    return lost;
}

static void judge_losses(struct judgement *judgement, const struct rule *rule,
                         const struct trace *trace, const char *subject)
{
    uint64_t lost = rule->figure == FIGURE_LOST_EVENTS ? least_lost(trace) : trace->damaged_bytes;
    bool broken = weigh(judgement, rule, (double)lost);
    if (broken)
        out_text(&judgement->text, "; too damaged to judge: record again, or allow it in [trace]");
    judgement_conclude(judgement, rule, NULL, subject, broken);
}

/* Gaps cut the longest spans first, so the few that are left would flatter. */
static bool refuse_if_cut(struct judgement *judgement, const struct rule *rule,
                          const struct measures *measures, const struct measure *measure)
{
    if (!measure->kind->is_span)
        return false;
    const struct site_figures *row = &measures->analysis->sites.rows.items[measure->source];
    bool is_stopped = !trace_end(measures->trace);
    if (is_stopped || (row->has_unknown_cpu && rule->figure != FIGURE_WALL)) {
        out_text(&judgement->text,
                 is_stopped ? "its time is unknown, as the target's clock stood still"
                            : "its cpu time is unknown, as function events were dropped; "
                              "record again without them");
        judgement_conclude(judgement, rule, measure, NULL, true);
        return true;
    }
    uint64_t cut = row->incomplete - row->unfinished;
    if (cut <= row->count)
        return false;
    out_printf(&judgement->text, "too damaged to judge: %s cut, and only %s whole",
               units_count(cut).text, units_count(row->count).text);
    judgement_conclude(judgement, rule, measure, NULL, true);
    return true;
}

static void judge_figure(struct judgement *judgement, const struct rule *rule,
                         const struct measures *measures, const struct measure *measure,
                         double figure)
{
    bool broken = weigh(judgement, rule, figure);
    if (is_time(rule) && figure != time_of(rule, measures, measure->source, false))
        out_text(&judgement->text, "; it had not ended when recording did");
    judgement_conclude(judgement, rule, measure, NULL, broken);
}

static void judge_figures(struct judgement *judgement, const struct rule *rule,
                          const struct measures *measures)
{
    VEC_EACH (measure, &measures->rows) {
        double figure = rule_covers(rule, measure) ? rule_figure(rule, measures, measure) : NAN;
        if (isnan(figure) || refuse_if_cut(judgement, rule, measures, measure))
            continue;
        /* A wait that never ended can break a limit, but cannot show that it is kept. */
        if (figure > rule->limit || !is_time(rule) ||
            !isnan(time_of(rule, measures, measure->source, false)))
            judge_figure(judgement, rule, measures, measure, figure);
    }
}

static void judge_change(struct judgement *judgement, const struct rule *rule,
                         const struct measures *measures, const struct change *change)
{
    if (!change->before || !change->after || !rule_covers(rule, change->after) ||
        refuse_if_cut(judgement, rule, measures, change->after))
        return;
    double base = rule->unit == UNIT_SHARE ? change->before->value : 1;
    double growth = change->delta;
    if (growth != 0)
        growth = base > 0 ? growth / base : INFINITY;
    bool broken = weigh(judgement, rule, growth);
    bool is_real = change_is_real(change, rule->limit * base);
    if (broken && change_is_others(change))
        out_text(&judgement->text, ", but because the rest got cheaper");
    else if (broken && !is_real)
        out_text(&judgement->text, ", but inside the noise");
    else if (broken && (change->before->unsure || change->after->unsure))
        out_text(&judgement->text, "; its noise is not known");
    judgement_conclude(judgement, rule, change->after, NULL, broken && is_real);
}

static void judge_growth(struct judgement *judgement, const struct rule *rule,
                         const struct measures *measures, const struct diff *diff)
{
    VEC_EACH (change, &diff->rows)
        judge_change(judgement, rule, measures, change);
    VEC_EACH (change, &diff->leaves)
        judge_change(judgement, rule, measures, change);
}

/* A wildcard must not pass over a span that lost every instance, or hung in its first. */
static void judge_cut(struct judgement *judgement, const struct rule *rule,
                      const struct measures *measures)
{
    VEC_EACH (measure, &measures->cut) {
        if (!rule_covers(rule, measure) || refuse_if_cut(judgement, rule, measures, measure))
            continue;
        double figure = is_time(rule) ? rule_figure(rule, measures, measure) : NAN;
        bool has_whole = measures->analysis->sites.rows.items[measure->source].count;
        if (figure > rule->limit || (has_whole && !isnan(figure)))
            judge_figure(judgement, rule, measures, measure, figure);
    }
}

static void refuse_no_match(struct judgement *judgement, const struct rule *rule,
                            const struct cost_basis *basis)
{
    out_printf(&judgement->text, "line %u matches nothing with this figure in %s", rule->line,
               rule->figure == FIGURE_GROWTH ? "both traces" : "the trace");
    if (rule->kind->is_cost && basis->period)
        out_printf(&judgement->text, "; costs are %s of %s per %s, and --event chooses another",
                   basis->unit == UNIT_NS ? "times" : "counts", basis->event,
                   period_name(basis->period));
    out_text(&judgement->text, rule->kind->needs_elf
                                   ? "; its total needs --elf or --build-dir"
                                   : "; 'anemo diff --all FILE FILE' lists the names");
    judgement_conclude(judgement, rule, NULL, NULL, true);
}

/* A name that matches nothing may be misspelt, so only a rule for all can pass with no row. */
static void judge_absence(struct judgement *judgement, const struct rule *rule,
                          const struct measures *measures)
{
    if (!rule->kind->shortest || strcmp(rule->pattern, "*") != 0 || rule->figure == FIGURE_GROWTH) {
        refuse_no_match(judgement, rule, &measures->basis);
        return;
    }
    int64_t shortest = rule->kind->shortest(measures->trace);
    bool can_tell = shortest && (rule->unit != UNIT_NS || (double)shortest <= rule->limit);
    if (shortest)
        out_printf(&judgement->text, "none was seen; the target records %s over %s",
                   can_tell ? "those" : "only those",
                   measure_amount(UNIT_NS, (double)shortest).text);
    else
        out_text(&judgement->text, "the target did not watch for these; see docs/lockouts.md");
    judgement_conclude(judgement, rule, NULL, NULL, !can_tell);
}

/* Its message has been written to judgement->text. */
static void fail_model(struct judgement *judgement, const struct trace *trace, const char *kind,
                       uint32_t model)
{
    static const struct rule status = {.key = "status"};
    const char *message = take_text(judgement);
    out_printf(&judgement->text, "%s ", kind);
    trace_model_name(trace, model, &judgement->text);
    const char *subject = take_text(judgement);
    out_text(&judgement->text, message);
    judgement_conclude(judgement, &status, NULL, subject, true);
}

static void judge_crashes(struct judgement *judgement, const struct rule *rule,
                          const struct trace *trace)
{
    uint32_t count = 0;
    uint32_t first = 0;
    for (uint32_t i = 0; i < trace->crashes.count; i++) {
        if (trace_crash_is_certain(&trace->crashes.items[i]) && !count++)
            first = i;
    }
    bool broken = weigh(judgement, rule, count);
    if (broken) {
        out_text(&judgement->text, "; ");
        trace_describe_crash(trace, first, &judgement->text);
    }
    if (count || rule->line)
        judgement_conclude(judgement, rule, NULL, "trace", broken);
    judgement->text.buffer.count = 0;
}

static void judge_deadlocks(struct judgement *judgement, const struct rule *rule,
                            const struct measures *measures)
{
    const struct deadlock_analysis *deadlocks = &measures->analysis->deadlocks;
    if (!deadlocks->rows.count && !rule->line)
        return;
    bool broken = weigh(judgement, rule, (double)deadlocks->rows.count);
    if (broken) {
        out_text(&judgement->text, "; ");
        deadlock_describe(deadlocks, measures->trace, deadlocks->rows.items, &judgement->text);
    }
    judgement_conclude(judgement, rule, NULL, "trace", broken);
}

/* The rules on losses that a budget gets unasked have no line. */
static void refuse_for_model(struct judgement *judgement, const struct rule *rule)
{
    if (!rule->line)
        return;
    out_printf(&judgement->text, "line %u is for a trace, and this is a model's file", rule->line);
    judgement_conclude(judgement, rule, NULL, "trace", true);
}

/* Or its totals, which leave such a layer out, would pass. */
static void judge_streams(struct judgement *judgement, const struct trace *trace)
{
    const struct model *model = trace->models.items->description;
    VEC_EACH (op, &model->ops) {
        const struct npu_stream *stream = npu_stream_of(model, op);
        if (!stream || !stream->problem)
            continue;
        out_printf(&judgement->text, "layer %u cannot be judged: %s", (unsigned)op->index,
                   model_text(model, stream->problem));
        fail_model(judgement, trace, "model", 0);
    }
}

/* These need no rule: a model that fails is fast and small for the wrong reason. */
static void judge_models(struct judgement *judgement, const struct measures *measures)
{
    const struct trace *trace = measures->trace;
    const struct analysis *analysis = measures->analysis;
    for (uint32_t i = 0; i < trace->models.count; i++) {
        if (model_describe_failed_allocation(&analysis->models.rows.items[i], &judgement->text))
            fail_model(judgement, trace, "arena", i);
        if (model_describe_failed_inferences(&analysis->models.rows.items[i], &analysis->sites,
                                             &judgement->text))
            fail_model(judgement, trace, "inference", i);
    }
}

bool judge_trace(struct judgement *judgement, const struct budget *budget,
                 const struct measures *measures, const struct trace *baseline,
                 const struct diff *diff)
{
    VEC_EACH (rule, &budget->rules) {
        size_t earlier = judgement->outcomes.count;
        if (measures->is_of_model && !rule->kind) {
            refuse_for_model(judgement, rule);
            continue;
        }
        if (rule->figure == FIGURE_CRASHES) {
            judge_crashes(judgement, rule, measures->trace);
            continue;
        }
        if (rule->figure == FIGURE_DEADLOCKS) {
            judge_deadlocks(judgement, rule, measures);
            continue;
        }
        if (!rule->kind) {
            judge_losses(judgement, rule, measures->trace, "trace");
            if (baseline)
                judge_losses(judgement, rule, baseline, "baseline");
            continue;
        }
        if (rule_is_deadline(rule) && deadline_rule_matches(rule, measures))
            continue;
        if (rule->figure == FIGURE_GROWTH)
            judge_growth(judgement, rule, measures, diff);
        else
            judge_figures(judgement, rule, measures);
        judge_cut(judgement, rule, measures);
        if (judgement->outcomes.count == earlier && rule->kind->is_tally &&
            rule->figure == FIGURE_COLUMN)
            judgement_conclude(judgement, rule, NULL, NULL, weigh(judgement, rule, 0));
        else if (judgement->outcomes.count == earlier)
            judge_absence(judgement, rule, measures);
    }
    judge_deadlines(judgement, budget, measures);
    judge_models(judgement, measures);
    if (measures->is_of_model)
        judge_streams(judgement, measures->trace);
    return !judgement->out_of_memory;
}

void judgement_free(struct judgement *judgement)
{
    VEC_FREE(&judgement->outcomes);
    pool_free(&judgement->texts);
    out_free(&judgement->text);
}

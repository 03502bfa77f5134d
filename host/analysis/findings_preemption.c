/* Findings on the recording, and on the time that others take from the inferences. */
#include "analysis/findings.h"
#include "analysis/stretches.h"
#include "base/units.h"

#define PREEMPTED_SHARE 0.10
#define RECORDER_SHARE 0.05

static void add_preemption(struct preemption *sum, const struct trace *trace,
                           const struct trace_span *span, const struct delays *delays)
{
    add_time(&sum->wall, span->end - span->start);
    VEC_EACH (delay, &delays->rows) {
        bool is_recorder = delay->kind == DELAY_THREAD
                               ? trace->threads.items[delay->thread].is_recorder
                               : delay->kind == DELAY_OTHER && trace->has_costs;
        if (is_recorder)
            add_time(&sum->recorder, delay->time);
        if (is_recorder || (delay->kind != DELAY_INTERRUPT && delay->kind != DELAY_THREAD))
            continue;
        add_time(&sum->lost, delay->time);
        if (delay->time > sum->longest.time) {
            sum->longest = *delay;
            sum->longest_of = span->end - span->start;
        }
    }
}

static bool sum_preemption(struct model_profile *profile)
{
    const struct trace *trace = profile->trace;
    const struct site_figures *all = profile->inferences;
    double least = MIN(RECORDER_SHARE, PREEMPTED_SHARE);
    if (!all->wall || (double)(all->wall - all->cpu) < least * (double)all->wall)
        return true;
    const struct filter *filter = &profile->analysis->filter;
    struct window window = filter_window(filter, trace);
    uint64_t left = all->count;
    struct delays delays = {0};
    struct stretches room = {0};
    bool done = true;
    for (uint32_t i = trace->sites.items[profile->site].first_span;
         done && left && i < trace->spans.count; i++) {
        const struct trace_span *span = &trace->spans.items[i];
        if (span->site != profile->site || span->flags ||
            !window_holds(window, span->start, span->end) ||
            !filter_has_thread(filter, span->thread))
            continue;
        done = delays_find_next(&delays, &room, trace, i);
        add_preemption(&profile->preemption, trace, span, &delays);
        left--;
    }
    delays_free(&delays);
    VEC_FREE(&room.rows);
    return done;
}

static void find_recorder(const struct model_profile *profile, struct finding *finding)
{
    struct preemption sum = profile->preemption;
    if (sum.recorder && (double)sum.recorder >= RECORDER_SHARE * (double)sum.wall)
        out_printf(
            &finding->evidence,
            "Recording takes %s of the inferences' wall time. Their cpu time leaves that out.",
            units_percent((double)sum.recorder / (double)sum.wall).text);
}

static void find_preemption(const struct model_profile *profile, struct finding *finding)
{
    struct preemption sum = profile->preemption;
    if (!sum.lost || (double)sum.lost < PREEMPTED_SHARE * (double)sum.wall)
        return;
    out_printf(&finding->evidence,
               "Other threads and interrupts take %s of the inferences' wall time. The most that "
               "one lost was to ",
               units_percent((double)sum.lost / (double)sum.wall).text);
    delay_name(profile->trace, &sum.longest, &finding->evidence);
    out_printf(&finding->evidence, ": %s of its %s.", units_time(sum.longest.time).text,
               units_time(sum.longest_of).text);
}

/* ExecuTorch leaves its hooks out unless asked, and the adapter cannot tell. */
static void find_missing_layers(const struct model_profile *profile, struct finding *finding)
{
    if (profile->inferences->count && !profile->traced->layers.count &&
        strcmp(trace_text(profile->trace, profile->facts->runtime), "ExecuTorch") == 0)
        out_text(&finding->evidence, "The trace has its inferences, but none of its layers.");
}

static const struct finding_rule rules[] = {
    {find_missing_layers, "no_layers", "No layers were recorded",
     "Build ExecuTorch with EXECUTORCH_ENABLE_EVENT_TRACER on, and leave Anemo's layers on."},
    {find_preemption, "preemption", "Time is lost to preemption",
     "Raise the priority of the model's thread, or shorten what interrupts it."},
    {find_recorder, "recorder", "The recorder delays the model",
     "Record less: choose a lower tier, set a CPU budget, mute the busiest interrupt, or switch "
     "function events off."},
};

bool findings_of_preemption(struct model_profile *profile)
{
    return sum_preemption(profile) && findings_apply(profile, rules, COUNT_OF(rules));
}

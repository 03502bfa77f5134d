/* Findings on an arena that could be smaller. */
#include <inttypes.h>

#include "analysis/findings.h"
#include "base/units.h"
#include "model/arena_plan.h"

enum {
    ARENAS_NAMED = 4,
    SPARE_ARENA_BYTES = 1024
};

static void describe_large_arena(const struct model_profile *profile, const struct arena_use *arena,
                                 struct out *out)
{
    const struct trace_arena *facts = &arena->facts;
    out_text(out, out->buffer.count ? " " : "");
    if (profile->traced->arenas.count > 1 && facts->address)
        out_printf(out, "That at 0x%08" PRIx64, facts->address);
    else
        out_text(out, profile->traced->arenas.count > 1 ? "One" : "It");
    out_printf(out, " has %s bytes, and %s are %s", units_count(facts->size).text,
               units_count(arena->enough).text, facts->minimum ? "enough" : "in use");
    if (arena->users > 1) {
        out_text(out, ", also for ");
        profile_name_sharers(profile, arena, out);
    }
    out_printf(out,
               facts->minimum ? ", which would free %s."
                              : ". Up to %s can go, as preparation needs some more.",
               units_bytes(facts->size - arena->enough).text);
}

static void find_large_arena(const struct model_profile *profile, struct finding *finding)
{
    unsigned said = 0;
    VEC_EACH (row, &profile->traced->arenas) {
        const struct arena_use *arena = profile_arena(profile, *row);
        uint64_t enough = arena->enough;
        if (enough && arena->facts.size >= enough + MAX(enough / 4, SPARE_ARENA_BYTES) &&
            said++ < ARENAS_NAMED)
            describe_large_arena(profile, arena, &finding->evidence);
    }
}

static void find_loose_plan(const struct model_profile *profile, struct finding *finding)
{
    if (!profile_is_for_tflite_micro(profile) || profile->model->is_likeness)
        return;
    struct arena_plan plan;
    struct error reason;
    /* A target that uses less than the runtime's planner would has a better plan already. */
    uint32_t measured = profile->facts->arena_scratch;
    if (arena_plan_make(&plan, profile->model, &reason) && plan.saved_bytes >= SPARE_ARENA_BYTES &&
        (!measured || measured >= plan.runtime_bytes))
        out_printf(&finding->evidence,
                   "TFLite Micro lays the activations out in %s bytes, and they fit in %s. That "
                   "frees about %s, with room left for the kernels' scratch buffers.",
                   units_count((uint64_t)plan.runtime_bytes).text,
                   units_count((uint64_t)plan.bytes).text,
                   units_bytes((uint64_t)plan.saved_bytes).text);
    VEC_FREE(&plan.offsets);
}

static const struct finding_rule rules[] = {
    {find_large_arena, "large_arena", "The arena is larger than needed",
     "Shrink it towards that size, unless a model that did not run in this trace uses it too."},
    {find_loose_plan, "loose_plan", "The runtime's planner wastes room",
     "Run 'anemo model FILE --plan -o OUT', build with OUT, and measure the arena again."},
};

bool findings_of_arena(struct model_profile *profile)
{
    return findings_apply(profile, rules, COUNT_OF(rules));
}

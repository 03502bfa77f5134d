/* Instants, counters and text. */
#include "calibrate.h"

uint32_t anemo_key_of(struct anemo_name *name)
{
    if (!ANEMO_READ(name->key))
        anemo_register(name);
    return name->key;
}

__attribute__((noinline)) void anemo_value_(uint32_t kind, uint32_t bits, struct anemo_name *name)
{
    if (!ANEMO_READ(name->key))
        anemo_register(name);
    if (anemo_gives_way(ANEMO_RANK_VALUES))
        anemo_shed(ANEMO_RANK_VALUES);
    else
        anemo_emit_(kind, bits, name->key);
}

void anemo_event_(const char *name, uint32_t arg0, uint32_t arg1)
{
    const uint32_t fields[] = {arg0, arg1};
    if (anemo_gives_way(ANEMO_RANK_VALUES))
        anemo_shed(ANEMO_RANK_VALUES);
    else
        ANEMO_EMIT_LONG(named_event, fields, name);
}

/* A text too long for one record goes on in the next. */
__attribute__((noinline)) void anemo_text_(uint32_t id, const char *text)
{
    size_t taken;
    text = anemo_text_if(true, text);
    do {
        taken = anemo_emit_long(id | ANEMO_RECORD_HEADER << 8, text, text, 0);
        text += taken;
    } while (taken && *text);
}

ANEMO_PROBE(value, if (anemo_classes_) anemo_value_(ANEMO_KIND_(mark), 0, anemo_sample()))
ANEMO_PROBE(shed, anemo_this_ring()->free_count = 0;
            anemo_value_(ANEMO_KIND_(mark), 0, anemo_sample()))
ANEMO_PROBE(text, if (anemo_classes_) anemo_text_(ANEMO_ID_log, "."))

void anemo_calibrate_values(const struct anemo_setup *setup)
{
    const struct anemo_costs *cost = &anemo_recorder.costs[ANEMO_COST_VALUE];
    (void)setup;
    if (ANEMO_POLICY == ANEMO_POLICY_DROP) { /* it only passes through that cost's place */
        anemo_measure_cost(ANEMO_COST_VALUE, probe_shed);
        anemo_shedding_cost = cost->before + cost->after;
        anemo_this_ring()->shed = 0;
    }
    if (ANEMO_BUILT_(ANEMO_CLASS_VALUES | ANEMO_CLASS_INFERENCES | ANEMO_CLASS_SENSORS))
        anemo_measure_cost(ANEMO_COST_VALUE, probe_value);
    anemo_measure_cost(ANEMO_COST_LONG, probe_text);
}

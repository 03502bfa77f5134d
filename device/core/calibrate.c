/* Measures what each kind of event costs on this target, by recording it into a scratch packet. */
#include "recorder.h"

enum {
    BATCHES = 3 /* the quickest counts, since an interrupt may fall into the others */
};

/* Has its key already, so nothing writes to it or reads beyond it. */
static const struct anemo_name sample = {.key = 1, .short_key = 1};

/* Keeps the sample's contents from the compiler, which would fold the call site's checks. */
ANEMO_INLINE_ struct anemo_name *sample_name(void)
{
    struct anemo_name *name = (struct anemo_name *)&sample;
    __asm__("" : "+r"(name));
    return name;
}

/* A probe is a call site like the application's, so it must not end in a tail call. */
#define PROBE(name, call)               \
    ANEMO_LOCAL void probe_##name(void) \
    {                                   \
        call;                           \
        __asm__ volatile("");           \
    }

PROBE(nothing, (void)0)
PROBE(plain, if (anemo_classes_) ANEMO_EMIT_(thread_ready, 0, 0))
PROBE(long, anemo_text_(ANEMO_ID_log, ""))
PROBE(value, if (anemo_classes_) anemo_value_(ANEMO_KIND_(mark), 0, sample_name()))
PROBE(scope_begin, anemo_scope_begin(sample_name()))
PROBE(scope_end, anemo_scope_end(sample_name()))
PROBE(function_enter, __cyg_profile_func_enter(sample_name(), NULL))
PROBE(function_exit, __cyg_profile_func_exit(sample_name(), NULL))
PROBE(layer_begin, anemo_layer_begin((void *)sample_name(), 0, 0, sample_name()))
PROBE(layer_end, anemo_layer_end())
PROBE(interrupt_enter, anemo_interrupt_enter(0))
PROBE(interrupt_exit, anemo_interrupt_exit())
PROBE(switch, anemo_thread_switch(0, ANEMO_SWITCH_UNKNOWN))
PROBE(shed, anemo_this_ring()->free_count = 0; __cyg_profile_func_exit(sample_name(), NULL))
PROBE(poll, anemo_recorder_enter(ANEMO_PLACE_INLINE); anemo_recorder_exit())

#define IF_BUILT(classes, probe) (ANEMO_BUILT_(ANEMO_CLASS_##classes) ? probe_##probe : NULL)

typedef void (*probe_function)(void);

static const probe_function probes[ANEMO_COST_OUTSIDE_HOOKS] = {
    [ANEMO_COST_PLAIN] = probe_plain,
    [ANEMO_COST_LONG] = probe_long,
    [ANEMO_COST_VALUE] =
        ANEMO_BUILT_(ANEMO_CLASS_VALUES | ANEMO_CLASS_INFERENCES) ? probe_value : NULL,
    [ANEMO_COST_SCOPE_BEGIN] = IF_BUILT(SCOPES, scope_begin),
    [ANEMO_COST_SCOPE_END] = IF_BUILT(SCOPES, scope_end),
    [ANEMO_COST_FUNCTION_ENTER] = IF_BUILT(FUNCTIONS, function_enter),
    [ANEMO_COST_FUNCTION_EXIT] = IF_BUILT(FUNCTIONS, function_exit),
    [ANEMO_COST_LAYER_BEGIN] = IF_BUILT(LAYERS, layer_begin),
    [ANEMO_COST_LAYER_END] = IF_BUILT(LAYERS, layer_end),
    [ANEMO_COST_INTERRUPT_ENTER] = IF_BUILT(INTERRUPTS, interrupt_enter),
    [ANEMO_COST_INTERRUPT_EXIT] = IF_BUILT(INTERRUPTS, interrupt_exit),
    [ANEMO_COST_SWITCH] = IF_BUILT(THREADS, switch),
    [ANEMO_COST_SHED] = IF_BUILT(FUNCTIONS, shed),
};

/* Sums over ANEMO_COST_SCALE runs, which makes them sixteenths of a tick. */
struct measurement {
    int32_t total, before;
};

ANEMO_INLINE_ uint32_t ticks_until(const uint8_t *record, uint32_t from)
{
    return (ANEMO_WORD_AT(record) - (from << 8)) >> 8;
}

/* Time from the probe's first record to the one at offset `last` is stated by the stream itself. */
ANEMO_LOCAL __attribute__((noinline)) struct measurement measure(probe_function probe, size_t last)
{
    struct anemo_ring *ring = anemo_this_ring();
    struct anemo_packet *scratch = anemo_packets[ring - anemo_rings];
    struct measurement best = {INT32_MAX, 0};
    for (int batch = 0; batch < BATCHES; batch++) {
        struct measurement sum = {0, 0};
        for (int run = 0; run < ANEMO_COST_SCALE; run++) {
            ring->cursor = scratch->records;
            ring->open = scratch;
            ring->limit = (uintptr_t)&scratch->records[ANEMO_PREAMBLE];
            ring->stamped = anemo_port_clock();
            ring->free_count = ANEMO_PACKETS;
            ring->events = ring->overhead[ANEMO_PLACE_INLINE] = 0;
            for (int delay = run; delay; delay--) /* varies the phase against a coarse clock */
                __asm__ volatile("");
            uint32_t start = anemo_port_clock();
            probe();
            uint32_t total = anemo_port_clock() - start - ring->overhead[ANEMO_PLACE_INLINE];
            uint32_t before = ring->events ? ticks_until(scratch->records, start) : total;
            if (ring->events)
                total -= ticks_until(scratch->records + last, start) - before;
            sum.total += (uint16_t)total;
            sum.before += (uint16_t)before;
        }
        if (sum.total < best.total)
            best = sum;
    }
    return best;
}

ANEMO_LOCAL __attribute__((noinline)) void store(enum anemo_cost kind, int32_t total,
                                                 int32_t before)
{
    total = total < 0 ? 0 : total > UINT16_MAX ? UINT16_MAX : total;
    before = before < 0 ? 0 : before > total ? total : before;
    anemo_recorder.costs[kind] = (struct anemo_costs){(uint16_t)before, (uint16_t)(total - before)};
}

void anemo_calibrate(void (*raise_interrupt)(void))
{
    const struct anemo_costs *costs = anemo_recorder.costs;
    int32_t empty = measure(probe_nothing, 0).total;
    for (unsigned kind = 0; kind < ANEMO_COST_OUTSIDE_HOOKS; kind++) {
        if (probes[kind]) {
            size_t last = kind == ANEMO_COST_LONG ? ANEMO_KIND_(pause) >> 8 : 0;
            struct measurement cost = measure(probes[kind], last);
            store((enum anemo_cost)kind, cost.total - empty, cost.before - empty / 2);
        }
    }
    int32_t edges = measure(probe_poll, 0).total - empty;
    anemo_recorder.edges = edges > 0 ? (uint16_t)(edges / ANEMO_COST_SCALE) : 0;

    if (ANEMO_BUILT_(ANEMO_CLASS_INTERRUPTS) && raise_interrupt) {
        int32_t outside = measure(raise_interrupt, ANEMO_KIND_(interrupt_enter) >> 8).total -
                          costs[ANEMO_COST_INTERRUPT_ENTER].before -
                          costs[ANEMO_COST_INTERRUPT_EXIT].after;
        anemo_lock_key key = anemo_port_lock(); /* to time the raising alone */
        outside -= measure(raise_interrupt, 0).total;
        anemo_port_unlock(key);
        store(ANEMO_COST_OUTSIDE_HOOKS, outside, outside / 2);
    }
}

#include "merge/part.h"
#include "trace/lockouts.h"

/* With no default, a kind of row that has no case here does not compile. Most need only a loop like
 * that of merge_gaps(), and a line in merge_order(). */
static void merge_rows(struct part *part, enum row_kind kind)
{
    switch (kind) {
    case ROW_TOTALS:
        merge_totals(part);
        break;
    case ROW_PROCESS:
        merge_processes(part);
        break;
    case ROW_THREAD:
        merge_threads(part);
        break;
    case ROW_MODEL:
        merge_models(part);
        break;
    case ROW_BINARY:
        merge_binaries(part);
        break;
    case ROW_SITE:
        merge_sites(part);
        break;
    case ROW_SERIES:
        merge_series(part);
        break;
    case ROW_SYMBOL:
        merge_symbols(part);
        break;
    case ROW_MEMORY_FOLDER:
        merge_memory_map(part);
        break;
    case ROW_DEADLINE:
        merge_deadlines(part);
        break;
    case ROW_GAP:
        merge_gaps(part);
        break;
    case ROW_CRASH:
        merge_crashes(part);
        break;
    case ROW_BEGIN:
        merge_spans(part);
        break;
    case ROW_MARK:
        merge_marks(part);
        break;
    case ROW_RUN:
        merge_runs(part);
        break;
    case ROW_STATE:
        merge_states(part);
        break;
    case ROW_LOCKOUT:
        merge_lockouts(part);
        break;
    case ROW_SAMPLE:
        merge_samples(part);
        break;

    /* These go with one of those. */
    case ROW_WARNING:
    case ROW_SOURCE:
    case ROW_ARENA:
    case ROW_LAYOUT_ENTRY:
    case ROW_FUNCTION_TOTAL:
    case ROW_POINT:
    case ROW_MEMORY_SYMBOL:
    case ROW_STACK_WORD:
    case ROW_CRASH_FRAME:
    case ROW_END:
    case ROW_PRIORITY:
    case ROW_FACT:
    case ROW_SAMPLED_EVENT:
    case ROW_LOCATION:
    case ROW_STACK:
    case ROW_SOURCE_LINE:
    /* And these are made of all the sources at once. */
    case ROW_BOOT:
    case ROW_PLACEMENT:
    case ROW_PERIOD:
    case ROW_SUM:
    case ROW_KIND_COUNT:
        break;
    }
}

static int compare_ends(const void *left, const void *right)
{
    return COMPARE(((const struct trace_boot *)left)->end, ((const struct trace_boot *)right)->end);
}

/* The shortest that every source would have recorded, or 0 if one recorded none. */
static int64_t shortest_lockout(const struct merge_inputs *inputs, enum lockout_kind kind)
{
    int64_t shortest = 0;
    for (size_t i = 0; i < inputs->count; i++) {
        int64_t own = trace_shortest_lockout(inputs->items[i].trace, kind);
        if (!own)
            return 0;
        shortest = MAX(shortest, own);
    }
    return shortest;
}

/* One ends at each reset of any source. All have the coarsest clock, which bounds what is known. */
static bool make_boots(struct trace *merged, const struct alignments *all)
{
    if (!VEC_RESERVE(&merged->placements, all->boots.count) ||
        !VEC_RESERVE(&merged->boots, all->boots.count))
        return false;
    struct trace_boot last = {0};
    for (enum lockout_kind kind = 0; kind < LOCKOUT_KIND_COUNT; kind++)
        last.shortest_lockouts[kind] = shortest_lockout(all->inputs, kind);
    VEC_EACH (boot, &all->boots) {
        struct trace_placement placement = boot->placement;
        merged->placements.items[merged->placements.count++] = placement;
        last.end = MAX(last.end, placement.end);
        if (placement.clock_hz && (!last.clock_hz || placement.clock_hz < last.clock_hz))
            last.clock_hz = placement.clock_hz;
        if (boot != VEC_LAST(&all->boots) && boot[1].placement.source == placement.source)
            merged->boots.items[merged->boots.count++] = (struct trace_boot){.end = placement.end};
    }
    merged->boots.items[merged->boots.count++] = last;
    VEC_SORT(&merged->boots, compare_ends);
    VEC_EACH (boot, &merged->boots) {
        boot->start = boot->device_start = boot == merged->boots.items ? 0 : boot[-1].end;
        boot->clock_hz = last.clock_hz;
        memcpy(boot->shortest_lockouts, last.shortest_lockouts, sizeof last.shortest_lockouts);
    }
    return true;
}

static void merge_aligned(struct trace *merged, const struct alignments *all)
{
    struct part parts[TRACE_MAX_SOURCES];
    const struct aligned_boot *boots = all->boots.items;
    if (!make_boots(merged, all))
        trace_no_memory(merged);
    for (uint32_t i = 0; i < all->inputs->count; i++) {
        const struct merge_input *input = &all->inputs->items[i];
        parts[i] = (struct part){input->trace, merged, input->name, i + 1, all, .boots = boots};
        boots += input->trace->boots.count;
        for (enum row_kind kind = 0; kind < ROW_KIND_COUNT && !merged->failed; kind++)
            merge_rows(&parts[i], kind);
        VEC_FREE(&input->trace->spans); /* the bulk, which need not be held twice */
        VEC_FREE(&input->trace->marks);
    }
    if (!merged->failed) {
        merge_periods(parts, all->inputs->count);
        merge_order(merged);
    }
    for (size_t i = 0; i < all->inputs->count; i++)
        part_free(&parts[i]);
}

static bool check_input(const struct merge_input *input, struct error *error)
{
    const struct trace *trace = input->trace;
    if (trace->sources.count)
        return error_set(error,
                         "%s: this is a merged trace already; name the traces that it was made of",
                         input->name);
    if (!trace->boots.count)
        return error_set(error, "%s: this trace has no event; leave it out", input->name);
    bool fits = trace_end(trace) < FIT_MAX_TIME;
    VEC_EACH (boot, &trace->boots)
        fits &= boot->device_start > -FIT_MAX_TIME && boot->device_start < FIT_MAX_TIME;
    return fits || error_set(error,
                             "%s: its clock reads over four years, too much to merge; check the "
                             "unit of its timestamps",
                             input->name);
}

struct trace *merge_traces(struct merge_inputs *inputs, struct error *error)
{
    struct trace *merged = trace_new();
    struct alignments all = {inputs, .merged = merged};
    bool done = merged != NULL;
    if (!done)
        error_no_memory(error);
    for (size_t i = 0; done && i < inputs->count; i++)
        done = check_input(&inputs->items[i], error);
    if (done && align_sources(&all))
        merge_aligned(merged, &all);
    done = done && (!merged->failed || error_set(error, "%s", merged->failure.message));
    alignments_free(&all);
    for (size_t i = 0; i < inputs->count; i++)
        trace_free(inputs->items[i].trace);
    if (done)
        return merged;
    trace_free(merged);
    return NULL;
}

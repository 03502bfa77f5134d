#include "analysis/doubt.h"

#include "base/search.h"
#include "trace/sources.h"

/* Five times as long as the recorder keeps a packet open by default. It sends the oldest first. */
#define LONGEST_LAG_NS INT64_C(250000000)

static int64_t silence_of(const struct trace_cpu *cpu, const struct trace_boot *boot)
{
    size_t runs = ROWS_UNTIL(&cpu->runs, start, boot->end - 1);
    int64_t heard = MAX(runs ? cpu->runs.items[runs - 1].end : 0, boot->start);
    return MIN(MAX(boot->end - heard, 0), LONGEST_LAG_NS);
}

/* The CPU that ran it just before `time`, or NO_INDEX. */
static uint32_t cpu_of(const struct trace_thread *thread, int64_t time)
{
    if (thread->is_interrupts)
        return (uint32_t)thread->id;
    size_t states = ROWS_UNTIL(&thread->states, time, time - 1);
    const struct trace_state *last = states ? &thread->states.items[states - 1] : NULL;
    return last && last->state == THREAD_RUNNING ? last->cpu : NO_INDEX;
}

int64_t doubt_at(const struct trace *trace, uint32_t thread, int64_t time)
{
    uint32_t source = trace->threads.items[thread].source;
    struct cpu_range cpus = trace_cpus_of(trace, source);
    struct trace_boot boot = {.start = trace_boot_ending_at(trace, source, time), .end = time};
    if (cpus.end - cpus.first < 2 || boot.start < 0)
        return 0;
    uint32_t own = cpu_of(&trace->threads.items[thread], time);
    int64_t doubt = 0;
    for (uint32_t cpu = cpus.first; cpu < cpus.end; cpu++) {
        int64_t silence = silence_of(&trace->cpus.items[cpu], &boot);
        if (own == NO_INDEX || own == cpu)
            doubt = MAX(doubt, silence);
    }
    return doubt;
}

bool is_frozen_between(const struct trace *trace, uint32_t thread, int64_t start, int64_t end)
{
    EACH_GAP_AFTER (gap, trace, trace->threads.items[thread].source, start - 1) {
        const struct trace_cpu *cpu = &trace->cpus.items[gap->cpu];
        if (gap->start > start)
            break;
        if (gap->cause == GAP_FROZEN && gap->start == start)
            return ROWS_BEFORE(&cpu->runs, start, end) <= ROWS_UNTIL(&cpu->runs, start, start);
    }
    return false;
}

#include "analysis/doubt.h"

#include "base/search.h"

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
    size_t boot = ROWS_UNTIL(&trace->boots, end, time - 1);
    if (trace->cpus.count < 2 || boot == trace->boots.count || trace->boots.items[boot].end != time)
        return 0;
    uint32_t own = cpu_of(&trace->threads.items[thread], time);
    int64_t doubt = 0;
    for (uint32_t cpu = 0; cpu < trace->cpus.count; cpu++) {
        int64_t silence = silence_of(&trace->cpus.items[cpu], &trace->boots.items[boot]);
        if (own == NO_INDEX || own == cpu)
            doubt = MAX(doubt, silence);
    }
    return doubt;
}

bool is_frozen_between(const struct trace *trace, int64_t start, int64_t end)
{
    size_t begun = ROWS_UNTIL(&trace->gaps, start, start);
    const struct trace_gap *gap = begun ? &trace->gaps.items[begun - 1] : NULL;
    if (!gap || gap->cause != GAP_FROZEN || gap->start != start)
        return false;
    const struct trace_cpu *cpu = &trace->cpus.items[gap->cpu];
    return ROWS_BEFORE(&cpu->runs, start, end) <= ROWS_UNTIL(&cpu->runs, start, start);
}

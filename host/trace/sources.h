/* The cores or boards of a trace that was merged from several recordings. Any other has none.
 *
 * Each source has its own CPUs, threads, sites, series and models, and their names begin with its
 * own. The merged trace's boots are the stretches between the resets of any source. */
#ifndef TRACE_SOURCES_H
#define TRACE_SOURCES_H

#include "trace/trace.h"

#define TRACE_MAX_SOURCES 16
#define SOURCE_SEPARATOR "/"

/* The names of the marks that sources are aligned by. Each has its number or count in values[0]. */
#define SYNC_MARK "anemo_sync"
#define SYNC_COUNTER "anemo_sync_counter"
#define SYNC_CLOCK "anemo_sync_clock"

/* The name of their values[1], if that is how long after the call the recorder stamped them. */
#define SYNC_DELAY "delay_ns"

/* Two cores may have different things at one address, so in a merged trace an address holds its
 * source's index from this bit up. */
#define SOURCE_ADDRESS_BITS 48

static inline uint64_t source_address(uint32_t source, uint64_t address)
{
    bool has_room = source && !(address >> SOURCE_ADDRESS_BITS);
    return has_room ? address | (uint64_t)(source - 1) << SOURCE_ADDRESS_BITS : address;
}

/* A thread's id is as its firmware has it. This is the same as an address. */
static inline uint64_t thread_address(const struct trace_thread *thread)
{
    return source_address(thread->source, thread->id);
}

/* The address as its firmware has it. */
static inline uint64_t trace_plain_address(const struct trace *trace, uint64_t address)
{
    bool is_tagged = address >> SOURCE_ADDRESS_BITS < trace->sources.count;
    return is_tagged ? address & ((UINT64_C(1) << SOURCE_ADDRESS_BITS) - 1) : address;
}

/* `source` is 1 + an index, or 0 in a trace that was not merged, which is all one source. */
struct cpu_range {
    uint32_t first, end;
};

struct cpu_range trace_cpus_of(const struct trace *trace, uint32_t source);
uint32_t trace_source_of_cpu(const struct trace *trace, uint32_t cpu);

/* The start of the source's boot that ends at `time`, or -1 if none does. */
int64_t trace_boot_ending_at(const struct trace *trace, uint32_t source, int64_t time);

/* The end of the source's boot that holds `time`, or of the next. */
int64_t trace_boot_end(const struct trace *trace, uint32_t source, int64_t time);

/* 0 unless all its boots state the same rate. */
uint64_t trace_cpu_hz(const struct trace *trace, uint32_t source);

/* Where the source's recording ends. */
int64_t trace_source_end(const struct trace *trace, uint32_t source);

#endif

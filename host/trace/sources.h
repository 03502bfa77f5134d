/* The cores or boards of a trace that was merged from several recordings. Any other has none.
 *
 * Each source has its own CPUs, threads, sites, series and models, and their names begin with its
 * own. The merged trace's boots are the stretches between the resets of any source. */
#ifndef TRACE_SOURCES_H
#define TRACE_SOURCES_H

#include "base/search.h"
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

static inline uint32_t trace_source_of_address(const struct trace *trace, uint64_t address)
{
    uint64_t index = address >> SOURCE_ADDRESS_BITS;
    return index < trace->sources.count ? (uint32_t)index + 1 : 0;
}

/* The address as its firmware has it. */
static inline uint64_t trace_plain_address(const struct trace *trace, uint64_t address)
{
    bool is_tagged = trace_source_of_address(trace, address) != 0;
    return is_tagged ? address & ((UINT64_C(1) << SOURCE_ADDRESS_BITS) - 1) : address;
}

/* `source` is 1 + an index, or 0 in a trace that was not merged, which is all one source. */
struct cpu_range {
    uint32_t first, end;
};

struct cpu_range trace_cpus_of(const struct trace *trace, uint32_t source);
uint32_t trace_source_of_cpu(const struct trace *trace, uint32_t cpu);

/* The source's first gap from that row on, or NULL. */
const struct trace_gap *trace_gap_from(const struct trace *trace, uint32_t source, size_t row);

/* The source's gaps that end after `time`, in the order of their ends. */
#define EACH_GAP_AFTER(gap, trace, source, time)                                   \
    for (const struct trace_gap *gap =                                             \
             trace_gap_from(trace, source, ROWS_UNTIL(&(trace)->gaps, end, time)); \
         gap; gap = trace_gap_from(trace, source, (size_t)(gap - (trace)->gaps.items) + 1))

/* The source's first boot that ends at `time` or later. False if there is none. */
bool trace_find_boot(const struct trace *trace, uint32_t source, int64_t time, int64_t *start,
                     int64_t *end);

/* Whether a boot of the source begins after `start` and up to `end`. */
bool trace_boots_between(const struct trace *trace, uint32_t source, int64_t start, int64_t end);

/* The start of the source's boot that ends at `time`, or -1 if none does. */
int64_t trace_boot_ending_at(const struct trace *trace, uint32_t source, int64_t time);

/* The end of the source's boot that holds `time`, or of the next. */
int64_t trace_boot_end(const struct trace *trace, uint32_t source, int64_t time);

/* 0 unless all its boots state the same rate. */
uint64_t trace_cpu_hz(const struct trace *trace, uint32_t source);

/* Where the source's recording starts and ends. */
int64_t trace_source_start(const struct trace *trace, uint32_t source);
int64_t trace_source_end(const struct trace *trace, uint32_t source);

#endif

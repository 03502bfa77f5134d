/* One source on its way into the merged trace. Private to merge/. */
#ifndef MERGE_PART_H
#define MERGE_PART_H

#include "merge/align.h"
#include "trace/rows.h"

struct part {
    struct trace *from, *into;
    const char *name;
    uint32_t source;
    const struct alignments *alignments;
    const struct aligned_boot *boots;

    /* Where its rows of each table begin in the merged one. */
    uint32_t first_cpu, first_thread, first_model, first_binary;

    /* What its rows have become, in tables that the sources may share. */
    VEC(uint32_t) processes, sites, events;
    VEC(uint32_t) loose_sites; /* in a boot that is not aligned, and so shares none */
    VEC(uint32_t) args;        /* 0 until first used */
};

/* Appends a copy of each row of one of the source's tables, and lets the loop's body adapt it. Its
 * texts are carried over by then. */
#define EACH_COPY(row, part, kind, from_table, into_table)                                  \
    VEC_EACH (row##_own, from_table)                                                        \
        for (__typeof__(*(into_table)->items) *row =                                        \
                 part_copy(part, kind, VEC_PUSH(into_table), row##_own, sizeof *row##_own); \
             row; (row) = NULL)

/* Gives `to`, which is NULL when memory has run out. */
void *part_copy(struct part *part, enum row_kind kind, void *to, const void *row, size_t size);

text_id part_text(struct part *part, text_id text);
text_id part_label(struct part *part, const char *name); /* with the source's name before it */
args_id part_args(struct part *part, args_id args);
uint64_t part_address(const struct part *part, uint64_t address);

/* One boot ends at the instant that the next begins. An instant there is the earlier boot's, and
 * what goes on from there is the later one's. */
const struct aligned_boot *part_boot(const struct part *part, int64_t start, int64_t end);
int64_t part_time(const struct part *part, int64_t time);

/* Moves a stretch to the merged timeline, and gives the factor by which its length changed. */
double part_move(const struct part *part, int64_t *start, int64_t *end);

static inline int64_t stretched(int64_t time, double factor)
{
    return factor == 1 ? time : (int64_t)MIN((double)time * factor + 0.5, (double)TRACE_MAX_TIME);
}

static inline uint32_t part_thread(const struct part *part, uint32_t thread)
{
    return thread == NO_INDEX ? NO_INDEX : part->first_thread + thread;
}

static inline uint32_t part_site(const struct part *part, uint32_t site)
{
    return site == NO_INDEX ? NO_INDEX : part->sites.items[site];
}

void part_free(struct part *part);

/* tables.c: what the events refer to. */
void merge_totals(struct part *part);
void merge_processes(struct part *part);
void merge_threads(struct part *part);
void merge_models(struct part *part);
void merge_sites(struct part *part);
void merge_series(struct part *part);
void merge_symbols(struct part *part);
void merge_memory_map(struct part *part);
void merge_deadlines(struct part *part);

/* events.c. Each source's rows go after those before, and merge_order() then interleaves them. */
void merge_spans(struct part *part);
void merge_marks(struct part *part);
void merge_runs(struct part *part);
void merge_states(struct part *part);
void merge_lockouts(struct part *part);
void merge_gaps(struct part *part);
void merge_crashes(struct part *part);
void merge_order(struct trace *trace);

/* samples.c */
void merge_binaries(struct part *part);
void merge_samples(struct part *part);

/* periods.c */
void merge_periods(struct part *parts, size_t count);

#endif

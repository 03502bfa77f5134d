/* Who allocated, what each still holds, and who leaks. docs/memory.md states the rules. */
#ifndef ANALYSIS_ALLOCATIONS_H
#define ANALYSIS_ALLOCATIONS_H

#include "analysis/filter.h"

/* Blocks that were not seen to be freed. Frees that the trace lacks make some of them unknown. */
struct holding {
    uint64_t blocks, bytes;
    uint64_t unknown_blocks, unknown_bytes;
    int64_t latest_at; /* when the last of those that are held was taken */
    bool leaks;        /* of a caller, in all its threads */
};

/* Of one caller in one thread, or in all. */
struct allocator {
    uint32_t site;
    uint32_t thread; /* NO_INDEX for all */
    uint32_t caller; /* the row for all threads */
    uint64_t count, bytes, failures;
    int64_t first_failure_at;
    struct holding held; /* at the end of the boot in which it held the most */

    struct holding settled; /* the same, of the boots that are over */
    int64_t longest_life;   /* of a block that was freed */
    int64_t starved_at;     /* its first failure since it last succeeded, or 0 */
    uint32_t tally;         /* 1 + its place while blocks are added up, or 0 */
};

struct allocation_analysis {
    VEC(struct allocator) rows;
    struct map rows_by_owner;
    VEC(uint8_t) roles;           /* by site: enum allocation_role */
    VEC(struct block_book) books; /* by source */
    size_t next_mark, next_boot;
};

/* A source's blocks in its current boot, each in the one place that its address has. */
struct block_book {
    VEC(struct block) blocks;
    struct map blocks_by_address;
    int64_t start;
    uint64_t missed;       /* frees */
    uint64_t strangers[2]; /* frees of blocks that were never seen: of heaps, and of slabs */
    int64_t heard_at;      /* when `missed` was last exact */
};

struct block {
    int64_t taken_at;
    uint64_t missed_before;
    uint32_t size;
    uint32_t row;
    bool is_held;
    bool is_counted; /* the filter allows it */
};

bool allocations_update(struct allocation_analysis *allocations, const struct trace *trace,
                        const struct filter *filter);
void allocations_free(struct allocation_analysis *allocations);

/* holdings.c: adds up what the book's blocks leave held at `end`, and raises each row's `held` to
 * that, or its `settled`. */
bool holdings_add(struct allocation_analysis *allocations, const struct trace *trace,
                  uint32_t source, int64_t end, bool is_over);

static inline bool allocator_is_used(const struct allocator *row)
{
    return row->count || row->failures;
}

#endif

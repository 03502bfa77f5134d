/* What the blocks that were never freed say of their callers. */
#include "analysis/allocations.h"

#include "base/search.h"
#include "trace/allocations.h"
#include "trace/sources.h"

/* A leak takes blocks for half of the boot, or for longer than any start-up. */
#define LONGEST_START_UP_NS INT64_C(2000000000)
#define SHORTEST_LEAK_NS INT64_C(100000000)

enum {
    LEAST_LEAKED = 8, /* blocks, */
    LEAK_PARTS = 8,   /* of which some fall into most of so many equal parts of their time */
    LEAST_PARTS = 6
};

struct tally {
    uint32_t row;
    struct holding held;
    uint64_t doubtful_bytes, largest_doubtful;

    /* Of the blocks that are held, and have outlived every block that their caller freed. */
    uint64_t overdue;
    int64_t first_overdue_at, last_overdue_at;
    uint8_t parts;
};

struct census {
    struct allocator *rows;
    VEC(struct block) blocks; /* the latest first */
    VEC(struct tally) tallies;
    uint64_t missed;
    int64_t end;
};

static int compare_ages(const void *left, const void *right)
{
    const struct block *a = left;
    const struct block *b = right;
    return a->taken_at != b->taken_at ? COMPARE(b->taken_at, a->taken_at)
                                      : COMPARE(b->missed_before, a->missed_before);
}

/* Any event that was lost after the last count may have been a free. A freeze only ends the story
 * early. */
static uint64_t missed_since(const struct trace *trace, uint32_t source, int64_t time, int64_t end)
{
    uint64_t missed = 0;
    EACH_GAP_AFTER (gap, trace, source, time) {
        if (gap->start >= end)
            break;
        if (gap->cause != GAP_FUNCTIONS && gap->cause != GAP_FROZEN)
            missed += gap->events ? MIN(gap->events, UINT32_MAX) : UINT32_MAX;
    }
    return missed;
}

static struct tally *tally_of(struct census *census, uint32_t row)
{
    uint32_t *place = &census->rows[row].tally;
    if (!*place) {
        if (!VEC_PUSH(&census->tallies))
            return NULL;
        VEC_LAST(&census->tallies)->row = row;
        *place = (uint32_t)census->tallies.count;
    }
    return &census->tallies.items[*place - 1];
}

/* Each missed free may have been that of one block which was taken before it. From the latest block
 * backwards, this gives as many of them as can be to the tally. Returns whether the block is left.
 */
static bool add_block(struct tally *tally, const struct block *block, uint64_t missed)
{
    uint64_t missed_after = missed - block->missed_before;
    bool is_held = tally->held.unknown_blocks >= missed_after;
    if (is_held && !tally->held.blocks++)
        tally->held.latest_at = block->taken_at;
    tally->held.unknown_blocks += !is_held;
    tally->held.bytes += block->size;
    if (missed_after) {
        tally->doubtful_bytes += block->size;
        tally->largest_doubtful = MAX(tally->largest_doubtful, block->size);
    }
    return is_held;
}

/* Leaves `is_held` set only in the blocks that are overdue. */
static bool count_blocks(struct census *census)
{
    VEC_EACH (block, &census->blocks) {
        struct tally *tally = tally_of(census, block->row);
        if (!tally)
            return false;
        add_block(tally, block, census->missed);
        block->row = census->rows[block->row].caller;
        tally = tally_of(census, block->row);
        if (!tally)
            return false;
        block->is_held = add_block(tally, block, census->missed) &&
                         census->end - block->taken_at > census->rows[block->row].longest_life;
        if (block->is_held && !tally->overdue++)
            tally->last_overdue_at = block->taken_at;
        if (block->is_held)
            tally->first_overdue_at = block->taken_at;
    }
    return true;
}

static void spread_blocks(struct census *census)
{
    VEC_EACH (block, &census->blocks) {
        struct tally *tally = &census->tallies.items[census->rows[block->row].tally - 1];
        int64_t part = (tally->last_overdue_at - tally->first_overdue_at) / LEAK_PARTS + 1;
        if (block->is_held)
            tally->parts |= (uint8_t)(1U << (block->taken_at - tally->first_overdue_at) / part);
    }
}

/* `replaced` is how many blocks it may have freed whose allocation was not seen. Once its pool has
 * run out, a caller can leak no more. */
static bool is_leak(const struct tally *tally, const struct allocator *row, struct window time,
                    uint64_t replaced)
{
    int64_t end = row->starved_at > time.from ? row->starved_at : time.to;
    int64_t least = MAX(MIN((end - time.from) / 2, LONGEST_START_UP_NS), SHORTEST_LEAK_NS);
    return tally->overdue >= LEAST_LEAKED + replaced &&
           tally->last_overdue_at - tally->first_overdue_at >= least &&
           __builtin_popcount(tally->parts) >= LEAST_PARTS;
}

static void keep_the_most(struct holding *kept, struct holding held)
{
    bool leaks = kept->leaks || held.leaks;
    if (held.bytes != kept->bytes ? held.bytes > kept->bytes
                                  : held.unknown_bytes >= kept->unknown_bytes)
        *kept = held;
    kept->leaks = leaks;
}

static void conclude(struct census *census, const struct trace *trace, uint32_t source,
                     const struct block_book *book, bool is_over)
{
    struct window time = {MAX(book->start, trace_source_start(trace, source)), census->end};
    const struct trace_gap *gap =
        trace_gap_from(trace, source, ROWS_BEFORE(&trace->gaps, end, time.from));
    bool is_whole = !book->missed && (!gap || gap->start >= time.to);
    VEC_EACH (tally, &census->tallies) {
        struct allocator *row = &census->rows[tally->row];
        struct holding *held = &tally->held;
        bool is_slab = trace_pool_kind(&trace->sites.items[row->site].key) == SERIES_SLAB;
        held->unknown_bytes =
            MIN(tally->doubtful_bytes, held->unknown_blocks * tally->largest_doubtful);
        held->bytes -= held->unknown_bytes;
        held->leaks = is_leak(tally, row, time, is_whole ? 0 : book->strangers[is_slab]);
        keep_the_most(is_over ? &row->settled : &row->held, *held);
    }
}

bool holdings_add(struct allocation_analysis *allocations, const struct trace *trace,
                  uint32_t source, int64_t end, bool is_over)
{
    const struct block_book *book = &allocations->books.items[source];
    if (!book->blocks.count)
        return true;
    struct census census = {allocations->rows.items, .end = end,
                            .missed =
                                book->missed + missed_since(trace, source, book->heard_at, end)};
    bool done = true;
    VEC_EACH (block, &book->blocks) {
        if (block->is_held && block->is_counted && (done = done && VEC_PUSH(&census.blocks)))
            *VEC_LAST(&census.blocks) = *block;
    }
    VEC_SORT(&census.blocks, compare_ages);
    done = done && count_blocks(&census);
    if (done) {
        spread_blocks(&census);
        conclude(&census, trace, source, book, is_over);
    }
    VEC_EACH (tally, &census.tallies)
        census.rows[tally->row].tally = 0;
    VEC_FREE(&census.blocks);
    VEC_FREE(&census.tallies);
    return done;
}

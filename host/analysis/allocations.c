/* Pairs each free with its allocation. */
#include "analysis/allocations.h"

#include "trace/allocations.h"
#include "trace/sources.h"

/* A damaged trace must not make the sums come round. */
#define MOST_MISSED (UINT64_C(1) << 40)

static uint32_t row_of(struct allocation_analysis *allocations, uint32_t site, uint32_t thread,
                       uint32_t caller)
{
    return MAP_ROW(&allocations->rows_by_owner, map_pair(site, thread), &allocations->rows, site,
                   thread,
                   .caller = caller == NO_INDEX ? (uint32_t)allocations->rows.count : caller);
}

static bool is_slab(const struct trace *trace, const struct trace_mark *mark)
{
    return trace_pool_kind(&trace->sites.items[mark->site].key) == SERIES_SLAB;
}

/* A slab may lie in a heap's block, and its first block then has the same address. */
static struct block *block_of(struct block_book *book, const struct trace *trace,
                              const struct trace_mark *mark)
{
    uint64_t key = map_pair(is_slab(trace, mark), (uint32_t)mark->values[0]);
    uint32_t place = MAP_ROW(&book->blocks_by_address, key, &book->blocks, .row = NO_INDEX);
    return place == NO_INDEX ? NULL : &book->blocks.items[place];
}

/* `sign` is 1, or -1 to take it back. */
static void count_block(struct allocator *rows, const struct block *block, int sign)
{
    struct allocator *own[] = {&rows[block->row], &rows[rows[block->row].caller]};
    for (size_t i = 0; block->is_counted && i < COUNT_OF(own); i++) {
        own[i]->count += (uint64_t)sign;
        own[i]->bytes += (uint64_t)sign * block->size;
    }
}

static void count_failure(struct allocator *row, int64_t time)
{
    if (!row->failures++)
        row->first_failure_at = time;
}

/* As `new` does with malloc(), an allocator may hand on a block that it has just been given. */
static bool is_handed_on(const struct allocator *rows, const struct block_book *book,
                         const struct block *block, const struct trace_mark *mark)
{
    return block->is_held && block->missed_before == book->missed &&
           rows[block->row].thread == mark->thread && rows[block->row].site != mark->site;
}

static bool take(struct allocation_analysis *allocations, struct block_book *book,
                 const struct trace *trace, const struct trace_mark *mark, bool is_counted)
{
    uint32_t caller = row_of(allocations, mark->site, NO_INDEX, NO_INDEX);
    uint32_t row =
        caller == NO_INDEX ? caller : row_of(allocations, mark->site, mark->thread, caller);
    if (row == NO_INDEX)
        return false;
    struct allocator *rows = allocations->rows.items;
    if (!mark->values[0]) {
        if (!rows[caller].starved_at)
            rows[caller].starved_at = mark->time;
        if (is_counted) {
            count_failure(&rows[row], mark->time);
            count_failure(&rows[caller], mark->time);
        }
        return true;
    }
    struct block *block = block_of(book, trace, mark);
    if (!block)
        return false;
    if (is_handed_on(rows, book, block, mark))
        count_block(rows, block, -1);
    *block =
        (struct block){mark->time, book->missed, (uint32_t)mark->values[1], row, true, is_counted};
    count_block(rows, block, 1);
    rows[caller].starved_at = 0;
    return true;
}

static bool release(struct allocation_analysis *allocations, struct block_book *book,
                    const struct trace *trace, const struct trace_mark *mark)
{
    size_t known = book->blocks.count;
    struct block *block = block_of(book, trace, mark);
    if (!block)
        return false;
    book->strangers[is_slab(trace, mark)] += book->blocks.count - known;
    if (block->is_held) {
        struct allocator *caller =
            &allocations->rows.items[allocations->rows.items[block->row].caller];
        caller->longest_life = MAX(caller->longest_life, mark->time - block->taken_at);
    }
    block->is_held = false;
    return true;
}

static void free_book(struct block_book *book)
{
    VEC_FREE(&book->blocks);
    map_free(&book->blocks_by_address);
}

/* A reset takes all blocks with it. In a merged trace it is that of one source only. */
static bool close_boots(struct allocation_analysis *allocations, const struct trace *trace,
                        int64_t time)
{
    for (; allocations->next_boot + 1 < trace->boots.count; allocations->next_boot++) {
        int64_t end = trace->boots.items[allocations->next_boot].end;
        if (time <= end)
            break;
        for (uint32_t source = 0; source < allocations->books.count; source++) {
            struct block_book *book = &allocations->books.items[source];
            if (trace_boot_ending_at(trace, source, end) < 0)
                continue;
            if (!holdings_add(allocations, trace, source, end, true))
                return false;
            free_book(book);
            *book = (struct block_book){.start = end, .heard_at = end};
        }
    }
    return true;
}

static bool take_mark(struct allocation_analysis *allocations, const struct trace *trace,
                      const struct filter *filter, const struct trace_mark *mark)
{
    enum allocation_role role = allocations->roles.items[mark->site];
    uint32_t source = trace->sites.items[mark->site].key.source;
    if (!close_boots(allocations, trace, mark->time))
        return false;
    struct block_book *book = &allocations->books.items[source];
    book->heard_at = mark->time;
    if (role == ALLOCATION_FREES)
        return release(allocations, book, trace, mark);
    if (role == ALLOCATION_TAKES)
        return take(allocations, book, trace, mark,
                    mark->time >= filter_window(filter, trace).from &&
                        filter_has_thread(filter, mark->thread));
    book->missed += MIN((uint64_t)mark->values[0], MOST_MISSED);
    return true;
}

bool allocations_update(struct allocation_analysis *allocations, const struct trace *trace,
                        const struct filter *filter)
{
    size_t site = allocations->roles.count;
    if (!VEC_EXTEND(&allocations->roles, trace->sites.count) ||
        !VEC_EXTEND(&allocations->books, trace->sources.count + 1))
        return false;
    for (; site < trace->sites.count; site++)
        allocations->roles.items[site] = (uint8_t)trace_allocation_role(trace, (uint32_t)site);
    int64_t end = MIN(filter_window(filter, trace).to, trace_end(trace));
    for (; allocations->next_mark < trace->marks.count; allocations->next_mark++) {
        const struct trace_mark *mark = &trace->marks.items[allocations->next_mark];
        if (mark->time > end)
            break;
        if (allocations->roles.items[mark->site] != ALLOCATION_NONE &&
            !take_mark(allocations, trace, filter, mark))
            return false;
    }
    bool done = close_boots(allocations, trace, end);
    VEC_EACH (row, &allocations->rows)
        row->held = row->settled;
    for (uint32_t source = 0; done && source < allocations->books.count; source++)
        done = holdings_add(allocations, trace, source, MIN(end, trace_source_end(trace, source)),
                            false);
    return done;
}

void allocations_free(struct allocation_analysis *allocations)
{
    VEC_EACH (book, &allocations->books)
        free_book(book);
    VEC_FREE(&allocations->books);
    VEC_FREE(&allocations->rows);
    VEC_FREE(&allocations->roles);
    map_free(&allocations->rows_by_owner);
}

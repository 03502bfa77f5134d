#include "import/perf/queue.h"

enum {
    PREFETCHED_BYTES = 768,
    BLOCK_BYTES = 256 << 10,
    MAX_HELD_BYTES = 1 << 30, /* for a recording with no rounds */
};

/* Blocks are reused, which spares the page faults of a heap that shrinks after every round. */
struct queue_block {
    size_t used, records;
    uint8_t bytes[BLOCK_BYTES];
};

struct queued {
    struct record record;
    uint64_t arrival;
    struct queue_block *block;
};

static int compare_records(const void *left, const void *right)
{
    const struct queued *a = left;
    const struct queued *b = right;
    return a->record.time != b->record.time ? COMPARE(a->record.time, b->record.time)
                                            : COMPARE(a->arrival, b->arrival);
}

static void leave_block(struct queue *queue, struct queue_block *block)
{
    if (!block || --block->records)
        return;
    if (VEC_PUSH(&queue->spare_blocks))
        *VEC_LAST(&queue->spare_blocks) = block;
    else
        free(block);
}

/* A record has left the cache by the time its turn comes. Unwinding starts at its front. */
static void prefetch(const struct record *record)
{
    for (size_t at = 0; at < MIN(record->size, PREFETCHED_BYTES); at += 64)
        __builtin_prefetch(record->body + at);
}

static void release(struct queue *queue, uint64_t until, size_t most)
{
    VEC_SORT(&queue->records, compare_records);
    struct queued *records = queue->records.items;
    size_t count = 0;
    for (; count < most && records[count].record.time <= until; count++) {
        prefetch(&records[MIN(count + 2, most - 1)].record);
        queue->take(queue->context, &records[count].record);
        queue->held_bytes -= sizeof *records + records[count].record.size;
        leave_block(queue, records[count].block);
    }
    queue->records.count -= count;
    if (count)
        memmove(records, records + count, queue->records.count * sizeof *records);
}

/* The block that is being filled counts as one of its own records. */
static bool change_block(struct queue *queue)
{
    leave_block(queue, queue->filling);
    queue->filling = queue->spare_blocks.count
                         ? queue->spare_blocks.items[--queue->spare_blocks.count]
                         : malloc(sizeof *queue->filling);
    if (queue->filling) {
        queue->filling->used = 0;
        queue->filling->records = 1;
    }
    return queue->filling != NULL;
}

bool queue_push(struct queue *queue, const struct record *record, bool lasts)
{
    bool has_room = lasts || (queue->filling && BLOCK_BYTES - queue->filling->used >= record->size);
    if ((!has_room && !change_block(queue)) || !VEC_PUSH(&queue->records))
        return false;
    struct queue_block *block = lasts ? NULL : queue->filling;
    struct queued *added = VEC_LAST(&queue->records);
    *added = (struct queued){*record, queue->arrivals++, block};
    if (block) {
        added->record.body = memcpy(block->bytes + block->used, record->body, record->size);
        block->used += record->size;
        block->records++;
    }
    queue->newest = MAX(queue->newest, record->time);
    queue->held_bytes += sizeof *added + record->size;
    if (queue->held_bytes > MAX_HELD_BYTES)
        release(queue, UINT64_MAX, queue->records.count / 2);
    return true;
}

/* `newest` starts again each round, so that one damaged time does not undo the order for good. */
void queue_end_round(struct queue *queue)
{
    if (!queue->newest)
        return;
    release(queue, queue->settled, queue->records.count);
    queue->settled = queue->records.count ? VEC_LAST(&queue->records)->record.time : queue->newest;
    queue->newest = 0;
}

void queue_release_all(struct queue *queue)
{
    release(queue, UINT64_MAX, queue->records.count);
}

void queue_free(struct queue *queue)
{
    VEC_EACH (queued, &queue->records)
        leave_block(queue, queued->block);
    leave_block(queue, queue->filling);
    VEC_EACH (block, &queue->spare_blocks)
        free(*block);
    VEC_FREE(&queue->spare_blocks);
    VEC_FREE(&queue->records);
}

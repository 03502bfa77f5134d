/* Puts records in time order. perf writes each CPU's buffer in turn and marks the end of a round;
 * nothing after a mark is older than the newest record before the mark that precedes it. */
#ifndef IMPORT_PERF_QUEUE_H
#define IMPORT_PERF_QUEUE_H

#include "import/perf/record.h"

/* Start from (struct queue){.take = ..., .context = ...}. */
struct queue {
    void (*take)(void *context, const struct record *record);
    void *context;
    VEC(struct queued) records;
    VEC(struct queue_block *) spare_blocks;
    struct queue_block *filling;
    size_t held_bytes;
    uint64_t arrivals, newest, settled;
};

/* Copies the record's body unless that `lasts`. False when memory runs out. */
bool queue_push(struct queue *queue, const struct record *record, bool lasts);
void queue_end_round(struct queue *queue);
void queue_release_all(struct queue *queue);
void queue_free(struct queue *queue);

#endif

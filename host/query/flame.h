/* Lays a call tree out as a flame graph. A frame is a group of the tree's nodes. */
#ifndef QUERY_FLAME_H
#define QUERY_FLAME_H

#include "query/answer.h"

struct flame_weight {
    int64_t total, self;
    uint64_t count;
};

struct flame_member {
    uint64_t key;
    uint32_t node;
    uint32_t origin; /* whose weight it has: its own node, or going up, the one it started from */
    struct flame_weight weight;
};

/* One frame. `thread` is NO_INDEX where it may hold several. */
struct flame_group {
    uint32_t site, thread;
    const struct flame_member *members;
    size_t count;
    bool upwards;
};

struct flame_source {
    const struct calls *calls;
    uint32_t site; /* the only root, or NO_INDEX */
    bool by_wall, sampled;
    bool keeps_empty; /* nodes of no weight are members too */

    /* Writes what a frame stands for. */
    void (*describe)(void *context, const struct flame_group *group, struct json *json);
    void *context;
};

/* Reads the shape and the screen from the request, and writes `total` and `frames`. */
void flame_write(const struct flame_source *source, struct request *request, struct json *json);

/* Of the widths, for an event or for NO_INDEX. */
const char *flame_unit(const struct trace *trace, uint32_t event);

#endif

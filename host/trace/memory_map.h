/* What the firmware's ELF puts in RAM and in flash. Zeroed when there is no ELF. */
#ifndef TRACE_MEMORY_MAP_H
#define TRACE_MEMORY_MAP_H

#include <stdint.h>

#include "base/vec.h"

/* Initialised data is in both. */
struct footprint {
    uint64_t ram, flash;
};

struct memory_item {
    uint32_t name;    /* a text_id */
    uint32_t file;    /* the text_id of a symbol's source, or 0 */
    uint64_t address; /* of a symbol, as the ELF has it */
    struct footprint size;
};

struct memory_items {
    VEC(struct memory_item) rows;
};

struct memory_map {
    struct footprint total;
    struct memory_items symbols; /* by address; they do not overlap */
    struct memory_items folders; /* they add up to the total */
};

#endif

/* What each arena must hold, whichever models use it. */
#ifndef ANALYSIS_ARENAS_H
#define ANALYSIS_ARENAS_H

#include "trace/arenas.h"

/* One model's use of one arena. Uses of one address and size are of one arena. So are those of one
 * size with no address, since only that keeps advice and headroom safe if they are. */
struct arena_use {
    uint32_t source;            /* its model's; two sources share no memory */
    struct trace_arena facts;   /* with an address, the bytes are the most of all its users */
    uint32_t first_user, users; /* the rows of this arena, this one among them */
    uint64_t needed;            /* by all its users: their minimum, or else what they use */
    uint64_t enough;            /* a size that also suits all that may overlap it; 0 if unknown */
};

struct arena_analysis {
    VEC(struct arena_use) rows; /* by address, size and model */
};

bool arenas_update(struct arena_analysis *arenas, const struct trace *trace);

#endif

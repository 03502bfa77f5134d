/* What says more of a delay than the name of a thread does: that thread's lockouts and work items,
 * and the holders of locks. */
#ifndef ANALYSIS_CLAIMS_H
#define ANALYSIS_CLAIMS_H

#include "analysis/locks.h"

/* One for each kind of lockout, and then the work items'. An earlier layer hides a later one. */
#define CLAIM_LAYERS (LOCKOUT_KIND_COUNT + 1)

struct claim {
    int64_t start, end;
    uint32_t site;
};

struct claim_list {
    VEC(struct claim) rows; /* in time order, and none overlaps another */
};

struct claims {
    VEC(struct claim_list) lists; /* by thread, and then by layer */
    const struct locks *locks;
};

/* Fills zeroed `claims`. False when memory runs out. */
bool claims_find(struct claims *claims, const struct trace *trace, const struct locks *locks);
void claims_free(struct claims *claims);

#endif

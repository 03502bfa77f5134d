/* Handlers and lockouts give way together with interrupts and switches, whose totals then hold
 * their time: to count each as left out would cost as much as to record it. But the long ones are
 * what a busy system is searched for, so a few of those still go out, and always the longest. */
#ifndef ANEMO_THINNING_H
#define ANEMO_THINNING_H

#include "levels.h"

/* One for each kind of record. Only its rate depends on it, so it needs no lock. */
struct anemo_thinning {
    uint32_t time, ticks; /* of the latest that went out */
};

ANEMO_INLINE_ bool anemo_is_thinned(void)
{
    return ANEMO_TOTALS && (ANEMO_PEEK_(anemo_omits_wakes_) || anemo_interrupt_is_hidden());
}

/* While it is: whether one of this length may go out. */
ANEMO_UNTRACED bool anemo_survives_thinning(struct anemo_thinning *thinning, uint32_t ticks);

/* While it is not: whether there is room for one. It counts towards the load that starts summing.
 */
ANEMO_UNTRACED bool anemo_admits_detail(void);

#endif

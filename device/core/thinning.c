#include "thinning.h"

enum {
    PAUSE_MS = 50
};

bool anemo_survives_thinning(struct anemo_thinning *thinning, uint32_t ticks)
{
    uint32_t now = anemo_read_clock();
    if (ticks <= thinning->ticks && now - thinning->time < anemo_ticks_in_ms(PAUSE_MS))
        return false;
    thinning->time = now;
    thinning->ticks = ticks;
    return true;
}

bool anemo_admits_detail(void)
{
#if ANEMO_TOTALS
    ANEMO_WITH_LOCK(anemo_totals.shown++);
#else
    if (anemo_gives_way(ANEMO_RANK_KERNEL_CALLS)) {
        anemo_shed(ANEMO_RANK_KERNEL_CALLS);
        return false;
    }
#endif
    return true;
}

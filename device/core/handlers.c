/* Work items and timers' callbacks. While they are thinned, a run is only timed, and recorded at
 * its end if it was long. */
#include <anemo/handlers.h>

#include "thinning.h"

enum {
    LONG_RUN_MS = 1,

    /* What a run is known by. With TIMED, the other bits are the time at which it began. */
    IGNORED = 0,
    TIMED = 1,
    SHOWN = 2
};

uint32_t anemo_handler_begin(uintptr_t function, enum anemo_handler kind)
{
    if (!anemo_recording(ANEMO_CLASS_HANDLERS) || anemo_is_own())
        return IGNORED;
    if (anemo_is_thinned())
        return anemo_read_clock() << 1 | TIMED;
    if (!anemo_admits_detail())
        return IGNORED;
    ANEMO_EMIT_(handler_begin, (uint32_t)function, kind);
    return SHOWN;
}

void anemo_handler_end(uintptr_t function, enum anemo_handler kind, uint32_t run)
{
    static struct anemo_thinning thinnings[2];
    if (!anemo_recording(ANEMO_CLASS_HANDLERS))
        return;
    if (run == SHOWN) {
        ANEMO_EMIT_(handler_end, kind, 0);
    } else if (ANEMO_TOTALS && run & TIMED) {
        uint32_t ticks = (anemo_read_clock() - (run >> 1)) & INT32_MAX;
        bool is_timer = kind == ANEMO_HANDLER_TIMER;
        if (ticks > anemo_ticks_in_ms(LONG_RUN_MS) &&
            anemo_survives_thinning(&thinnings[is_timer], ticks))
            anemo_emit_(is_timer ? ANEMO_KIND_(long_timer) : ANEMO_KIND_(long_work),
                        (uint32_t)function, ticks);
    }
}

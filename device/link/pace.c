#include "pace.h"

#if ANEMO_PACED

/* How late a step may come. The time that it loses is made up in the next ones. */
#ifndef ANEMO_PORT_LATENESS_MS
#define ANEMO_PORT_LATENESS_MS (2 * ANEMO_SOON_MS)
#endif

static uint32_t spent_at;
static int32_t owed; /* ticks from then until the bytes so far are through */
static uint32_t remainder;

uint32_t anemo_pace_wait(void)
{
    uint32_t since = anemo_port_clock() - spent_at;
    return owed > 0 && since < (uint32_t)owed ? (uint32_t)owed - since : 0;
}

void anemo_pace_spend(size_t bytes)
{
    if (!bytes)
        return;
    uint32_t hz = anemo_recorder.clock_hz;
    uint32_t since = anemo_port_clock() - spent_at;
    int64_t left = (int64_t)owed - since;
    int64_t least = -(int64_t)anemo_ticks_in_ms(ANEMO_PORT_LATENESS_MS);
    remainder += (uint32_t)bytes * (hz % ANEMO_LINK_LIMIT);
    left = (left > least ? left : least) + (int64_t)bytes * (hz / ANEMO_LINK_LIMIT) +
           remainder / ANEMO_LINK_LIMIT;
    remainder %= ANEMO_LINK_LIMIT;
    owed = left < INT32_MAX ? (int32_t)left : INT32_MAX;
    spent_at += since;
}

#endif

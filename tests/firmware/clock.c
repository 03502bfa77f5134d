/* Spans of known length, which together outlast SysTick's 24 bits and a record's. */
#include "harness.h"

#ifdef TICK_HZ
#include <anemo/systick.h>

void systick_handler(void)
{
    anemo_systick();
}
#endif

int main(void)
{
#ifdef TICK_HZ
    board_start_systick(BOARD_HZ / TICK_HZ);
#endif
    start_recording();
    {
        ANEMO_SCOPE("all");
        for (int i = 0; i < 20; i++) {
            spin(500000);
            anemo_poll();
        }
    }
    for (int i = 0; i < 100; i++) {
        ANEMO_SCOPE("part");
        spin(500);
    }
    anemo_flush();
    return 0;
}

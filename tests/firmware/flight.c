/* A flight recorder with no transport. It ends by dumping its RAM, as a debugger would. */
#include "harness.h"

extern const char data_start[], bss_end[];

int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ});
    for (int i = 0; i < 2000; i++) {
        if (i == 1900)
            anemo_fatal(7);
        ANEMO_MARK("number", i);
        anemo_poll();
    }
    for (const char *at = data_start; (uintptr_t)at < (uintptr_t)bss_end;)
        at += board_write(at, 1);
    return 0;
}

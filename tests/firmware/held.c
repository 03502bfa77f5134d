/* Linked with the demo, to keep it alive after its last window, as a real board would be. With
 * FLIGHT_RECORDER it has no transport, and ends in a fatal error. */
#include <anemo/anemo.h>

#ifndef FLIGHT_RECORDER
#define FLIGHT_RECORDER 0
#endif

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names. */
bool __real_anemo_start(const struct anemo_setup *setup);
void __real_anemo_flush(void);

bool __wrap_anemo_start(const struct anemo_setup *setup)
{
    struct anemo_setup own = *setup;
    if (FLIGHT_RECORDER)
        own.write = NULL;
    return __real_anemo_start(&own);
}

#if !ANEMO_COMMANDS
bool anemo_receive(uint8_t byte)
{
    (void)byte;
    return false;
}
#endif

void __wrap_anemo_flush(void)
{
    __real_anemo_flush();
    anemo_log("the demo is over");
    if (FLIGHT_RECORDER)
        anemo_fatal(7);
    for (;;)
        anemo_poll();
}
/* NOLINTEND(bugprone-reserved-identifier) */

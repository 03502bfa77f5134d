/* A link that is one function of the application's, anemo_link_write(). The port sets
 * ANEMO_LINK_BY_WRITE, and any other link that is chosen takes its place. */
#include "../core/steps.h"

#if defined(ANEMO_LINK_BY_WRITE) && !ANEMO_UART && !defined(ANEMO_RTT_CHANNEL) && \
    !defined(ANEMO_SEMIHOST_PATH)

size_t anemo_link_write(const void *bytes, size_t size);

#if ANEMO_POLICY == ANEMO_POLICY_OVERWRITE
#pragma weak anemo_link_write /* a flight recorder needs none */
#endif

enum {
    PART_OF_THE_WAIT = 8,
    ABSENT_MS = 250 /* between tries, where no host takes anything */
};

/* Nothing says when the link can take more. So it is asked again, and less often the longer it has
 * refused. */
ANEMO_LOCAL uint32_t poll(void)
{
    static uint32_t moved_at;
    uint32_t now = anemo_port_clock();
    if (!anemo_recorder.sending || anemo_steps.moved)
        moved_at = now;
    uint32_t wait = (now - moved_at) / PART_OF_THE_WAIT / (anemo_ticks_in_ms(1) + 1) + 1;
    return !anemo_recorder.sending ? ANEMO_NEVER : wait < ABSENT_MS ? wait : ABSENT_MS;
}

const struct anemo_transport anemo_transport = {.write = anemo_link_write, .poll = poll};

#endif

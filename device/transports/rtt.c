/* Zephyr: an RTT channel of its own. Nothing else uses that channel, so it needs no lock. */
#include <SEGGER_RTT.h>

#include "zephyr_port.h"

#define CHANNEL CONFIG_ANEMO_RTT_CHANNEL

ANEMO_LOCAL void start(void)
{
    static uint8_t up[CONFIG_ANEMO_RTT_BYTES];
    static uint8_t down[4 * sizeof(struct anemo_command)];
    SEGGER_RTT_ConfigUpBuffer(CHANNEL, "Anemo", up, sizeof up, SEGGER_RTT_MODE_NO_BLOCK_TRIM);
    if (ANEMO_COMMANDS)
        SEGGER_RTT_ConfigDownBuffer(CHANNEL, "Anemo", down, sizeof down,
                                    SEGGER_RTT_MODE_NO_BLOCK_TRIM);
}

ANEMO_LOCAL size_t write(const void *bytes, size_t size)
{
    return SEGGER_RTT_WriteNoLock(CHANNEL, bytes, size);
}

/* The recorder holds one command at a time. Taking it makes the thread run again at once. */
ANEMO_LOCAL void poll(void)
{
    uint8_t bytes[sizeof(struct anemo_command)];
    size_t count = ANEMO_COMMANDS ? SEGGER_RTT_ReadNoLock(CHANNEL, bytes, sizeof bytes) : 0;
    for (size_t i = 0; i < count; i++)
        anemo_take_from_host(bytes[i]);
}

const struct anemo_transport anemo_transport = {.write = write, .start = start, .poll = poll};

/* Zephyr: no link at all. A debugger reads the ring through anemo_descriptor. */
#include "zephyr_port.h"

/* With nothing to drain, nothing else would name the threads that exist already. */
ANEMO_LOCAL void name_threads(void)
{
    for (bool first = true; anemo_describe_thread(first); first = false) {
    }
}

const struct anemo_transport anemo_transport = {.start = name_threads};

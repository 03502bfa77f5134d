/* Renode's TrivialUart as the transport: a register that is always ready for another byte. */
#include "zephyr_port.h"

ANEMO_LOCAL size_t write(const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        *(volatile uint32_t *)CONFIG_ZPL_TRIVIAL_UART_ADDRESS = ((const uint8_t *)bytes)[i];
    return size;
}

const struct anemo_transport anemo_transport = {.write = write};

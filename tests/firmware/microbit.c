/* The UART of the BBC micro:bit (a Cortex-M0), as QEMU models it. */
#include "board.h"

#define UART_START_TX BOARD_REGISTER(0x40002008)
#define UART_TX_READY BOARD_REGISTER(0x4000211C)
#define UART_ENABLE BOARD_REGISTER(0x40002500)
#define UART_TX_DATA BOARD_REGISTER(0x4000251C)

void board_start(void)
{
    UART_ENABLE = 4;
    UART_START_TX = 1;
}

size_t board_write(const void *bytes, size_t size)
{
    for (size_t at = 0; at < size; at++) {
        UART_TX_READY = 0;
        UART_TX_DATA = ((const uint8_t *)bytes)[at];
        while (!UART_TX_READY) {
        }
    }
    return size;
}

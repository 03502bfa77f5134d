/* Zephyr: what the UART transport and its stand-in for the console share. */
#ifndef ANEMO_UART_H
#define ANEMO_UART_H

#include <zephyr/drivers/uart.h>

#include "zephyr_port.h"

#ifdef CONFIG_ANEMO_UART_ON_CONSOLE
#define ANEMO_UART_NODE DT_CHOSEN(zephyr_console)
/* The linker gives the stand-in to whoever asks for the plain name. */
#define ANEMO_UART_SYMBOL(prefix) UTIL_CAT(prefix, DEVICE_DT_NAME_GET(ANEMO_UART_NODE))
extern const struct device ANEMO_UART_SYMBOL(__real_);
#define ANEMO_UART (&ANEMO_UART_SYMBOL(__real_))
#else
#define ANEMO_UART_NODE DT_CHOSEN(zephyr_tracing_uart)
#define ANEMO_UART DEVICE_DT_GET(ANEMO_UART_NODE)
#endif

ANEMO_UNTRACED void anemo_console_poll(void);
ANEMO_UNTRACED void anemo_console_receive(uint8_t byte);

#define ANEMO_UART_LISTENS (ANEMO_COMMANDS || IS_ENABLED(CONFIG_ANEMO_UART_CONSOLE_INPUT))

ANEMO_INLINE_ void anemo_uart_receive(uint8_t byte)
{
    if (!anemo_take_from_host(byte) && IS_ENABLED(CONFIG_ANEMO_UART_CONSOLE_INPUT))
        anemo_console_receive(byte);
}

#endif

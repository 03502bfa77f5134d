/* Zephyr: a UART, sending straight from the ring. */
#include "uart.h"

/* Of the bytes that the drain has offered. */
static const uint8_t *next;
static volatile size_t unsent;
static bool started;

#ifdef CONFIG_ANEMO_UART_INTERRUPTS
enum {
    MAX_FILLS = 16 /* an emulator's UART is never full, and other interrupts need their turn */
};

ANEMO_LOCAL void on_interrupt(const struct device *uart, void *unused)
{
    ARG_UNUSED(unused);
    anemo_own_this_interrupt();
    uart_irq_update(uart);
    for (uint8_t byte;
         ANEMO_UART_LISTENS && uart_irq_rx_ready(uart) > 0 && uart_fifo_read(uart, &byte, 1) > 0;)
        anemo_uart_receive(byte);
    for (int fill = 0; fill < MAX_FILLS && uart_irq_tx_ready(uart) > 0; fill++) {
        /* Some drivers call this from a thread too, where the next interrupt could come at once. */
        unsigned int key = arch_irq_lock();
        int taken = unsent ? uart_fifo_fill(uart, next, (int)unsent) : 0;
        if (taken > 0) {
            next += taken;
            unsent -= (size_t)taken;
        }
        arch_irq_unlock(key);
        if (!unsent) {
            uart_irq_tx_disable(uart);
            anemo_wake();
            return;
        }
        if (fill < MAX_FILLS - 1) /* on a 16550 this takes the interrupt that would go on */
            uart_irq_update(uart);
    }
}

/* A UART behind USB or a bus starts later than the recorder. */
ANEMO_LOCAL bool attach(void)
{
    static bool attached;
    if (!attached && device_is_ready(ANEMO_UART)) {
        attached = true;
        uart_irq_callback_set(ANEMO_UART, on_interrupt);
        if (ANEMO_UART_LISTENS)
            uart_irq_rx_enable(ANEMO_UART);
    }
    return attached;
}
#else
#define attach() device_is_ready(ANEMO_UART)
#endif

ANEMO_LOCAL size_t write(const void *bytes, size_t size)
{
    bool by_polling = IS_ENABLED(CONFIG_ANEMO_UART_POLLED) || anemo_in_fatal_error;
    if (!attach())
        return 0;
    if (!started) {
        started = true;
        next = bytes;
        unsent = size;
        if (!by_polling)
            uart_irq_tx_enable(ANEMO_UART);
    }
    for (; by_polling && unsent; unsent--)
        uart_poll_out(ANEMO_UART, *next++);
    started = unsent != 0;
    return started ? 0 : size;
}

ANEMO_LOCAL void poll(void)
{
    for (uint8_t byte; IS_ENABLED(CONFIG_ANEMO_UART_POLLED) && ANEMO_UART_LISTENS && attach() &&
                       uart_poll_in(ANEMO_UART, &byte) == 0;)
        anemo_uart_receive(byte);
    if (IS_ENABLED(CONFIG_ANEMO_UART_ON_CONSOLE))
        anemo_console_poll();
}

const struct anemo_transport anemo_transport = {.write = write, .poll = poll};

/* Zephyr: a UART through the asynchronous API, which on most parts is DMA from the ring. */
#include "uart.h"

enum {
    RECEIVE_BYTES = 16,
    RECEIVE_TIMEOUT_US = 1000,
    BITS_A_BYTE = 11
};

static uint8_t inputs[2][RECEIVE_BYTES];
static uint8_t latest_input;
static volatile bool receiving;

/* Of the bytes that the drain has offered. */
static volatile enum {
    IDLE,
    SENDING,
    SENT
} state;
static volatile size_t sent;

ANEMO_LOCAL uint8_t *next_input(void)
{
    latest_input ^= 1;
    return inputs[latest_input];
}

/* Only the end of a transfer claims its interrupt: input may be reported from the system timer's.
 */
ANEMO_LOCAL void on_event(const struct device *uart, struct uart_event *event, void *unused)
{
    ARG_UNUSED(unused);
    if ((event->type == UART_TX_DONE || event->type == UART_TX_ABORTED) && state == SENDING) {
        anemo_own_this_interrupt();
        sent = event->data.tx.len;
        state = SENT;
        anemo_wake();
    } else if (event->type == UART_RX_RDY) {
        for (size_t i = 0; i < event->data.rx.len; i++)
            anemo_uart_receive(event->data.rx.buf[event->data.rx.offset + i]);
    } else if (event->type == UART_RX_BUF_REQUEST) {
        uart_rx_buf_rsp(uart, next_input(), RECEIVE_BYTES);
    } else if (event->type == UART_RX_DISABLED) {
        receiving = false;
    }
}

ANEMO_LOCAL bool attach(void)
{
    static bool attached;
    if (!attached)
        attached =
            device_is_ready(ANEMO_UART) && uart_callback_set(ANEMO_UART, on_event, NULL) == 0;
    return attached;
}

/* A driver refuses where the UART has no DMA channel. Polling is better than silence then. */
ANEMO_LOCAL void start_sending(const uint8_t *bytes, size_t size)
{
    state = SENDING;
    if (!anemo_in_fatal_error && attach() && uart_tx(ANEMO_UART, bytes, size, SYS_FOREVER_US) == 0)
        return;
    for (sent = 0; sent < size; sent++)
        uart_poll_out(ANEMO_UART, bytes[sent]);
    state = SENT;
}

ANEMO_LOCAL size_t write(const void *bytes, size_t size)
{
    if (state == IDLE && device_is_ready(ANEMO_UART))
        start_sending(bytes, size);
    if (state == SENDING && anemo_in_fatal_error) { /* the transfer goes on, but will not report */
        uint32_t baud = DT_PROP_OR(ANEMO_UART_NODE, current_speed, 0);
        k_busy_wait(size * (BITS_A_BYTE * USEC_PER_SEC / MAX(baud, 9600) + 1));
        sent = size;
        state = SENT;
    }
    if (state != SENT)
        return 0;
    state = IDLE;
    return sent;
}

ANEMO_LOCAL void poll(void)
{
    if (ANEMO_UART_LISTENS && !receiving && !anemo_in_fatal_error && device_is_ready(ANEMO_UART)) {
        receiving = true;
        if (!attach() ||
            uart_rx_enable(ANEMO_UART, next_input(), RECEIVE_BYTES, RECEIVE_TIMEOUT_US) != 0)
            receiving = false;
        for (uint8_t byte; !receiving && uart_poll_in(ANEMO_UART, &byte) == 0;)
            anemo_uart_receive(byte);
    }
    if (IS_ENABLED(CONFIG_ANEMO_UART_ON_CONSOLE))
        anemo_console_poll();
}

const struct anemo_transport anemo_transport = {.write = write, .poll = poll};

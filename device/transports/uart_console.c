/* Zephyr: the UART that printk, standard output, logging and the shell get in place of the one
 * that carries the trace. What they write becomes `console` records. */
#include <string.h>

#include "uart.h"

static char line[MIN(80, ANEMO_MAX_TEXT)];
static uint8_t line_length;

/* Copies the line out first: the recorder's lock does not nest on SMP. */
ANEMO_LOCAL void record_line(void)
{
    char text[sizeof line];
    anemo_lock_key key = anemo_port_lock();
    size_t length = line_length;
    memcpy(text, line, length);
    line_length = 0;
    anemo_port_unlock(key);
    text[length] = '\0';
    if (length)
        anemo_emit_long(ANEMO_KIND_(console), text, text);
}

ANEMO_LOCAL void poll_out(const struct device *self, unsigned char byte)
{
    ARG_UNUSED(self);
    if (!anemo_recorder.clock_hz || anemo_in_fatal_error) { /* no packet is on its way */
        uart_poll_out(ANEMO_UART, byte);
        return;
    }
    anemo_lock_key key = anemo_port_lock();
    if (byte && line_length < sizeof line - 1)
        line[line_length++] = (char)byte;
    bool full = line_length >= sizeof line - 1 - ANEMO_CPUS - 2; /* others may add theirs first */
    anemo_port_unlock(key);
    if (full || byte == '\n')
        record_line();
}

#ifdef CONFIG_ANEMO_UART_CONSOLE_INPUT

static uint8_t input[64];
static volatile uint8_t input_head, input_tail;

void anemo_console_receive(uint8_t byte)
{
    if ((uint8_t)(input_head - input_tail) < sizeof input) {
        input[input_head % sizeof input] = byte;
        input_head++;
    }
    anemo_wake();
}

ANEMO_LOCAL int poll_in(const struct device *self, unsigned char *byte)
{
    ARG_UNUSED(self);
    if (input_head == input_tail)
        return -1;
    *byte = input[input_tail % sizeof input];
    input_tail++;
    return 0;
}

#endif

/* The interrupt-driven API. Its callback runs in Anemo's thread. */
#if defined(CONFIG_ANEMO_UART_CONSOLE_INPUT) && defined(CONFIG_UART_INTERRUPT_DRIVEN)
#define HAS_INTERRUPT_API

static struct {
    uart_irq_callback_user_data_t callback;
    void *data;
    const struct device *self;
    bool sending, receiving;
} client;

/* Holding a writer back while the ring is half full keeps a long listing whole. */
ANEMO_LOCAL int tx_ready(const struct device *self)
{
    ARG_UNUSED(self);
    return client.sending && anemo_this_ring()->free_count >= ANEMO_PACKETS / 2;
}

ANEMO_LOCAL int rx_ready(const struct device *self)
{
    ARG_UNUSED(self);
    return client.receiving && input_head != input_tail;
}

ANEMO_LOCAL int is_pending(const struct device *self)
{
    return tx_ready(self) || rx_ready(self);
}

ANEMO_LOCAL int fifo_fill(const struct device *self, const uint8_t *bytes, int size)
{
    int taken = MIN(size, (int)sizeof line);
    for (int i = 0; i < taken; i++)
        poll_out(self, bytes[i]);
    return taken;
}

ANEMO_LOCAL int fifo_read(const struct device *self, uint8_t *bytes, const int size)
{
    int count = 0;
    while (count < size && poll_in(self, &bytes[count]) == 0)
        count++;
    return count;
}

#define SWITCH(name, flag, on)                       \
    ANEMO_LOCAL void name(const struct device *self) \
    {                                                \
        ARG_UNUSED(self);                            \
        client.flag = on;                            \
        if (on)                                      \
            anemo_wake();                            \
    }

SWITCH(tx_enable, sending, true)
SWITCH(tx_disable, sending, false)
SWITCH(rx_enable, receiving, true)
SWITCH(rx_disable, receiving, false)

ANEMO_LOCAL int always(const struct device *self)
{
    ARG_UNUSED(self);
    return 1;
}

ANEMO_LOCAL void set_callback(const struct device *self, uart_irq_callback_user_data_t callback,
                              void *data)
{
    client.self = self;
    client.data = data;
    client.callback = callback;
}

#endif

void anemo_console_poll(void)
{
#ifdef HAS_INTERRUPT_API
    /* Bounded, in case the client leaves its interrupt enabled with nothing to do. */
    for (int call = 0;
         call < 16 && !anemo_in_fatal_error && client.callback && is_pending(client.self); call++)
        client.callback(client.self, client.data);
#endif
    record_line();
}

#ifndef DEVICE_API /* before Zephyr 4.1 */
#define DEVICE_API(class, name) const struct class##_driver_api name
#endif

static DEVICE_API(uart, api) = {
    .poll_out = poll_out,
#ifdef CONFIG_ANEMO_UART_CONSOLE_INPUT
    .poll_in = poll_in,
#endif
#ifdef HAS_INTERRUPT_API
    .fifo_fill = fifo_fill,
    .fifo_read = fifo_read,
    .irq_tx_enable = tx_enable,
    .irq_tx_disable = tx_disable,
    .irq_tx_ready = tx_ready,
    .irq_tx_complete = always,
    .irq_rx_enable = rx_enable,
    .irq_rx_disable = rx_disable,
    .irq_rx_ready = rx_ready,
    .irq_is_pending = is_pending,
    .irq_update = always,
    .irq_callback_set = set_callback,
#endif
};

DEVICE_DEFINE(anemo_console, "anemo_console", NULL, NULL, NULL, NULL, PRE_KERNEL_1,
              CONFIG_SERIAL_INIT_PRIORITY, &api);

extern const struct device ANEMO_UART_SYMBOL(__wrap_)
    __attribute__((alias(STRINGIFY(DEVICE_NAME_GET(anemo_console)))));

/* Zephyr: a UART as the link, however it is driven. */
#include "zephyr_uart.h"

enum {
    BITS_A_BYTE = 10,
    UNREADY_MS = 50
};

uint32_t anemo_uart_baud = DT_PROP_OR(ANEMO_LINK_NODE, current_speed, 0);
static bool attached, is_told_of_input;

#if ANEMO_CPUS > 1
static atomic_t owner; /* the CPU's number, from 1 */
static unsigned depth;

/* Not the recorder's lock, since drivers call the kernel. */
anemo_lock_key anemo_uart_lock(void)
{
    anemo_lock_key key = arch_irq_lock();
    atomic_val_t self = anemo_port_cpu() + 1;
    while (atomic_get(&owner) != self && !atomic_cas(&owner, 0, self)) {
    }
    depth++;
    return key;
}

void anemo_uart_unlock(anemo_lock_key key)
{
    if (--depth == 0)
        atomic_clear(&owner);
    arch_irq_unlock(key);
}
#endif

void anemo_uart_put(uint8_t byte)
{
    if (attached || device_is_ready(ANEMO_UART_DEVICE))
        uart_poll_out(ANEMO_UART_DEVICE, byte);
}

uint32_t anemo_uart_byte_ticks(void)
{
    if (!DT_NODE_HAS_PROP(ANEMO_LINK_NODE, current_speed) || IS_ENABLED(CONFIG_ARCH_POSIX))
        return 0;
    return anemo_recorder.clock_hz / MAX(anemo_uart_baud / BITS_A_BYTE, 1) + 1;
}

/* A UART behind USB or a bus calls back from a thread, which the caller might keep waiting. */
bool anemo_uart_can_wait(void)
{
    return (ANEMO_LINK_HAS_LINES || ANEMO_UART == ANEMO_UART_BY_POLLING) && attached &&
           !IS_ENABLED(CONFIG_ARCH_POSIX) && !k_is_in_isr() && anemo_interrupts_are_open();
}

bool anemo_uart_must_poll(void)
{
    return anemo_is_stopping;
}

bool anemo_uart_must_yield(void)
{
    return ANEMO_STEPS_IN_PENDSV && anemo_switch_is_pending() && k_is_in_isr();
}

void anemo_uart_call_as_own(void (*work)(const void *), const void *argument)
{
    if (anemo_is_own()) {
        work(argument);
        return;
    }
    bool in_thread = !k_is_in_isr(); /* where a switch must not come before the level is left */
    unsigned int key = in_thread ? arch_irq_lock() : 0;
    anemo_note_needless_interrupt();
    anemo_enter_own(ANEMO_COST_NONE);
    work(argument);
    anemo_leave(false);
    if (in_thread) {
        ANEMO_WITH_LOCK(if (anemo_step_is_wanted) anemo_request_step());
        arch_irq_unlock(key);
    }
}

void anemo_uart_receive(uint8_t byte)
{
#ifdef CONFIG_ANEMO_UART_CONSOLE_INPUT
    anemo_console_receive(byte);
#else
    anemo_take_from_host(byte);
#endif
}

bool anemo_uart_look_for_input(void)
{
    uint8_t byte;
    bool any = ANEMO_UART_LISTENS && !is_told_of_input && device_is_ready(ANEMO_UART_DEVICE) &&
               uart_poll_in(ANEMO_UART_DEVICE, &byte) == 0;
    if (any)
        anemo_uart_receive(byte);
    return any;
}

/* A UART behind USB or a bus starts later than the recorder. */
ANEMO_LOCAL uint32_t poll(void)
{
    if (!attached && !device_is_ready(ANEMO_UART_DEVICE))
        return UNREADY_MS;
    if (ANEMO_UART != ANEMO_UART_BY_POLLING && !anemo_is_stopping &&
        (!attached || ANEMO_UART == ANEMO_UART_BY_DMA))
        is_told_of_input = anemo_uart_attach();
    attached = true;
    uint32_t wait = anemo_uart_poll();
    if (ANEMO_UART == ANEMO_UART_BY_INTERRUPTS)
        return wait;
    if (anemo_uart_look_for_input())
        return 0;
    bool must_look = ANEMO_UART_SHARED && !is_told_of_input && anemo_console_listens();
    return must_look ? MIN(wait, CONFIG_ANEMO_THREAD_PERIOD_MS) : wait;
}

const struct anemo_transport anemo_transport = {
    .write = anemo_uart_write, .poll = poll, .wakes = true};

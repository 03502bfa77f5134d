/* For both cores of mps2-an521, with CORE as 0 or 1. Core 0 hands requests to core 1 through shared
 * memory. Each has its own recorder and UART, and both read Timer 0, which with OWN_CLOCKS is not
 * their recorders' clock. */
#include "harness.h"

#define UART_REGISTER(offset) BOARD_REGISTER(0x40200000 + CORE * 0x1000 + (offset))
#define TIMER_REGISTER(offset) BOARD_REGISTER(0x40000000 + (offset))
#define INITSVTOR1 BOARD_REGISTER(0x50021114)
#define CPUWAIT BOARD_REGISTER(0x50021118)
#define REQUESTED BOARD_REGISTER(0x28200000)
#define READY BOARD_REGISTER(0x28200008)
#define SERVED BOARD_REGISTER(0x28200004)

enum {
    HZ = 20000000,
    REQUESTS = 100,
    SECOND_IMAGE = 0x10100000,
    MAILBOX_INTERRUPT = 6
};

void __wrap_board_start(void)
{
    UART_REGISTER(0x10) = 16;
    UART_REGISTER(0x08) = 1;
    if (CORE == 0) {
        TIMER_REGISTER(0x08) = TIMER_REGISTER(0x04) = UINT32_MAX;
        TIMER_REGISTER(0x00) = 1;
    }
}

static size_t send(const void *bytes, size_t size)
{
    size_t taken = 0;
    while (taken < size && !(UART_REGISTER(0x04) & 1))
        UART_REGISTER(0x00) = ((const uint8_t *)bytes)[taken++];
    return taken;
}

/* QEMU runs one core at a time, and goes to the other at this instruction. */
static void wait_for(const volatile uint32_t *word, uint32_t value)
{
    while (*word != value)
        __asm__ volatile("yield");
}

/* The probe's value is what the shared timer read a fixed number of instructions before it. */
APART static void tell_time(void)
{
#ifdef OWN_CLOCKS
    anemo_sync_counter(BOARD_CLOCK);
#else
    anemo_sync_clock(BOARD_CLOCK);
#endif
    ANEMO_MARK("probe", BOARD_CLOCK);
}

#if CORE == 0
APART static void ask(uint32_t request)
{
    ANEMO_SCOPE("work");
    spin(300);
    ANEMO_FLOW_BEGIN("request", request);
    REQUESTED = request;
}
#else
APART static void serve(uint32_t request)
{
    ANEMO_SCOPE("work");
    spin(1000 + 10 * request);
    ANEMO_FLOW_END("request", request);
}
#endif

int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = HZ, .write = send});
    ANEMO_THREAD_NAME(0, "main");
    ANEMO_INTERRUPT_NAME(MAILBOX_INTERRUPT, "mailbox");
    spin(20000);
    INITSVTOR1 = SECOND_IMAGE;
    CPUWAIT = 0;
    anemo_flush();
    if (CORE == 1)
        READY = true;
    wait_for(&READY, true);
    for (uint32_t request = 1; request <= REQUESTS; request++) {
#if CORE == 0
        tell_time();
        ask(request);
        wait_for(&SERVED, request);
#else
        wait_for(&REQUESTED, request);
        anemo_interrupt_enter(MAILBOX_INTERRUPT);
        anemo_interrupt_exit();
        serve(request);
        tell_time();
#endif
        anemo_poll();
        if (CORE == 1 && request < REQUESTS)
            SERVED = request;
    }
    anemo_flush();
    SERVED = REQUESTS;
    if (CORE == 1)
        wait_for(&REQUESTED, 0); /* for ever: core 0 ends the run */
    return 0;
}

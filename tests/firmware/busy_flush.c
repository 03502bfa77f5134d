/* Flushes over a link so slow that an interrupt records more during every packet. */
#include "harness.h"

void timer_handler(void)
{
    anemo_interrupt_enter(BOARD_TIMER);
    board_acknowledge_timer();
    anemo_interrupt_exit();
}

static size_t write_slowly(const void *bytes, size_t size)
{
    spin(500);
    return board_write(bytes, size != 0);
}

int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ, .write = write_slowly});
    board_enable(BOARD_TIMER, 0);
    board_start_timer(BOARD_HZ / 1000);
    ANEMO_MARK("last", 1);
    anemo_flush();
    return 0;
}

/* A busy program that never polls, so only its tick sends the trace. SysTick is also the clock. */
#include "../settings.h"
#include "recorder.h"

#define HAS_NO_HOST SETTING(0)
#define FLOODS SETTING(1)
#define SYSTICK_CONTROL BOARD_REGISTER(0xE000E010)

enum {
    ROUNDS = 40,
    ROUNDS_OF_SPIN = 78125, /* 10 ms */
    SHORT_SPIN = 100,
    FLOODING_MARKS = 5000,
    ABOVE_LOCK = 0x20,
    BELOW_LOCK = 0x80,
    LEAST_URGENT = 0xFF
};

size_t anemo_link_write(const void *bytes, size_t size)
{
    return HAS_NO_HOST ? 0 : write_at_115200(bytes, size);
}

void systick_handler(void)
{
    (void)SYSTICK_CONTROL; /* which clears its flag, as some kernels do */
    ANEMO_WITH_LOCK(anemo_tick(false));
}

static volatile bool has_run;

void spare_handler(void)
{
    has_run = true;
}

void timer_handler(void)
{
    board_acknowledge_timer();
    spin(SHORT_SPIN);
}

/* More marks than the link takes, so most are shed. */
static void flood(void)
{
    ANEMO_SCOPE("flood");
    for (int left = FLOODING_MARKS; left; left--) {
        ANEMO_MARK("noise", 0);
        spin(SHORT_SPIN);
    }
}

void hard_fault_handler(void)
{
    board_exit(0);
}

int main(void)
{
    anemo_start_once();
    anemo_mute_interrupt(BOARD_SYSTICK, true);
    board_enable(BOARD_SYSTICK, LEAST_URGENT);
    anemo_scheduler_starts();
    board_start_systick(BOARD_HZ / ANEMO_TICK_HZ);

    board_enable(BOARD_SPARE, ABOVE_LOCK);
    bool was_delayed;
    ANEMO_WITH_LOCK(board_raise_spare(); was_delayed = !has_run);

    board_enable(BOARD_TIMER, BELOW_LOCK);
    board_start_timer(BOARD_HZ / 73);
    for (int round = 0; round < ROUNDS; round++) {
        ANEMO_SCOPE("work");
        ANEMO_MARK("board", BOARD_CLOCK);
        spin(ROUNDS_OF_SPIN);
        ANEMO_SCOPE("short");
        spin(SHORT_SPIN);
    }
    board_start_timer(0);
    if (FLOODS) {
        flood();
        spin(ROUNDS_OF_SPIN * 100);
    }
    spin(ROUNDS_OF_SPIN * 20); /* for the last packets */
    if (HAS_NO_HOST)
        __asm__ volatile("udf #0");
    return was_delayed || HAS_NO_HOST;
}

/* Handlers with no hook of their own: an interrupt's, a sampling timer's and a fault's. */
#include <anemo/sampling.h>
#include <anemo/vectors.h>

#include "harness.h"

enum {
    INTERRUPTS = 20,
    HANDLER_ROUNDS = 500,
    FRAME_PC = 6
};

ANEMO_SAMPLING_HANDLER(alarm_handler, board_set_alarm)

void spare_handler(void)
{
    spin(HANDLER_ROUNDS);
}

APART static void parse(void)
{
    __asm__ volatile("udf #0");
}

/* It ends the run well only if it finds the frame where the CPU left it. */
__attribute__((used)) void check_fault(const uint32_t *frame, uint32_t exception_return)
{
    board_exit(frame[FRAME_PC] + 1 != (uintptr_t)parse || exception_return != 0xFFFFFFF9);
}

__attribute__((naked)) void hard_fault_handler(void)
{
    __asm__ volatile("mov r0, sp\n\tmov r1, lr\n\tb check_fault");
}

int main(void)
{
    start_recording();
    if (!anemo_hook_interrupts())
        return 2;
    board_enable(BOARD_SPARE, 0);
    for (int i = 0; i < INTERRUPTS; i++)
        board_raise_spare();
    board_enable(BOARD_ALARM, 0);
    board_set_alarm(1);
    spin(100000);
    parse();
    return 1;
}

/* A fault three calls deep, with a ring that is full and has never been sent. */
#include "settings.h"

#define CALLS_NOWHERE SETTING(0)
#define SPOILS_A_NAME SETTING(1)

enum {
    EARLIER_REASON = 6,
    REASON = 7,
    FRAME_LINK = 5,
    FRAME_PC = 6,
    FRAME_STATUS = 7,
    FRAME_WORDS = 8,
    WAS_ALIGNED = 1 << 9
};

extern uint32_t stack_top[];

__attribute__((used)) void report_fault(const uint32_t *frame)
{
    const uint32_t *stack = frame + FRAME_WORDS + (frame[FRAME_STATUS] & WAS_ALIGNED ? 1 : 0);
    anemo_fatal_at(REASON,
                   &(struct anemo_fault){frame[FRAME_PC], frame[FRAME_LINK], stack, stack_top});
    anemo_flush();
    board_exit(0);
}

__attribute__((naked)) void hard_fault_handler(void)
{
    __asm__ volatile("mov r0, sp\n\tb report_fault");
}

/* Leaves a return address of no living call where the next frame will lie. */
APART static void distract(void)
{
    ANEMO_MARK("distraction", 0);
    __asm__ volatile("");
}

APART static void parse(void)
{
    volatile uint8_t buffer[300];
    buffer[0] = 0;
    distract();
    if (CALLS_NOWHERE)
        ((void (*)(void))0xDEAD0001)();     /* the bad call */
    BOARD_REGISTER(0xDEAD0000) = buffer[0]; /* the bad store */
}

APART static void receive(void)
{
    parse(); /* the call of parse */
    __asm__ volatile("");
}

/* Describing the name then faults, in the middle of the flush. */
static void give_up_with_a_spoilt_name(void)
{
    static struct anemo_name name;
    anemo_set_name(&name, ANEMO_NAME_THREAD, 1, "worker");
    name.text = (const char *)0xDEAD0000;
    anemo_fatal(EARLIER_REASON);
    anemo_flush();
}

int main(void)
{
    start_recording();
    for (int i = 0; i < 2000; i++) {
        ANEMO_SCOPE("flood");
    }
    if (SPOILS_A_NAME)
        give_up_with_a_spoilt_name();
    receive();
    return 1;
}

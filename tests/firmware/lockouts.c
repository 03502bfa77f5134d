/* A kernel's calls for work items, timer callbacks and lockouts, around waits of known lengths.
 * Then far more work items than the CPU budget allows, and a burst of long ones. */
#include "lockouts.h"

#include <anemo/handlers.h>

#include "harness.h"
#include "held_off.h"

enum {
    ROUNDS = 5,
    FLOOD = 20000,
    BURST = 30,
    MILLISECOND = BOARD_HZ / 1000,
    PC_IN_FRAME = 6,
    MAIN = 0x1000,
    OTHER = 0x2000
};

#define SPIN_US(microseconds) spin((microseconds)*1000 / 128)

static uint32_t state_at_exit;

static void run(enum anemo_handler kind, void (*function)(void))
{
    uint32_t begun = anemo_handler_begin((uintptr_t)function, kind);
    function();
    anemo_handler_end((uintptr_t)function, kind, begun);
}

static APART void long_item(void)
{
    SPIN_US(3000);
}

static APART void longer_item(void)
{
    SPIN_US(3500);
}

static APART void short_item(void)
{
    SPIN_US(40);
}

static APART void callback(void)
{
    SPIN_US(500);
}

__attribute__((used)) void take_systick(const uint32_t *frame)
{
    uint32_t late = anemo_systick_lateness();
    uintptr_t unlock = anemo_find_unlock(frame[PC_IN_FRAME]);
    if (unlock && !anemo_waited_for_handler(state_at_exit, BOARD_SYSTICK))
        anemo_timer_was_held_off(unlock, late, 0);
    board_start_systick(0);
    anemo_interrupt_enter(BOARD_SYSTICK);
    run(ANEMO_HANDLER_TIMER, callback);
    anemo_interrupt_exit();
    state_at_exit = ANEMO_ICSR;
}

__attribute__((naked)) void systick_handler(void)
{
    __asm__ volatile("mov r0, sp\n\tb take_systick");
}

/* It has no hooks, so only the port can tell that the timer waited for it. */
void spare_handler(void)
{
    SPIN_US(2700);
    state_at_exit = ANEMO_ICSR;
}

/* The timer is due after 2 ms of these 3.5. */
static APART void lock_interrupts(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
    board_start_systick(2 * MILLISECOND);
    SPIN_US(3500);
    __asm__ volatile("cpsie i\n\tisb" : : : "memory");
}

static APART void let_interrupt_in(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
    board_start_systick(2 * MILLISECOND);
    board_raise_spare();
    __asm__ volatile("cpsie i\n\tisb" : : : "memory");
}

static APART void lock(void)
{
    anemo_scheduler_locked((uintptr_t)__builtin_return_address(0));
}

static void switch_to(uint32_t thread, bool holds_lock)
{
    if (anemo_scheduler_holders)
        anemo_switch_while_locked(holds_lock);
    anemo_thread_switch(thread, ANEMO_SWITCH_BLOCKED);
}

/* Two stretches, of 2 and 4 ms. */
static APART void block_while_locked(void)
{
    lock();
    SPIN_US(2000);
    switch_to(OTHER, false);
    SPIN_US(7000);
    switch_to(MAIN, true);
    SPIN_US(4000);
    anemo_scheduler_unlocks();
}

static APART void lock_briefly(void)
{
    lock();
    SPIN_US(80);
    anemo_scheduler_unlocks();
}

/* What a frame holds after a stack overflow. Reading there would fault. */
static void meet_broken_frame(void)
{
    static const volatile uintptr_t painted = 0xAAAAAAAA;
    ANEMO_MARK("unlock in a broken frame", anemo_find_unlock(painted));
}

int main(void)
{
    start_recording();
    meet_broken_frame();
    anemo_describe_lockouts(true);
    board_enable(BOARD_SYSTICK, 0x80);
    board_enable(BOARD_SPARE, 0x40);
    switch_to(MAIN, false);
    for (int round = 0; round < ROUNDS; round++) {
        run(ANEMO_HANDLER_WORK, long_item);
        lock_interrupts();
        let_interrupt_in();
        block_while_locked();
        lock_briefly();
        anemo_poll();
    }
    for (int item = 0; item < FLOOD; item++) {
        run(ANEMO_HANDLER_WORK, short_item);
        if (item % 16 == 0)
            anemo_poll();
    }
    for (int item = 0; item < BURST; item++)
        run(ANEMO_HANDLER_WORK, item == BURST / 2 ? longer_item : long_item);
    lock_interrupts();
    anemo_flush();
    return 0;
}

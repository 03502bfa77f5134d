#include "priorities.h"

#include "harness.h"

#define INTERRUPT_CONTROL BOARD_REGISTER(0xE000ED04)

enum {
    PEND_SWITCH = 1 << 28,
    THUMB_STATE = 1 << 24,
    STACK_WORDS = 256,
    FRAME_WORDS = 16 /* eight that PendSV pushes, under the CPU's eight */
};

static uint32_t stacks[MOST_THREADS][STACK_WORDS] __attribute__((aligned(8)));
static uint32_t *stack_pointers[MOST_THREADS];
static volatile uint32_t counts[MOST_THREADS];
static volatile uint32_t ready = 1, running;

static void switch_and_unlock(void)
{
    INTERRUPT_CONTROL = PEND_SWITCH;
    __asm__ volatile("cpsie i\n\tdsb\n\tisb" : : : "memory");
}

void start_thread(uint32_t thread, void (*function)(void))
{
    stacks[thread][STACK_WORDS - 1] = THUMB_STATE;
    stacks[thread][STACK_WORDS - 2] = (uint32_t)function & ~1U;
    stack_pointers[thread] = stacks[thread] + STACK_WORDS - FRAME_WORDS;
    anemo_thread_priority(thread, -(int)thread);
    board_enable(BOARD_PENDSV, 0xFF);
    __asm__ volatile("cpsid i" : : : "memory");
    ready |= 1U << thread;
    switch_and_unlock();
}

void give(uint32_t thread, uint32_t limit)
{
    __asm__ volatile("cpsid i" : : : "memory");
    if (ready >> thread & 1) {
        counts[thread] += counts[thread] < limit;
    } else {
        ready |= 1U << thread;
        anemo_thread_ready(thread);
    }
    switch_and_unlock();
}

void take(void)
{
    __asm__ volatile("cpsid i" : : : "memory");
    if (counts[running])
        counts[running]--;
    else
        ready &= ~(1U << running);
    switch_and_unlock();
}

__attribute__((used)) uint32_t *choose_stack(uint32_t *left)
{
    uint32_t next = 31 - (uint32_t)__builtin_clz(ready);
    stack_pointers[running] = left;
    if (next != running)
        anemo_thread_switch(next,
                            ready >> running & 1 ? ANEMO_SWITCH_PREEMPTED : ANEMO_SWITCH_BLOCKED);
    running = next;
    return stack_pointers[next];
}

/* All threads use the main stack pointer. */
__attribute__((naked)) void pendsv_handler(void)
{
    __asm__ volatile("cpsid i\n\tpush {r4-r11}\n\tmov r0, sp\n\tmov r4, lr\n\tbl choose_stack\n\t"
                     "mov lr, r4\n\tmov sp, r0\n\tpop {r4-r11}\n\tcpsie i\n\tbx lr");
}

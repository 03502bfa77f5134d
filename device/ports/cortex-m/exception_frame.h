/* What the CPU pushed as it took an exception. */
#ifndef ANEMO_EXCEPTION_FRAME_H
#define ANEMO_EXCEPTION_FRAME_H

#include "call_stacks.h"

/* It reads as 0 where the CPU has no such register. */
#define ANEMO_VECTOR_TABLE (*(volatile uint32_t *)0xE000ED08)

/* Where the running thread's stack ends, if this address lies in it, or else NULL. */
#ifndef ANEMO_PORT_END_OF_STACK
#define ANEMO_PORT_END_OF_STACK(stack) NULL
#endif

enum {
    ANEMO_LARGEST_MAIN_STACK = 256 * 1024,

    /* Bits of the link register on entry. */
    ANEMO_FROM_PROCESS_STACK = 1 << 2,
    ANEMO_FROM_THREAD_MODE = 1 << 3,
    ANEMO_WITHOUT_FPU_FRAME = 1 << 4
};

/* Takes the stack pointer and the link register as they were on entry, and leaves `stack_end`. */
ANEMO_INLINE_ struct anemo_interrupted anemo_read_exception_frame(const uint32_t *frame,
                                                                  uint32_t exception_return)
{
    enum {
        LINK = 5,
        PC,
        STATUS,
        BASIC_WORDS,
        FPU_WORDS = 18,
        PADDED_BIT = 9
    };
    if (exception_return & ANEMO_FROM_PROCESS_STACK)
        __asm__ volatile("mrs %0, psp" : "=r"(frame));
    size_t words = BASIC_WORDS + (frame[STATUS] >> PADDED_BIT & 1) +
                   (exception_return & ANEMO_WITHOUT_FPU_FRAME ? 0 : FPU_WORDS);
    return (struct anemo_interrupted){.pc = frame[PC],
                                      .link = frame[LINK],
                                      .stack = (const uintptr_t *)frame + words,
                                      .is_handler = !(exception_return & ANEMO_FROM_THREAD_MODE)};
}

/* NULL if it is not known. The main stack's end heads the vector table. */
ANEMO_INLINE_ const uintptr_t *anemo_end_of_stack(const uintptr_t *stack, uint32_t exception_return)
{
    if (!stack)
        return NULL;
    if (exception_return & ANEMO_FROM_PROCESS_STACK)
        return ANEMO_PORT_END_OF_STACK(stack);
    uintptr_t end = *(const volatile uint32_t *)ANEMO_VECTOR_TABLE;
    return end - (uintptr_t)stack < ANEMO_LARGEST_MAIN_STACK ? (const uintptr_t *)end : NULL;
}

#endif

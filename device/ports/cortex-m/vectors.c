#include "vectors.h"

#include "exception_frame.h"

/* Entries of four bytes, a power of two. 0 leaves the CPU's table alone. */
#ifndef ANEMO_VECTORS
#define ANEMO_VECTORS (__ARM_ARCH < 7 ? 64 : 256)
#endif

#if ANEMO_VECTORS & (ANEMO_VECTORS - 1)
#error "ANEMO_VECTORS must be a power of two"
#endif

#define INTERRUPT_TYPE ANEMO_REGISTER(0xE000E004)
#define FAULT_STATUS ANEMO_REGISTER(0xE000ED28)

enum {
    ENTRIES = ANEMO_VECTORS + (ANEMO_VECTORS == 0),
    FIRST_FAULT = 3,
    LAST_FAULT = 7,
    MOST_LINES = __ARM_ARCH < 8 ? 240 : 480,
    WITHOUT_FRAME = 1 << 4 | 1 << 12 | 1 << 20 /* faults of the stacking itself */
};

const volatile anemo_handler *anemo_handlers;

static volatile anemo_handler table[ENTRIES] __attribute__((aligned(ENTRIES * 4)));

/* Returns the firmware's handler. */
ANEMO_UNTRACED __attribute__((used)) anemo_handler anemo_on_fault_(const uint32_t *main_stack,
                                                                   uint32_t exception_return)
{
    uint32_t status = __ARM_ARCH_ISA_THUMB < 2 ? 0 : FAULT_STATUS;
    struct anemo_interrupted code = {0};
    if (!(status & WITHOUT_FRAME))
        code = anemo_read_exception_frame(main_stack, exception_return);
    const struct anemo_fault fault = {code.pc, code.link, code.stack,
                                      anemo_end_of_stack(code.stack, exception_return)};
    anemo_send_crash(status, ANEMO_SYSTEM_CORTEX_M, &fault);
    return anemo_handlers[anemo_interrupt_number()];
}

/* The firmware's handler finds the registers and both stacks as the CPU left them. */
ANEMO_LOCAL __attribute__((naked)) void on_fault(void)
{
    __asm__("push {r0-r4, lr}\n\tadd r0, sp, #24\n\tmov r1, lr\n\tbl anemo_on_fault_\n\t"
            "mov r12, r0\n\tldr r0, [sp, #20]\n\tmov lr, r0\n\tpop {r0-r4}\n\t"
            "add sp, #4\n\tbx r12");
}

volatile anemo_handler *anemo_move_vectors(anemo_handler entry)
{
    size_t lines = __ARM_ARCH < 7 ? 32 : 32 * (INTERRUPT_TYPE % 16 + 1);
    size_t count = ANEMO_FIRST_INTERRUPT + (lines < MOST_LINES ? lines : MOST_LINES);
    const volatile anemo_handler *own = (const anemo_handler *)ANEMO_VECTOR_TABLE;
    if (count > ANEMO_VECTORS)
        return NULL;
    if (own != table) {
        anemo_handlers = own + ANEMO_FIRST_INTERRUPT;
        for (size_t i = 0; i < count; i++)
            table[i] = i >= ANEMO_FIRST_INTERRUPT + ANEMO_SYSTICK ? entry
                       : i >= FIRST_FAULT && i <= LAST_FAULT      ? on_fault
                                                                  : own[i];
        __asm__ volatile("dsb" : : : "memory");
        ANEMO_VECTOR_TABLE = (uintptr_t)table;
        __asm__ volatile("dsb\n\tisb" : : : "memory");
    }
    if (ANEMO_VECTOR_TABLE != (uintptr_t)table)
        anemo_handlers = NULL;
    return anemo_handlers ? table + ANEMO_FIRST_INTERRUPT : NULL;
}

void anemo_unhook_interrupt(int number)
{
    unsigned index = (unsigned)(number + ANEMO_FIRST_INTERRUPT);
    if (anemo_handlers && index < sizeof table / sizeof *table)
        table[index] = anemo_handlers[number];
}

#if !ANEMO_STEPS
ANEMO_LOCAL void on_interrupt(void)
{
    int number = anemo_interrupt_number();
    anemo_interrupt_enter(number);
    anemo_handlers[number]();
    anemo_interrupt_exit();
}

bool anemo_hook_interrupts(void)
{
    return anemo_move_vectors(on_interrupt);
}
#endif

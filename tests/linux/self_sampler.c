/* Samples tree.c from a timer's signal, for processors on which the tests cannot run perf. It needs
 * no C library. For each sample it writes words: the address of the signal trampoline, the size of
 * the stack, the registers in perf's order; then the stack. */
#include "tree.h"

typedef unsigned long word;

/* The calls' numbers, and where the registers are in the signal's context, in words. */
#if defined(__arm__)
enum {
    WRITE = 4,
    EXIT = 1,
    SET_TIMER = 104,
    SET_ACTION = 174,
    GET_PID = 20,
    KILL = 37,
    FIRST_REGISTER = 8,
    REGISTERS = 16,
    SP = 13
};
#define ARGUMENT(n) "r" #n
#define NUMBER "r7"
#define INSTRUCTION "svc 0"
#else
enum {
    WRITE = 64,
    EXIT = 93,
    SET_TIMER = 103,
    SET_ACTION = 134,
    GET_PID = 172,
    KILL = 129
};
#endif
#if defined(__aarch64__)
enum {
    FIRST_REGISTER = 23,
    REGISTERS = 33,
    SP = 31
};
#define ARGUMENT(n) "x" #n
#define NUMBER "x8"
#define INSTRUCTION "svc 0"
#elif defined(__riscv)
enum {
    FIRST_REGISTER = 22,
    REGISTERS = 32,
    SP = 2
};
#define ARGUMENT(n) "a" #n
#define NUMBER "a7"
#define INSTRUCTION "ecall"
#endif

enum {
    SIGNAL_USER = 10,
    SIGNAL_ALARM = 14,
    WITH_CONTEXT = 4,
    SAMPLES = 400,
    STACK_BYTES = 8192,
    UNIT = 200,
};

static volatile unsigned sink, samples;
static word stack_top;

static inline __attribute__((always_inline)) word call(word number, word a, word b, word c, word d)
{
    register word first __asm__(ARGUMENT(0)) = a;
    register word second __asm__(ARGUMENT(1)) = b;
    register word third __asm__(ARGUMENT(2)) = c;
    register word fourth __asm__(ARGUMENT(3)) = d;
    register word which __asm__(NUMBER) = number;
    __asm__ volatile(INSTRUCTION
                     : "+r"(first)
                     : "r"(second), "r"(third), "r"(fourth), "r"(which)
                     : "memory");
    return first;
}

static void arm_timer(void)
{
    static const word once_soon[] = {0, 0, 0, 200};
    call(SET_TIMER, 0, (word)once_soon, 0, 0);
}

static void take_sample(int number, void *information, word *context)
{
    (void)number;
    (void)information;
    const word *registers = context + FIRST_REGISTER;
    word size = stack_top - registers[SP];
    word head[] = {(word)__builtin_return_address(0), size < STACK_BYTES ? size : STACK_BYTES};
    call(WRITE, 1, (word)head, sizeof head, 0);
    call(WRITE, 1, (word)registers, REGISTERS * sizeof(word), 0);
    call(WRITE, 1, registers[SP], head[1], 0);
    samples++;
    arm_timer();
}

NAMED void on_signal(int number)
{
    sink = run_tree((unsigned)number, UNIT);
}

NAMED int main(void)
{
    static const word alarm[6] = {(word)take_sample, WITH_CONTEXT};
    static const word user[6] = {(word)on_signal, WITH_CONTEXT};
    call(SET_ACTION, SIGNAL_ALARM, (word)alarm, 0, 8);
    call(SET_ACTION, SIGNAL_USER, (word)user, 0, 8);
    arm_timer();
    while (samples < SAMPLES) {
        sink = run_tree(sink, UNIT);
#ifndef __arm__ /* where the C library brings the trampoline */
        call(KILL, call(GET_PID, 0, 0, 0, 0), SIGNAL_USER, 0, 0);
#endif
    }
    return (int)call(EXIT, 0, 0, 0, 0);
}

/* As a C library's entry, it says that it has no caller. */
#if defined(__arm__)
#define ENTRY ".fnstart\n.cantunwind\nmov r0, sp\nbl note_top\nbl main\n.fnend\n"
#elif defined(__aarch64__)
#define ENTRY ".cfi_startproc\n.cfi_undefined x30\nmov x0, sp\nbl note_top\nbl main\n.cfi_endproc\n"
#else
#define ENTRY \
    ".cfi_startproc\n.cfi_undefined ra\nmv a0, sp\ncall note_top\ncall main\n.cfi_endproc\n"
#endif

NAMED void note_top(word top)
{
    stack_top = top;
}

__asm__(".text\n.global _start\n.type _start, %function\n_start:\n" ENTRY "nop\n");

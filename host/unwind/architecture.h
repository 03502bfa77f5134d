/* What unwinding must know of each kind of processor. Registers have their DWARF numbers. */
#ifndef UNWIND_ARCHITECTURE_H
#define UNWIND_ARCHITECTURE_H

#include "elf/binary.h"

#define MAX_REGISTERS 32
#define NO_REGISTER 0xFF

struct architecture {
    const char *name;
    uint16_t machine; /* as in ELF */
    uint8_t word_bytes, register_count;
    uint8_t stack_pointer, frame_pointer, link_register;

    /* From the frame pointer: the caller's own, the return address, and the caller's stack. */
    int8_t saved_frame_pointer, saved_return, frame_top;
    bool frame_top_is_known;

    /* From the stack pointer in the kernel's signal trampoline: the interrupted register 0 and
     * program counter. 0 where the C library's trampoline has a table. */
    uint16_t signal_registers, signal_pc;

    /* Whether the instruction that ends at `end` is a call. */
    bool (*ends_call)(const struct binary *binary, uint64_t end);
};

extern const struct architecture architecture_x86_64, architecture_arm64, architecture_arm,
    architecture_riscv64;

/* Whether x86-64 code at `address` has set up a frame pointer; true when that cannot be told. */
bool x86_may_have_frame(const struct binary *binary, uint64_t address);

#endif

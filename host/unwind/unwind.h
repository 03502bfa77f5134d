/* Finds a thread's callers from its registers and a copy of the top of its stack. */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "unwind/architecture.h"
#include "unwind/space.h"

#define UNWIND_MAX_FRAMES 2048

struct registers {
    uint64_t pc;
    uint64_t values[MAX_REGISTERS];
    uint32_t known; /* a bit for each */
};

struct stack_copy {
    const uint8_t *bytes;
    uint64_t start, size;
};

/* One thread at one moment. */
struct thread_snapshot {
    const struct architecture *architecture;
    const struct space *space;
    struct registers registers;
    struct stack_copy stack;
};

/* Innermost first, as indices in code.points. The first is NO_INDEX if its code is not mapped. */
struct frames {
    uint32_t points[UNWIND_MAX_FRAMES];
    size_t count;
};

enum stack_ending unwind(struct code *code, const struct thread_snapshot *thread,
                         struct frames *frames);

/* The point inside the call that a return address follows, or NO_INDEX where no code is mapped. */
uint32_t unwind_call_point(struct code *code, const struct thread_snapshot *thread,
                           uint64_t return_address);

/* A chain of frame pointers lacks the caller of a leaf that made no frame. Gives that caller if the
 * tables say that it is in the link register, or else NO_INDEX. */
uint32_t unwind_leaf_caller(struct code *code, const struct thread_snapshot *thread, uint32_t leaf);

static inline bool register_is_known(const struct registers *registers, uint64_t number)
{
    return number < MAX_REGISTERS && registers->known >> number & 1;
}

static inline void register_set(struct registers *registers, unsigned number, uint64_t value)
{
    registers->values[number] = value;
    registers->known |= 1U << number;
}

#endif

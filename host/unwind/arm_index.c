/* Rules from .ARM.exidx, as the Exception Handling ABI for the Arm Architecture lays it out. */
#include "base/bytes.h"
#include "unwind/rule.h"

enum {
    ENTRY_BYTES = 8,
    CANNOT_UNWIND = 1,
    FINISH = 0xB0,
    SP = 13,
    LR = 14,
    PC = 15,
};

/* The unwinding instructions of one function: the bytes of some words, highest first. */
struct program {
    const uint8_t *words;
    size_t at, end;
};

static uint32_t relative_address(uint64_t place, const uint8_t *word)
{
    return (uint32_t)place + (uint32_t)((int32_t)(load_u32(word) << 1) >> 1);
}

/* The address of the entry that covers `address`, or 0. */
static uint64_t find_entry(const struct binary *binary, uint64_t address)
{
    struct range index = binary->arm_index;
    const uint8_t *entries = binary_bytes(binary, index.start, index.size);
    size_t low = 0;
    for (size_t high = entries ? index.size / ENTRY_BYTES : 0; low < high;) {
        size_t middle = low + (high - low) / 2;
        size_t at = middle * ENTRY_BYTES;
        if ((relative_address(index.start + at, entries + at) & ~1U) <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? index.start + (low - 1) * ENTRY_BYTES : 0;
}

static bool find_program(struct program *program, const struct binary *binary, uint64_t entry)
{
    uint64_t place = entry + 4;
    const uint8_t *word = binary_bytes(binary, place, 4);
    if (!word || load_u32(word) == CANNOT_UNWIND)
        return false;
    if (!(word[3] & 0x80)) {
        place = relative_address(place, word);
        word = binary_bytes(binary, place, 4);
    }
    /* After the address of a personality routine, GCC and Clang lay out the same instructions. */
    bool has_personality = word && !(word[3] & 0x80);
    if (has_personality) {
        place += 4;
        word = binary_bytes(binary, place, 4);
    }
    if (!word)
        return false;
    bool is_long = !has_personality && word[3] != 0x80;
    size_t size = 4 + 4 * (size_t)(has_personality ? word[3] : is_long ? word[2] : 0);
    *program = (struct program){binary_bytes(binary, place, size), 1 + is_long, size};
    return program->words != NULL;
}

static unsigned next_byte(struct program *program)
{
    return program->at < program->end ? program->words[program->at++ ^ 3] : FINISH;
}

/* While the program runs, offsets count from the base register. */
static bool pop(struct rule *rule, unsigned mask)
{
    for (unsigned number = 0; number <= PC; number++) {
        if (mask >> number & 1) {
            rule_save(rule, number, rule->offset);
            rule->offset += 4;
        }
    }
    if (mask >> PC & 1)
        rule->return_register = PC;
    rule->is_signal |= mask >> PC & mask >> SP & 1;
    return mask != 0;
}

static int64_t long_adjustment(struct program *program)
{
    int64_t words = 0;
    for (unsigned shift = 0, byte = 0x80; byte & 0x80 && shift < 32; shift += 7) {
        byte = next_byte(program);
        words |= (int64_t)(byte & 0x7F) << shift;
    }
    return 0x204 + 4 * words;
}

/* The bytes that an instruction for floating-point registers takes off the stack; 0 for others. */
static int64_t vector_bytes(struct program *program, unsigned code)
{
    if (code == 0xB3 || code == 0xC8 || code == 0xC9)
        return 8 * ((next_byte(program) & 15) + 1) + (code == 0xB3 ? 4 : 0);
    if ((code & 0xF8) == 0xB8 || (code & 0xF8) == 0xD0)
        return 8 * ((code & 7) + 1) + (code < 0xC0 ? 4 : 0);
    return 0;
}

static bool run_instruction(struct rule *rule, struct program *program, unsigned code)
{
    if ((code & 0xF0) == 0x80)
        return pop(rule, (code & 15) << 12 | next_byte(program) << 4);
    if ((code & 0xF0) == 0xA0)
        return pop(rule, ((2U << (code & 7)) - 1) << 4 | (code & 8 ? 1U << LR : 0));
    if (code == 0xB1)
        return pop(rule, next_byte(program) & 15);
    if ((code & 0xF0) == 0x90) {
        rule->base = code & 15;
        rule->offset = 0;
        return !rule->count;
    }
    int64_t bytes = code < 0x80    ? (code & 0x40 ? -4 : 4) * (int64_t)((code & 0x3F) + 1)
                    : code == 0xB2 ? long_adjustment(program)
                                   : vector_bytes(program, code);
    rule->offset += bytes;
    return bytes != 0;
}

void rule_from_arm_index(struct rule *rule, const struct binary *binary, uint64_t address)
{
    uint64_t entry = binary_is_stub(binary, address) ? 0 : find_entry(binary, address);
    struct program program;
    if (!entry || !find_program(&program, binary, entry))
        return;
    rule->base = SP;
    rule->return_register = LR;
    for (unsigned code; (code = next_byte(&program)) != FINISH;) {
        if (!run_instruction(rule, &program, code)) {
            rule_clear(rule);
            return;
        }
    }
    for (size_t i = 0; i < rule->count; i++)
        rule->saved[i].offset -= rule->offset;
    rule->kind = RULE_CHECKED;
}

/* .ARM.exidx describes a function only as it is at a call: not in its prologue or epilogue, and
 * often not at all if it is assembly. So from an interrupted instruction this reads ahead, noting
 * what happens to the stack, until the function saves its return address, returns or calls.
 * Conditional instructions are passed over, since either path leads to the same frame. */
#include "base/bytes.h"
#include "unwind/rule.h"

enum {
    SP = 13,
    LR = 14,
    PC = 15,
    MAX_INSTRUCTIONS = 400,
};

enum outcome {
    GOES_ON,
    SAVES_RETURN,
    RETURNS,
    CALLS,
    IS_LOST, /* an indirect jump, or a stack pointer that comes from a register */
};

struct walk {
    struct rule *loads; /* the registers popped so far, from the first stack pointer */
    uint32_t next;      /* the next instruction */
    int64_t moved, highest;
    unsigned pushed;
    unsigned conditions; /* what is left of an IT block, as in ITSTATE */
    unsigned skipped;    /* the low bit of the condition that is taken as false */
};

static enum outcome move(struct walk *walk, int64_t bytes)
{
    walk->moved += bytes;
    walk->highest = MAX(walk->highest, walk->moved);
    return GOES_ON;
}

static enum outcome push(struct walk *walk, unsigned mask, int64_t bytes)
{
    walk->pushed |= mask;
    move(walk, -bytes);
    return mask >> LR & 1 ? SAVES_RETURN : GOES_ON;
}

static enum outcome pop(struct walk *walk, unsigned mask, int64_t bytes)
{
    int64_t slot = walk->moved;
    for (unsigned number = 0; number <= PC; number++) {
        if (mask >> number & 1 && !(walk->pushed >> number & 1))
            rule_save(walk->loads, number == PC ? LR : number, slot);
        slot += 4 * (mask >> number & 1);
    }
    walk->pushed &= ~mask;
    move(walk, bytes);
    return mask >> SP & 1 ? IS_LOST : mask >> PC & 1 ? RETURNS : GOES_ON;
}

static int64_t list_bytes(unsigned mask)
{
    return 4 * __builtin_popcount(mask);
}

static enum outcome jump(struct walk *walk, uint32_t from, uint32_t offset, unsigned bits)
{
    walk->next = from + (uint32_t)((int32_t)(offset << (32 - bits)) >> (32 - bits));
    return GOES_ON;
}

static uint32_t rotate_right(uint32_t value, unsigned bits)
{
    return bits ? value >> bits | value << (32 - bits) : value;
}

/* These are the same in both instruction sets, once a condition is taken for granted. */
static bool follow_shared(struct walk *walk, uint32_t code, enum outcome *outcome)
{
    unsigned list = code & 0xFFFF;
    if (code >> 16 == 0xE92D)
        *outcome = push(walk, list, list_bytes(list));
    else if (code >> 16 == 0xE8BD)
        *outcome = pop(walk, list, list_bytes(list));
    else if ((code & 0xFFBF0E00) == 0xED2D0A00) /* VPUSH */
        *outcome = move(walk, -4 * (int64_t)(code & 0xFF));
    else if ((code & 0xFFBF0E00) == 0xECBD0A00) /* VPOP */
        *outcome = move(walk, 4 * (code & 0xFF));
    else
        return false;
    return true;
}

static enum outcome follow_arm(struct walk *walk, uint32_t code)
{
    unsigned target = code >> 12 & 15;
    enum outcome outcome;
    if ((code & 0x0F000000) == 0x0B000000 || code >> 25 == 0x7D ||
        (code & 0x0FFFFFF0) == 0x012FFF30)
        return CALLS;
    if (code >> 28 != 0xE)
        return GOES_ON;
    if (follow_shared(walk, code, &outcome))
        return outcome;
    if (code == 0xE12FFF1E || code == 0xE1A0F00E) /* BX LR, MOV PC, LR */
        return RETURNS;
    if (code >> 24 == 0xEA)
        return jump(walk, walk->next + 4, code << 2, 26);
    if (code >> 16 == 0xE52D) /* STR with a step down */
        return push(walk, 1U << target, code & 0xFFF);
    if (code >> 16 == 0xE49D) /* LDR with a step up */
        return pop(walk, 1U << target, code & 0xFFF);
    if ((code & 0xFFFF00F0) == 0xE16D00F0) /* STRD */
        return push(walk, 3U << target, (code >> 4 & 0xF0) | (code & 15));
    if ((code & 0xFFFF00F0) == 0xE0CD00D0) /* LDRD */
        return pop(walk, 3U << target, (code >> 4 & 0xF0) | (code & 15));
    if (code >> 12 == 0xE28DD || code >> 12 == 0xE24DD) /* ADD and SUB */
        return move(walk, (code & 0x800000 ? 1 : -1) *
                              (int64_t)rotate_right(code & 0xFF, 2 * (code >> 8 & 15)));
    bool is_multiply = (code & 0x0F0000F0) == 0x90;
    bool is_hint = (code & 0x0FFF0000) == 0x03200000;
    bool is_media = (code & 0x0E000010) == 0x06000010;
    bool is_store = (code & 0x0C100000) == 0x04000000;
    bool writes_target =
        (code & 0x08000000) == 0 && !is_multiply && !is_hint && !is_media && !is_store;
    bool loads_pc = (code & 0x0E108000) == 0x08108000;
    return loads_pc || (writes_target && (target == SP || target == PC)) ? IS_LOST : GOES_ON;
}

static enum outcome follow_narrow_thumb(struct walk *walk, unsigned code)
{
    unsigned list = code & 0xFF;
    if ((code & 0xFE00) == 0xB400) {
        list |= (code >> 8 & 1) << LR;
        return push(walk, list, list_bytes(list));
    }
    if ((code & 0xFE00) == 0xBC00) {
        list |= (code >> 8 & 1) << PC;
        return pop(walk, list, list_bytes(list));
    }
    if ((code & 0xFF00) == 0xB000)
        return move(walk, (code & 0x80 ? -4 : 4) * (int64_t)(code & 0x7F));
    if ((code & 0xFF00) == 0xBF00 && code & 15) {
        walk->conditions = code & 0x1F;
        walk->skipped = code >> 4 & 1;
    }
    if ((code & 0xF800) == 0xE000)
        return jump(walk, walk->next + 2, code << 1, 12);
    if (code == 0x4770 || code == 0x46F7) /* BX LR, MOV PC, LR */
        return RETURNS;
    if ((code & 0xFF00) == 0x4700)
        return code & 0x80 ? CALLS : IS_LOST;
    bool writes_sp_or_pc = (code & 0xFD85) == 0x4485;
    return writes_sp_or_pc || (code & 0xFF00) == 0xDE00 ? IS_LOST : GOES_ON;
}

static enum outcome follow_wide_thumb(struct walk *walk, uint32_t code)
{
    unsigned first = code >> 12 & 15;
    unsigned second = code >> 8 & 15;
    uint32_t immediate = (code >> 15 & 0x800) | (code >> 4 & 0x700) | (code & 0xFF);
    int64_t sign = code & 0x800000 ? -1 : 1;
    enum outcome outcome;
    if (follow_shared(walk, code, &outcome))
        return outcome;
    if ((code & 0xF800C000) == 0xF000C000)
        return CALLS;
    if ((code & 0xF800D000) == 0xF0009000) {
        uint32_t negative = code >> 26 & 1;
        uint32_t high =
            negative << 2 | (~(code >> 13 ^ negative) & 1) << 1 | (~(code >> 11 ^ negative) & 1);
        return jump(walk, walk->next, high << 22 | (code >> 4 & 0x3FF000) | (code & 0x7FF) << 1,
                    25);
    }
    if ((code & 0xFFFF0F00) == 0xF84D0D00) /* STR with a step down */
        return push(walk, 1U << first, code & 0xFF);
    if ((code & 0xFFFF0F00) == 0xF85D0B00) /* LDR with a step up */
        return pop(walk, 1U << first, code & 0xFF);
    if (code >> 16 == 0xE96D) /* STRD */
        return push(walk, 1U << first | 1U << second, 4 * (code & 0xFF));
    if (code >> 16 == 0xE8FD) /* LDRD */
        return pop(walk, 1U << first | 1U << second, 4 * (code & 0xFF));
    uint32_t operation = code & 0xFBEF8F00;
    if (operation == 0xF20D0D00 || operation == 0xF2AD0D00) /* ADDW and SUBW */
        return move(walk, sign * immediate);
    if (operation == 0xF10D0D00 || operation == 0xF1AD0D00) /* ADD and SUB */
        return move(walk, sign * (immediate < 0x100
                                      ? immediate
                                      : rotate_right(0x80 | (immediate & 0x7F), immediate >> 7)));
    bool computes_sp = ((code & 0xF8008000) == 0xF0000000 || code >> 25 == 0x75) && second == SP;
    bool loads_pc = (code & 0xFF70F000) == 0xF850F000 || (code & 0xFFF0FFE0) == 0xE8D0F000;
    return computes_sp || loads_pc ? IS_LOST : GOES_ON;
}

static enum outcome follow_thumb(struct walk *walk, const uint8_t *bytes)
{
    unsigned first = load_u16(bytes);
    bool is_wide = first >= 0xE800;
    bool skipped = walk->conditions & 15 && (walk->conditions >> 4 & 1) == walk->skipped;
    walk->conditions = walk->conditions << 1 & 0x1F;
    walk->next += is_wide ? 4 : 2;
    if (skipped)
        return GOES_ON;
    return is_wide ? follow_wide_thumb(walk, first << 16 | load_u16(bytes + 2))
                   : follow_narrow_thumb(walk, first);
}

/* perf does not record the status register. With no symbol: most ARM words are unconditional. */
bool arm_code_is_thumb(const struct binary *binary, uint64_t address)
{
    enum {
        WORDS = 16
    };
    const struct image_symbol *function = binary_function(binary, address);
    if (function)
        return function->is_thumb;
    const uint8_t *words = binary_bytes(binary, (address & ~3ULL) - 2 * WORDS, 4 * WORDS);
    size_t unconditional = 0;
    for (size_t i = 0; words && i < WORDS; i++)
        unconditional += words[4 * i + 3] >= 0xE0;
    return address % 4 == 2 || unconditional <= WORDS / 2;
}

static enum outcome read_ahead(struct walk *walk, const struct binary *binary)
{
    bool is_thumb = arm_code_is_thumb(binary, walk->next);
    enum outcome outcome = GOES_ON;
    for (unsigned i = 0; outcome == GOES_ON; i++) {
        const uint8_t *bytes = binary_bytes(binary, walk->next, 4);
        if (!bytes || i == MAX_INSTRUCTIONS || binary_is_stub(binary, walk->next))
            return IS_LOST;
        walk->next += is_thumb ? 0 : 4;
        outcome = is_thumb ? follow_thumb(walk, bytes) : follow_arm(walk, load_u32(bytes));
    }
    return outcome;
}

/* The index, for a frame that has yet to grow by what the walk saw. */
static void adapt_index(struct rule *rule, const struct walk *walk)
{
    if (rule->base == SP)
        rule->offset += walk->moved;
    uint8_t kept = 0;
    for (size_t i = 0; i < rule->count; i++) {
        if (!(walk->pushed >> rule->saved[i].number & 1))
            rule->saved[kept++] = rule->saved[i];
    }
    rule->count = kept;
}

void rule_from_arm_code(struct rule *rule, const struct binary *binary, uint64_t address)
{
    struct saved_register popped[MAX_REGISTERS];
    struct rule loads = {.saved = popped};
    struct walk walk = {.loads = &loads, .next = (uint32_t)address};
    enum outcome outcome = read_ahead(&walk, binary);
    rule_from_arm_index(rule, binary, address);
    bool leaves_by_jump = outcome == IS_LOST && loads.count;
    if (rule->is_signal)
        return;
    if (outcome != SAVES_RETURN && outcome != RETURNS && !leaves_by_jump) {
        adapt_index(rule, &walk);
        return;
    }
    *rule = (struct rule){.kind = RULE_CHECKED,
                          .base = SP,
                          .return_register = LR,
                          .offset = outcome == SAVES_RETURN ? walk.highest : walk.moved,
                          .saved = rule->saved};
    for (size_t i = 0; i < loads.count; i++)
        rule_save(rule, popped[i].number, popped[i].offset - rule->offset);
}

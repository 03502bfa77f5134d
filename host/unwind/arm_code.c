/* .ARM.exidx describes a function only as it is at a call, not in its prologue or epilogue, and
 * plain C is built with none. So this reads the code ahead, noting what happens to the stack, until
 * the function saves its return address or returns. Every path through a function undoes the same
 * frame, so it goes straight on at a condition, and comes back for the other path if need be. */
#include "base/bytes.h"
#include "unwind/rule.h"

enum {
    SP = 13,
    LR = 14,
    PC = 15,
    MAX_INSTRUCTIONS = 2000,
    MAX_OTHER_PATHS = 64,
};

enum outcome {
    GOES_ON,
    SAVES_RETURN,
    RETURNS,
    CALLS,
    JUMPS,   /* to another function, or through a register */
    IS_LOST, /* a loop, a jump table, or a stack pointer that comes from a register */
};

struct walk {
    struct reading *reading;
    int32_t slots[PC]; /* where each popped register was, from the first stack pointer */
    unsigned popped;
    bool has_called;
    uint32_t next; /* the next instruction */
    int64_t moved, highest;
    unsigned pushed;
    unsigned copied;     /* the registers that were set from the stack pointer, */
    int32_t copies[PC];  /* and to what, from the first stack pointer */
    unsigned conditions; /* what is left of an IT block, as in ITSTATE */
    unsigned skipped;    /* the low bit of the condition that is taken as false */
};

struct reading {
    struct map visited;
    struct walk others[MAX_OTHER_PATHS];
    size_t count;
};

static enum outcome move(struct walk *walk, int64_t bytes)
{
    walk->moved += bytes;
    walk->highest = MAX(walk->highest, walk->moved);
    return GOES_ON;
}

static enum outcome copy_stack_pointer(struct walk *walk, unsigned number, uint32_t bytes)
{
    walk->copied |= 1U << number;
    walk->copies[number] = (int32_t)(walk->moved + bytes);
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
        if (mask >> number & 1 && !(walk->pushed >> number & 1)) {
            walk->slots[MIN(number, LR)] = (int32_t)slot;
            walk->popped |= 1U << MIN(number, LR);
        }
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

static enum outcome branch(struct walk *walk, uint32_t from, uint32_t offset, unsigned bits)
{
    struct reading *reading = walk->reading;
    if (reading->count < MAX_OTHER_PATHS) {
        reading->others[reading->count] = *walk;
        jump(&reading->others[reading->count++], from, offset, bits);
    }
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
    if (code >> 28 < 0xE && (code >> 24 & 15) == 0xA)
        return branch(walk, walk->next + 4, code << 2, 26);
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
    if (code >> 8 == 0xE28DB0 || code == 0xE1A0B00D) /* ADD FP, SP and MOV FP, SP */
        return copy_stack_pointer(walk, 11, code == 0xE1A0B00D ? 0 : code & 0xFF);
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
    if (code >> 8 == 0xAF || code == 0x466F) /* ADD R7, SP and MOV R7, SP */
        return copy_stack_pointer(walk, 7, code == 0x466F ? 0 : 4 * (code & 0xFF));
    if ((code & 0xFF00) == 0xBF00 && code & 15) {
        walk->conditions = code & 0x1F;
        walk->skipped = code >> 4 & 1;
    }
    if ((code & 0xF800) == 0xE000)
        return jump(walk, walk->next + 2, code << 1, 12);
    if (code == 0x4770 || code == 0x46F7) /* BX LR, MOV PC, LR */
        return RETURNS;
    if ((code & 0xFF00) == 0x4700)
        return code & 0x80 ? CALLS : JUMPS;
    if ((code & 0xF000) == 0xD000 && code < 0xDE00)
        return branch(walk, walk->next + 2, code << 1, 9);
    if ((code & 0xF500) == 0xB100) /* CBZ, CBNZ */
        return branch(walk, walk->next + 2, (code >> 3 & 0x40) | (code >> 2 & 0x3E), 8);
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
    if ((code & 0xF800D000) == 0xF0008000 && (code >> 23 & 7) != 7)
        return branch(walk, walk->next,
                      (code >> 6 & 0x100000) | (code << 8 & 0x80000) | (code << 5 & 0x40000) |
                          (code >> 4 & 0x3F000) | (code & 0x7FF) << 1,
                      21);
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

static bool visit(struct reading *reading, uint32_t address)
{
    bool is_new = map_get(&reading->visited, address) == NO_INDEX;
    return is_new && reading->visited.count < MAX_INSTRUCTIONS &&
           map_put(&reading->visited, address, 0);
}

static enum outcome read_ahead(struct walk *walk, const struct binary *binary, bool is_thumb)
{
    enum outcome outcome = GOES_ON;
    while (outcome == GOES_ON) {
        const uint8_t *bytes = binary_bytes(binary, walk->next, 4);
        if (!bytes || !visit(walk->reading, walk->next))
            return IS_LOST;
        if (binary_is_stub(binary, walk->next))
            return JUMPS;
        walk->next += is_thumb ? 0 : 4;
        outcome = is_thumb ? follow_thumb(walk, bytes) : follow_arm(walk, load_u32(bytes));
    }
    return outcome;
}

/* After a call, only a return address from the stack counts: anything else shows that the call does
 * not return, and that the walk has run on into other code. */
static bool take_rule(struct rule *rule, const struct walk *walk, enum outcome outcome)
{
    bool has_popped_return = walk->popped >> LR & 1;
    if (outcome == IS_LOST || outcome == CALLS ||
        (!has_popped_return && (walk->has_called || outcome == JUMPS)))
        return false;
    rule_clear(rule);
    rule->kind = RULE_CHECKED;
    rule->base = SP;
    rule->return_register = LR;
    rule->offset = outcome == SAVES_RETURN ? walk->highest : walk->moved;
    for (unsigned number = 0; number < PC; number++) {
        if (walk->popped >> number & 1)
            rule_save(rule, number, walk->slots[number] - rule->offset);
    }
    return true;
}

/* The index, for a frame that has yet to grow by what the walk saw. */
static void adapt_index(struct rule *rule, const struct walk *walk)
{
    if (rule->base == SP) {
        rule->offset += walk->moved;
    } else if (rule->base < PC && walk->copied >> rule->base & 1) {
        rule->offset += walk->copies[rule->base]; /* the frame pointer is still the caller's */
        rule->base = SP;
    }
    uint8_t kept = 0;
    for (size_t i = 0; i < rule->count; i++) {
        if (!(walk->pushed >> rule->saved[i].number & 1))
            rule->saved[kept++] = rule->saved[i];
    }
    rule->count = kept;
}

void rule_from_arm_code(struct rule *rule, const struct binary *binary, uint64_t address)
{
    bool is_call = address % 2; /* the point of a call is its last byte */
    rule_from_arm_index(rule, binary, address);
    if (rule->is_signal || (rule->kind != RULE_NONE && is_call) || binary_is_stub(binary, address))
        return;
    struct reading reading = {0};
    struct walk walk = {
        .reading = &reading, .next = (uint32_t)address + is_call, .has_called = is_call};
    bool is_thumb = arm_code_is_thumb(binary, address & ~UINT64_C(1));
    for (;;) {
        enum outcome outcome = read_ahead(&walk, binary, is_thumb);
        if (take_rule(rule, &walk, outcome))
            break;
        if (rule->kind != RULE_NONE && (outcome == CALLS || !reading.count)) {
            adapt_index(rule, &walk);
            break;
        }
        rule->link_is_spent |= outcome != JUMPS;
        if (outcome == CALLS)
            walk.has_called = true;
        else if (reading.count)
            walk = reading.others[--reading.count];
        else
            break;
    }
    map_free(&reading.visited);
}

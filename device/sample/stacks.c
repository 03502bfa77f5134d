/* Stacks' high-water marks, found a few words at a time with interrupts open. */
#include "samplers.h"

#if ANEMO_HAS_SAMPLERS

enum {
    MAX_WAITING = 4,
    WORDS_IN_A_STEP = 44
};

static struct anemo_stack waiting[MAX_WAITING]; /* free where the size is 0 */
static struct anemo_stack *scanned;
static const volatile uint32_t *next_word; /* of that one; NULL once its mark is found */
static uint32_t unused_bytes;

#define EACH_WAITING(stack) \
    for (struct anemo_stack *stack = waiting; stack < waiting + MAX_WAITING; stack++)

void anemo_queue_stack(const struct anemo_stack *stack)
{
    anemo_lock_key key = anemo_port_lock();
    EACH_WAITING(place)
    {
        if (!place->size) {
            *place = *stack;
            anemo_wake();
            break;
        }
    }
    anemo_port_unlock(key);
}

void anemo_forget_stack(const struct anemo_stack *stack)
{
    anemo_lock_key key = anemo_port_lock();
    EACH_WAITING(old)
    {
        if (old->thread != stack->thread &&
            (old->base >= stack->base + stack->size || stack->base >= old->base + old->size))
            continue;
        old->size = 0;
        if (old == scanned)
            scanned = NULL;
    }
    anemo_port_unlock(key);
}

bool anemo_stacks_wait(void)
{
    if (scanned)
        return true;
    anemo_lock_key key = anemo_port_lock();
    EACH_WAITING(stack)
    {
        if (!scanned && stack->size) {
            scanned = stack;
            next_word =
                (const volatile uint32_t *)((stack->base + stack->unread + 3) & ~(uintptr_t)3);
        }
    }
    bool any = scanned;
    anemo_port_unlock(key);
    return any;
}

ANEMO_LOCAL void scan(const struct anemo_stack *stack)
{
    const volatile uint32_t *word = next_word;
    size_t left = (stack->base + stack->size - (uintptr_t)word) / sizeof *word;
    const volatile uint32_t *end = word + (left < WORDS_IN_A_STEP ? left : WORDS_IN_A_STEP);
    while (end - word >= 2 && !((word[0] ^ ANEMO_STACK_PAINT) | (word[1] ^ ANEMO_STACK_PAINT)))
        word += 2;
    while (word != end && *word == ANEMO_STACK_PAINT)
        word++;
    next_word = word == end && left > WORDS_IN_A_STEP ? word : NULL;
    unused_bytes = (uint32_t)((uintptr_t)word - stack->base - stack->unread);
}

void anemo_scan_stack(void)
{
    struct anemo_stack stack = {0};
    bool found = !next_word;
    anemo_lock_key key = anemo_port_lock();
    if (scanned) {
        stack = *scanned;
        if (found) {
            scanned->size = 0;
            scanned = NULL;
        }
    }
    anemo_port_unlock(key);
    if (!stack.size)
        return;
    if (!found) {
        scan(&stack);
        return;
    }
    uint32_t used = stack.size - unused_bytes;
    bool is_threads = ~stack.thread >= ANEMO_CPUS;
    uint32_t owner = is_threads ? stack.thread : ~stack.thread;
    uint32_t kind = is_threads ? ANEMO_MEMORY_STACK : ANEMO_MEMORY_INTERRUPT_STACK;
    const uint32_t fields[] = {(uint32_t)stack.base, stack.size, used, used, owner, kind};
    ANEMO_EMIT_LONG(memory, fields, NULL);
}

#endif

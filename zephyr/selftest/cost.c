/* Counts instructions on mps2 under `qemu-system-arm -icount shift=6`, where each takes 64 ns. */
#include <anemo/anemo.h>
#include <zephyr/kernel.h>

/* 40 ns a tick, downwards. */
#define TIMER(offset) (*(volatile uint32_t *)(0x40000000 + (offset)))

enum {
    ROUNDS = 1000
};

static K_SEM_DEFINE(semaphore, 0, 1);
static K_THREAD_STACK_DEFINE(partner_stack, 512);
static struct k_thread partner;

#define COUNT(name, each_round, ...)                                                   \
    do {                                                                               \
        uint32_t start = TIMER(4);                                                     \
        for (int round = 0; round < ROUNDS; round++) {                                 \
            __VA_ARGS__;                                                               \
            __asm__ volatile("");                                                      \
        }                                                                              \
        uint32_t tenths = (start - TIMER(4)) * 40 / 64 / (ROUNDS / 10) / (each_round); \
        printk(name " %u.%u\n", tenths / 10, tenths % 10);                             \
    } while (0)

static void yield_for_ever(void *first, void *second, void *third)
{
    for (;;)
        k_yield();
}

static void run(void *first, void *second, void *third)
{
    TIMER(8) = UINT32_MAX;
    TIMER(0) = 1;
    COUNT("scope_event", 2, ANEMO_SCOPE("scope"));
    COUNT("give_and_take", 1, k_sem_give(&semaphore), k_sem_take(&semaphore, K_NO_WAIT));
    k_thread_create(&partner, partner_stack, K_THREAD_STACK_SIZEOF(partner_stack), yield_for_ever,
                    NULL, NULL, NULL, 5, 0, K_NO_WAIT);
    COUNT("context_switch", 2, k_yield());
    k_thread_abort(&partner);
    printk("selftest done\n");
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, 5, 0, 0);

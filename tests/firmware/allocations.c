/* Allocates in the ways that applications do, and logs its own count for each caller. With a
 * setting, it records nothing of the frees in a stretch: 1 lets the ring fill, and 2 switches the
 * class off. */
#include <anemo/memory.h>

#include "settings.h"

/* Declared here, since the linter has no C library for this target. */
void *malloc(size_t size);
void *calloc(size_t count, size_t size);
void *realloc(void *block, size_t size);
void free(void *block);

enum {
    ROUNDS = 300,
    QUEUED = 40,
    BUFFERS = 20,
    SLAB_BLOCKS = 4,
    SLAB_BLOCK_BYTES = 32
};

enum caller {
    AT_START,
    PAIRED,
    LEAKY,
    ON_ERROR,
    QUEUE,
    GROWING,
    WRAPPED,
    TOO_LARGE,
    FROM_SLAB,
    CALLERS
};

static struct {
    uint32_t count, bytes, failures, held;
} truth[CALLERS];

static void *volatile sink;

void *_sbrk(ptrdiff_t more) /* NOLINT(bugprone-reserved-identifier): the C library's name */
{
    static _Alignas(8) char heap[65536];
    static size_t used;
    if (more > (ptrdiff_t)(sizeof heap - used))
        return (void *)-1;
    used += (size_t)more;
    return heap + used - more;
}

static void *counted(enum caller caller, void *block, uint32_t size)
{
    truth[caller].count += block != NULL;
    truth[caller].failures += block == NULL;
    truth[caller].bytes += block ? size : 0;
    truth[caller].held += block ? size : 0;
    return sink = block;
}

static void give_back(enum caller caller, void *block, uint32_t size)
{
    truth[caller].held -= block ? size : 0;
    free(block);
}

static APART void at_start(void)
{
    counted(AT_START, malloc(100), 100);
}

static APART void paired(uint32_t size)
{
    give_back(PAIRED, counted(PAIRED, malloc(size), size), size);
}

static APART void leaky(void)
{
    counted(LEAKY, calloc(3, 8), 24);
}

static APART void on_error(bool fails)
{
    void *block = counted(ON_ERROR, malloc(56), 56);
    if (!fails)
        give_back(ON_ERROR, block, 56);
}

static APART void queue(uint32_t round)
{
    static void *queued[QUEUED];
    void *block = counted(QUEUE, malloc(16), 16);
    give_back(QUEUE, queued[round % QUEUED], 16);
    queued[round % QUEUED] = block;
}

static APART void growing(uint32_t size)
{
    static void *block;
    truth[GROWING].held = 0;
    block = counted(GROWING, realloc(block, size), size);
}

static APART void *checked_malloc(size_t size)
{
    void *block = malloc(size);
    anemo_allocated(block,
                    &(struct anemo_allocation){ANEMO_CALLER(), NULL, size, ANEMO_MEMORY_HEAP});
    return block;
}

static APART void wrapped(void)
{
    give_back(WRAPPED, counted(WRAPPED, checked_malloc(12), 12), 12);
}

static APART void too_large(void)
{
    counted(TOO_LARGE, malloc(1000000), 1000000);
}

static char slab[SLAB_BLOCKS][SLAB_BLOCK_BYTES];

static APART void *slab_take(void)
{
    static size_t taken;
    void *block = taken < SLAB_BLOCKS ? slab[taken++] : NULL;
    anemo_allocated(block, &(struct anemo_allocation){ANEMO_CALLER(), slab, SLAB_BLOCK_BYTES,
                                                      ANEMO_MEMORY_SLAB});
    return block;
}

void spare_handler(void)
{
    anemo_interrupt_enter(BOARD_SPARE);
    counted(FROM_SLAB, slab_take(), SLAB_BLOCK_BYTES);
    anemo_interrupt_exit();
}

static void run_round(uint32_t round)
{
    paired(1 + round);
    leaky();
    on_error(round % 10 == 0);
    queue(round);
    growing(8 + 4 * round);
    wrapped();
    if (round % 50 == 25) {
        too_large();
        board_raise_spare();
    }
    spin(4000);
}

int main(void)
{
    static const char *const names[] = {"at_start", "paired",  "leaky",     "on_error",     "queue",
                                        "growing",  "wrapped", "too_large", "spare_handler"};
    start_recording();
    board_enable(BOARD_SPARE, 0);
    for (int i = 0; i < BUFFERS; i++)
        at_start();
    for (uint32_t round = 0; round < ROUNDS; round++) {
        bool is_unseen = round >= ROUNDS - 25 && round < ROUNDS - 10;
        anemo_enable(ANEMO_CLASS_HEAPS, !is_unseen || SETTING(0) != 2);
        run_round(round);
        while ((!is_unseen || SETTING(0) != 1) && anemo_poll()) {
        }
    }
    for (enum caller caller = 0; caller < CALLERS; caller++) {
        anemo_event(names[caller], truth[caller].count, truth[caller].bytes);
        anemo_event(names[caller], truth[caller].failures, truth[caller].held);
    }
    anemo_flush();
    return 0;
}

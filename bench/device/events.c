/* Times pairs of events against the same loop without them, and prints the ticks on the console.
 * Between batches it drains, so that packets turn over as they do in use and none is dropped. */
#include <anemo/anemo.h>

#include "board.h"

enum {
    BATCHES = 200,
    PAIRS = BENCH_PAIRS
};

#define APART __attribute__((noinline))

static uint32_t transport_ticks;

ANEMO_UNTRACED static size_t write_timed(const void *bytes, size_t size)
{
    uint32_t start = BOARD_CLOCK;
    size_t taken = board_write(bytes, size);
    transport_ticks += BOARD_CLOCK - start;
    return taken;
}

ANEMO_UNTRACED static void put(char character)
{
    while (!board_write(&character, 1)) {
    }
}

ANEMO_UNTRACED static void print(const char *name, uint32_t value)
{
    while (*name)
        put(*name++);
    put('=');
    for (uint32_t unit = 1000000000; unit; unit /= 10)
        put((char)('0' + value / unit % 10));
    put('\n');
}

APART ANEMO_UNTRACED static void bare(void)
{
    __asm__ volatile("");
}

/* Having events makes a function save registers, and that counts as their cost. */
APART static void traced(void)
{
#if defined(BENCH_LAYERS)
    static ANEMO_MODEL_DEFINE(model, "model");
    static ANEMO_OPERATOR_DEFINE(dense, "FULLY_CONNECTED");
    anemo_layer_begin(&model, 0, 1, &dense);
    anemo_layer_end();
#elif !defined(BENCH_FUNCTIONS)
    ANEMO_SCOPE("scope");
#endif
    __asm__ volatile("");
}

APART ANEMO_UNTRACED static uint32_t time_batch(void (*function)(void))
{
    uint32_t start = BOARD_CLOCK;
    for (int pair = 0; pair < PAIRS; pair++)
        function();
    return BOARD_CLOCK - start;
}

ANEMO_UNTRACED int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ, .write = write_timed});
#ifdef BENCH_DISABLED
    anemo_enable(ANEMO_CLASS_SCOPES, false);
#endif
    uint32_t event_ticks = 0;
    uint32_t drain_ticks = 0;
    for (int batch = 0; batch < BATCHES; batch++) {
        event_ticks += time_batch(traced) - time_batch(bare);
        uint32_t start = BOARD_CLOCK;
        anemo_poll();
        drain_ticks += BOARD_CLOCK - start;
    }
    drain_ticks -= transport_ticks;

    /* Waits for the last packet, where anemo_flush() would add to the flash that is measured. */
    for (uint32_t start = BOARD_CLOCK; BOARD_CLOCK - start < BOARD_HZ / 10;) {
        time_batch(bare);
        anemo_poll();
    }
    print("\nevents", 2 * PAIRS * BATCHES);
    print("event_ticks", event_ticks);
    print("drain_ticks", drain_ticks);
    return 0;
}

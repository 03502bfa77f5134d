/* Drives the real recorder with a clock of its own. The stream goes to standard output, and what
 * was done, and when, to standard error in stream_dump's form.
 *
 *   workload steady|silent|stalled ROUNDS
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <anemo/anemo.h>
#include <anemo_port.h>

enum {
    CLOCK_HZ = 25000000,
    NS_PER_TICK = 1000000000 / CLOCK_HZ,
    SENSOR_IRQ = 7,
    WORKER = 0x20000400,
};

uint32_t workload_cpu;
static uint64_t now, ticks_per_read;
static bool link_is_up = true;
static uint32_t events, marks;

uint32_t workload_clock(void)
{
    now += ticks_per_read;
    return (uint32_t)now;
}

static size_t write_stream(const void *bytes, size_t size)
{
    return link_is_up ? fwrite(bytes, 1, size, stdout) : 0;
}

static void work(uint32_t most_ticks)
{
    static uint32_t seed = 1;
    seed = seed * 1664525 + 1013904223;
    now += 1 + (seed >> 8) % most_ticks;
}

static void tell_span(const char *name, uint64_t start)
{
    fprintf(stderr, "span\t%s\t%" PRIu64 "\t%" PRIu64 "\n", name, start * NS_PER_TICK,
            (now - start) * NS_PER_TICK);
    events += 2;
}

static void mark(void)
{
    work(100);
    ANEMO_MARK("step", ++marks);
    fprintf(stderr, "mark\tstep\t%" PRIu64 "\t%" PRIu32 "\n", now * NS_PER_TICK, marks);
    events++;
}

static void interrupt(void)
{
    work(1000);
    uint64_t start = now;
    anemo_interrupt_enter(SENSOR_IRQ);
    mark();
    anemo_interrupt_exit();
    tell_span("sensor", start);
}

static void infer(void)
{
    static ANEMO_MODEL_DEFINE(model, "kws");
    static ANEMO_OPERATOR_DEFINE(convolution, "CONV_2D");
    uint64_t start = now;
    anemo_inference_begin(&model);
    work(100);
    uint64_t layer_start = now;
    anemo_layer_begin(&model, 0, 2, &convolution);
    work(9000);
    anemo_layer_end();
    tell_span("CONV_2D_0_2", layer_start);
    anemo_inference_end(&model);
    tell_span("kws", start);
}

static void run_worker(int round)
{
    anemo_thread_switch(WORKER, ANEMO_SWITCH_PREEMPTED);
    infer();
    ANEMO_COUNTER("level", -round);
    ANEMO_COUNTER_REAL("gain", round / 4.0);
    anemo_log("gain \"high\" \\ # *");
    anemo_thread_switch(workload_cpu, ANEMO_SWITCH_ASLEEP);
    events += 5;
}

/* The calls that -finstrument-functions would add. */
void __cyg_profile_func_enter(void *function, void *call_site);
void __cyg_profile_func_exit(void *function, void *call_site);

static void call_function(void)
{
    void *address = (void *)0x8001;
    uint64_t start = now;
    __cyg_profile_func_enter(address, NULL);
    work(500);
    __cyg_profile_func_exit(address, NULL);
    tell_span("0x00008001", start);
}

static void run_round(int round)
{
    static ANEMO_SCOPE_DEFINE(filter, "filter");
    uint64_t start = now;
    anemo_scope_begin(&filter);
    interrupt();
    call_function();
    if (round % 4 == 0)
        run_worker(round);
    mark();
    anemo_scope_end(&filter);
    tell_span("filter", start);
}

static void stay_silent_for_an_hour(void)
{
    for (int minute = 0; minute < 60; minute++) {
        now += UINT64_C(60) * CLOCK_HZ;
        anemo_poll();
    }
}

int main(int count, char **arguments)
{
    static const struct anemo_setup setup = {.clock_hz = CLOCK_HZ, .write = write_stream};
    if (count != 3)
        return 2;
    int rounds = (int)strtol(arguments[2], NULL, 10);
    bool silent = !strcmp(arguments[1], "silent");
    bool stalled = !strcmp(arguments[1], "stalled");

    /* From then on the clock stands still inside the recorder, so every stamp is known. */
    ticks_per_read = 3;
    if (!anemo_start(&setup))
        return 1;
    ticks_per_read = 0;
    ANEMO_INTERRUPT_NAME(SENSOR_IRQ, "sensor");
    ANEMO_THREAD_NAME(WORKER, "worker");

    for (int round = 0; round < rounds; round++) {
        link_is_up = !stalled || round < rounds / 10 || round > rounds * 9 / 10;
        workload_cpu = (uint32_t)(round % 3 == 2) % ANEMO_CPUS;
        run_round(round);
        work(round % 50 == 49 ? UINT32_MAX : 200000);
        if (round % 50 == 49)
            now += UINT64_C(2) * CLOCK_HZ;
        if (silent && round == rounds / 2)
            stay_silent_for_an_hour();
        while (anemo_poll() && link_is_up)
            continue;
    }
    anemo_flush();
    fprintf(stderr, "health\t%" PRIu32 "\t1\t0\t0\n", events);
    return 0;
}

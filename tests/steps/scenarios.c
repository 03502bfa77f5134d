/* Applications for the simulated chip. The wire goes to standard output, and what the application
 * would notice to standard error, as JSON.
 *
 *   scenarios DRIVER SCENARIO
 */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "console.h"
#include "levels.h"
#include "samplers.h"

enum {
    STACK_WORDS = 4096,
    USED_WORDS = 25
};

static uint32_t stack[STACK_WORDS];

static bool sample_stack(size_t piece)
{
    (void)piece;
    anemo_queue_stack(&(struct anemo_stack){MAIN, (uintptr_t)stack, sizeof stack, 0});
    return false;
}

struct anemo_sampler anemo_samplers[ANEMO_SAMPLERS] = {
    {.sample = anemo_sample_load, .classes = ANEMO_CLASS_CPU_LOAD, .interval_ms = 1000},
    {.sample = sample_stack, .classes = ANEMO_CLASS_MEMORY, .interval_ms = 1000}};

static void print(const char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        anemo_console_put((uint8_t)text[i]);
}

static void print_line(const char *who, unsigned number)
{
    char line[80];
    print(line, (size_t)snprintf(line, sizeof line, "%s %u: the quick brown fox\n", who, number));
}

static void work(uint64_t cycles)
{
    ANEMO_SCOPE("work");
    machine_spend(cycles);
}

static void start_sensor(void (*handler)(void), uint64_t period)
{
    machine.sensor = handler;
    machine.sensor_period = period;
    machine.sensor_at = machine.now + period;
}

static void stop_sensor(void)
{
    machine.sensor_at = NOT_AT_ALL;
}

static void read_sensor(void)
{
    anemo_enter_interrupt(SENSOR_LINE);
    machine_spend(MS);
    anemo_leave(true);
}

/* A quarter of the time in a thread, and a tenth in an interrupt that mostly finds the CPU idle. */
static void steady(void)
{
    start_sensor(read_sensor, 10 * MS + 7);
    for (uint64_t round = 1, began = machine.now; round <= 100; round++) {
        work(10 * MS);
        machine_sleep(began + round * 40 * MS - machine.now);
    }
    stop_sensor();
}

/* Never idle, and then long with no event at all. It ends with no flush, as a hang does. */
static void busy(void)
{
    for (int round = 0; round < 300; round++)
        work(5 * MS);
    work(4000 * MS);
    machine_spend(2000 * MS);
}

/* Ten seconds of more events than any link carries. */
static void flooding(void)
{
    for (uint64_t end = machine.now + 10000 * MS; machine.now < end;)
        work(MS / 4);
}

/* Steps and interrupts fall into the moment in which a long record lets go of the lock. */
static void wordy(void)
{
    start_sensor(read_sensor, 1000 * MS);
    for (uint64_t round = 0; round < 1000; round++) {
        anemo_describe(); /* so that the step has a record of its own to write */
        {
            ANEMO_SCOPE("work");
            machine.step_at = machine.now + round % 10 * CLOCK_CYCLES;
            machine.sensor_at = machine.step_at + round / 10 * CLOCK_CYCLES / 2;
            anemo_log("a line");
            machine_spend(MS);
        }
        machine_sleep(100 * MS);
    }
    stop_sensor();
}

static void sleepy(void)
{
    work(MS);
    machine_sleep(600000 * MS); /* nine wraps of the clock */
    fprintf(stderr, "\"last_wake_up_ms\": %" PRIu64 ", \"wake_ups\": %" PRIu64 ", ",
            machine.woke_at / MS, machine.wake_ups);
    work(MS);
}

static void print_in_interrupt(void)
{
    anemo_enter_interrupt(SENSOR_LINE);
    print("#", 1);
    anemo_leave(true);
}

/* It ends with interrupts locked for ever, in the middle of a line. */
static void talkative(void)
{
    start_sensor(print_in_interrupt, 13 * MS);
    for (unsigned line = 0; line < 300; line++) {
        work(MS / 10);
        print_line("thread", line);
        if (line % 10 == 0)
            machine_sleep(20 * MS);
    }
    stop_sensor();
    for (unsigned byte = 0; byte <= UINT8_MAX; byte++)
        anemo_console_put((uint8_t)byte);
    machine_sleep(2000 * MS);
    print("last words", sizeof "last words" - 1);
    machine_lock();
}

static void record_above_lock(void)
{
    machine.above_lock = true;
    anemo_interrupt_enter(SENSOR_LINE);
    ANEMO_MARK("radio", 1);
    anemo_event("radio", 1, 2);
    anemo_interrupt_exit();
    machine.above_lock = false;
}

static void radio(void)
{
    for (int round = 0; round < 100; round++) {
        work(MS);
        bool key = machine_lock();
        record_above_lock();
        machine_unlock(key);
    }
}

static void disturbed(void)
{
    work(100 * MS);
    machine.counter_is_off = true; /* a debugger leaves */
    machine_spend(1500 * MS);
    work(100 * MS);
    machine.counter = 0; /* a benchmark starts */
    machine_spend(100 * MS);
    work(100 * MS);
    ANEMO_MARK("end", machine.now / MS);
}

static void hurried(void)
{
    machine.thread_waits = true;
    steady();
}

int main(int count, char **arguments)
{
    static const struct {
        const char *name;
        void (*run)(void);
        bool ends_idle;
    } scenarios[] = {
        {"steady", steady, true},        {"busy", busy, false},      {"sleepy", sleepy, true},
        {"talkative", talkative, false}, {"radio", radio, true},     {"wordy", wordy, true},
        {"disturbed", disturbed, true},  {"hurried", hurried, true}, {"flooding", flooding, false}};
    if (count != 3 || !driver_choose(arguments[1]))
        return 2;
    for (size_t word = 0; word < STACK_WORDS - USED_WORDS; word++)
        stack[word] = ANEMO_STACK_PAINT;
    anemo_start(&(struct anemo_setup){.clock_hz = CPU_HZ, .write = anemo_transport.write});
    ANEMO_WITH_LOCK(anemo_start_steps());
    ANEMO_THREAD_NAME(MAIN, "main");
    machine.longest_lock = 0;

    fprintf(stderr, "{");
    for (size_t i = 0; i < sizeof scenarios / sizeof *scenarios; i++) {
        if (strcmp(scenarios[i].name, arguments[2]) != 0)
            continue;
        scenarios[i].run();
        if (scenarios[i].ends_idle)
            machine_sleep(3000 * MS);
    }
    fprintf(stderr, "\"longest_run\": %zu, ", machine.longest_run);
    fprintf(stderr, "\"longest_lock\": %" PRIu64 ", \"sensor_interrupts\": %" PRIu64 "}\n",
            machine.longest_lock, machine.sensor_interrupts);
    return 0;
}

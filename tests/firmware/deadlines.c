/* A control loop, and windows of audio that go from an interrupt through two threads to a model's
 * result, under a thread that takes the CPU at odd times. It ends with what it counted itself. */
#include "priorities.h"
#include "settings.h"

#define MAY_FALL_BEHIND SETTING(0) /* by so many rounds, beyond which the loop skips */
#define SAMPLES_PER_WINDOW SETTING(1)
#define IS_LINK_SLOW SETTING(2)

enum {
    INFERENCE = 1,
    FEATURES,
    CONTROL,
    HOG
};

enum {
    US = BOARD_HZ / 1000000,
    CONTROL_PERIOD_US = 10000,
    CONTROL_DEADLINE_US = 6000,
    WINDOW_US = 32000,
    WINDOW_DEADLINE_US = 30000,
    WINDOWS = 60,
    SAMPLES_PER_POLL = 16,
    MOST_ROUNDS = 256
};

static ANEMO_MODEL_DEFINE(model, "keywords");

static volatile uint32_t releases, windows_begun, windows_ended;
static uint32_t first_due, rounds, responses[MOST_ROUNDS];
static uint32_t window_times[WINDOWS];

static void work(uint32_t microseconds)
{
    spin(microseconds * 125 / 16);
}

void timer_handler(void)
{
    anemo_interrupt_enter(BOARD_TIMER);
    board_acknowledge_timer();
    releases++;
    give(CONTROL, MAY_FALL_BEHIND);
    anemo_interrupt_exit();
}

static void control(void)
{
    for (uint32_t next = 0;;) {
        take();
        anemo_deadline(CONTROL_DEADLINE_US);
        work(2000);
        responses[rounds++] = BOARD_CLOCK - first_due - next * CONTROL_PERIOD_US * US;
        next = MAY_FALL_BEHIND ? next + 1 : releases;
    }
}

void systick_handler(void)
{
    static uint32_t samples;
    anemo_interrupt_enter(BOARD_SYSTICK);
    if (++samples % SAMPLES_PER_WINDOW == 0 && windows_begun < WINDOWS) {
        ANEMO_FLOW_BEGIN_WITHIN("window", windows_begun, WINDOW_DEADLINE_US);
        window_times[windows_begun++] = BOARD_CLOCK;
        give(FEATURES, WINDOWS);
    }
    if (IS_LINK_SLOW && samples % SAMPLES_PER_POLL == 0)
        anemo_poll();
    anemo_interrupt_exit();
}

static void features(void)
{
    for (;;) {
        take();
        work(4000);
        give(INFERENCE, WINDOWS);
    }
}

static void inference(void)
{
    for (;;) {
        take();
        anemo_inference_begin(&model);
        work(14000);
        anemo_inference_end(&model);
        ANEMO_FLOW_END("window", windows_ended);
        window_times[windows_ended] = BOARD_CLOCK - window_times[windows_ended];
        windows_ended++;
    }
}

static uint32_t random_below(uint32_t limit)
{
    static uint32_t state = 7;
    state = state * 1664525 + 1013904223;
    return (state >> 8) % limit;
}

void alarm_handler(void)
{
    anemo_interrupt_enter(BOARD_ALARM);
    board_set_alarm(40000 + random_below(250000));
    give(HOG, 1);
    anemo_interrupt_exit();
}

static void hog(void)
{
    for (;;) {
        take();
        work(3000 + random_below(22000));
    }
}

static void print(const uint32_t *numbers, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        char text[] = " 00000000";
        for (uint32_t digit = 8, number = numbers[i]; number; number >>= 4)
            text[digit--] = "0123456789abcdef"[number & 15];
        board_write(text, sizeof text - 1);
    }
    board_write("\n", 1);
}

int main(void)
{
    anemo_start(&(struct anemo_setup){.clock_hz = BOARD_HZ,
                                      .write = IS_LINK_SLOW ? write_at_115200 : board_write});
    ANEMO_INTERRUPT_NAME(BOARD_SYSTICK, "audio");
    ANEMO_INTERRUPT_NAME(BOARD_TIMER, "timer");
    ANEMO_THREAD_NAME(INFERENCE, "inference");
    ANEMO_THREAD_NAME(FEATURES, "features");
    ANEMO_THREAD_NAME(CONTROL, "control");
    ANEMO_THREAD_NAME(HOG, "hog");
    start_thread(INFERENCE, inference);
    start_thread(FEATURES, features);
    start_thread(CONTROL, control);
    start_thread(HOG, hog);
    board_enable(BOARD_SYSTICK, 0x80);
    board_enable(BOARD_TIMER, 0x80);
    board_enable(BOARD_ALARM, 0x80);
    board_start_systick(WINDOW_US * US / SAMPLES_PER_WINDOW);
    work(1234);
    board_start_timer(CONTROL_PERIOD_US * US);
    first_due = BOARD_CLOCK + CONTROL_PERIOD_US * US;
    board_set_alarm(100000);
    while (windows_ended < WINDOWS) {
        if (!IS_LINK_SLOW)
            anemo_poll();
    }
    board_start_timer(0);
    board_start_systick(0);
    board_set_alarm(10000000);
    anemo_flush();
    print((const uint32_t[]){releases}, 1);
    print(responses, rounds);
    print(window_times, WINDOWS);
    return 0;
}

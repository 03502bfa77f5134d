/* The time by the kernel's SysTick, which tickless idle stretches over a sleep. */
#include "vectors.h"

#if defined(ANEMO_TICK_HZ) && !defined(ANEMO_CLOCK)

#define CONTROL ANEMO_REGISTER(0xE000E010)
#define RELOAD ANEMO_REGISTER(0xE000E014)
#define VALUE ANEMO_SYSTICK_VALUE

/* Reading it clears it, and in a sleep the kernel needs it. */
#define WRAPPED ANEMO_SYSTICK_WRAPPED

#ifdef ANEMO_SYSTICK_HZ
#define SOURCE 0
#else
#define SOURCE CORE_CLOCK
#endif

enum {
    NEAR_PART_OF_A_TICK = 32,
    LONGEST_RELOAD = 0xFFFFFF,
    ENABLE = 1 << 0,
    CORE_CLOCK = 1 << 2
};

static const uint32_t always_wrapped = WRAPPED;

struct anemo_counter anemo_counter = {.flags = &always_wrapped};

static struct {
    uint64_t latest, sleep_end;
    uint32_t period;
    bool owes_tick; /* a wrap is counted, and its tick has not come yet */
    bool is_asleep, has_ticked;
} systick;

/* The short way needs SysTick never to rest at 0, and its flag to be seen before its handler runs.
 */
ANEMO_LOCAL void allow_short_way(void)
{
    if (anemo_handlers && SOURCE)
        anemo_counter.flags = &CONTROL;
}

uint32_t anemo_choose_clock(void)
{
    if (!(CONTROL & ENABLE)) { /* with no interrupt, until the kernel takes it over */
        RELOAD = LONGEST_RELOAD;
        VALUE = 0;
        CONTROL = ENABLE | SOURCE;
    }
    anemo_counter.period_end = systick.period = RELOAD + 1;
    anemo_counter.cycles = anemo_dwt_runs() ? &ANEMO_CYCLE_COUNTER : NULL;
    allow_short_way(); /* already, or the costs would be measured the long way */
    uint32_t cpu_hz = ANEMO_PORT_CPU_HZ();
    return anemo_counter.cycles ? cpu_hz : ANEMO_PORT_REFERENCE_HZ();
}

ANEMO_INLINE_ void count_wrap(void)
{
    anemo_counter.period_end += systick.period;
    systick.owes_tick = true;
}

/* The caller holds the lock. Near a sleep it may be a little behind the last. */
ANEMO_LOCAL uint64_t read_time(void)
{
    uint32_t left = VALUE;
    if (systick.is_asleep && RELOAD + 1 != systick.period) {
        bool is_over = systick.has_ticked || ANEMO_ICSR & ANEMO_SYSTICK_IS_PENDING ||
                       anemo_interrupt_number() == ANEMO_SYSTICK;
        return is_over ? systick.sleep_end + (RELOAD + 1 - VALUE) % (RELOAD + 1)
                       : systick.sleep_end - left;
    }
    if (!systick.is_asleep && CONTROL & WRAPPED) {
        count_wrap();
        left = VALUE;
    }
    return anemo_counter.period_end - (left ? left : systick.period);
}

uint64_t anemo_systick_time(void)
{
    anemo_lock_key key = anemo_port_lock();
    uint64_t time = read_time();
    systick.latest = time = time > systick.latest ? time : systick.latest;
    anemo_port_unlock(key);
    return time;
}

uint32_t anemo_systick_clock(void)
{
    uint32_t now;
    ANEMO_WITH_LOCK(now = anemo_systick_locked());
    return now;
}

uint32_t anemo_clock_after_flag(void)
{
    if (anemo_counter.flags != &CONTROL)
        return (uint32_t)anemo_systick_time();
    uint32_t left = VALUE;
    count_wrap();
    return (uint32_t)anemo_counter.period_end - (left ? left : systick.period);
}

/* Wraps may have gone unseen until now, so it takes up the counter's time. */
void anemo_scheduler_starts(void)
{
    anemo_lock_key key = anemo_port_lock();
    uint32_t now = anemo_port_clock() / (anemo_recorder.clock_hz / ANEMO_PORT_REFERENCE_HZ());
    systick.period = ANEMO_PORT_REFERENCE_HZ() / ANEMO_TICK_HZ;
    RELOAD = systick.period - 1;
    VALUE = 0;
    anemo_counter.period_end = (uint64_t)now + systick.period;
    systick.owes_tick = false;
    allow_short_way();
    anemo_port_unlock(key);
}

/* The handler may have cleared the flag, as CMSIS-RTOS's does. */
void anemo_clock_ticks(void)
{
    if ((!systick.is_asleep && CONTROL & WRAPPED) || !systick.owes_tick)
        anemo_counter.period_end += systick.period;
    systick.owes_tick = false;
    systick.has_ticked = RELOAD + 1 != systick.period;
    if (!systick.has_ticked) /* a sleep that is about to begin counts from here */
        systick.sleep_end += systick.period;
}

/* One that comes just as a sleep begins would look like its end. */
bool anemo_tick_is_near(void)
{
    return VALUE < systick.period / NEAR_PART_OF_A_TICK || ANEMO_ICSR & ANEMO_SYSTICK_IS_PENDING;
}

void anemo_clock_sleeps(uint32_t ticks)
{
    anemo_systick_time();
    anemo_counter.flags = &always_wrapped;
    ticks -= 1U + systick.owes_tick;
    uint32_t most = LONGEST_RELOAD / systick.period - 1;
    systick.sleep_end = anemo_counter.period_end + (ticks < most ? ticks : most) * systick.period;
    systick.is_asleep = true;
    systick.has_ticked = false;
}

void anemo_clock_wakes(uint32_t ticks)
{
    bool has_wrapped = !systick.owes_tick && ANEMO_ICSR & ANEMO_SYSTICK_IS_PENDING;
    (void)CONTROL;
    anemo_counter.period_end += (uint64_t)(ticks + has_wrapped) * systick.period;
    systick.owes_tick |= has_wrapped;
    systick.is_asleep = false;
    uint64_t time = read_time();
    if (time < systick.latest) /* the kernel loses a little in each sleep */
        anemo_counter.period_end += systick.latest - time;
    allow_short_way();
}

#endif

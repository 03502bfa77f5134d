/* Anemo's one thread. It takes the samples and drains the ring. */
#include "zephyr_port.h"

struct k_thread anemo_thread;
static K_KERNEL_STACK_DEFINE(anemo_stack, CONFIG_ANEMO_THREAD_STACK_BYTES);
K_SEM_DEFINE(anemo_wake_up, 0, 1);

void anemo_wake(void)
{
    if (!anemo_in_fatal_error)
        k_sem_give(&anemo_wake_up);
}

/* The timer interrupt that wakes this thread is recorded like any other, since nothing tells it
 * apart in advance. On a quiet system that alone would keep packets flowing, so when it is all that
 * happened during a sleep it is taken back, and counted as the recorder's time. */
#if ANEMO_CPUS == 1 && !defined(CONFIG_ANEMO_WHEN_FULL_BLOCK)

static struct anemo_ring before_sleep;
static bool woken_by_recorded_interrupt;

void anemo_note_sleep(void)
{
    anemo_rings[0].limit = 0; /* so that the next event always starts with the same notes */
    before_sleep = anemo_rings[0];
}

void anemo_note_wake_up(void)
{
    woken_by_recorded_interrupt = anemo_rings[0].interrupt_depth && !(anemo_cpus[0].own & 1);
}

ANEMO_LOCAL void take_back_lone_tick(void)
{
    const size_t tick_bytes =
        (ANEMO_KIND_(interrupt_enter) >> 8) + (ANEMO_KIND_(interrupt_exit) >> 8);
    struct anemo_ring *ring = &anemo_rings[0];
    struct anemo_ring *before = &before_sleep;
    anemo_lock_key key = anemo_port_lock();
    uint32_t records = 2U + (before->open != NULL) + (before->overhead[ANEMO_PLACE_INLINE] != 0) +
                       (before->overhead[ANEMO_PLACE_THREAD] != 0);
    if (woken_by_recorded_interrupt && ring->events - before->events == records &&
        ring->dropped == before->dropped && !ring->shed &&
        (before->open ? ring->open == before->open : ring->open == before->free)) {
        uint32_t entry = ANEMO_WORD_AT(ring->cursor - tick_bytes);
        before->overhead[ANEMO_PLACE_INLINE] += ((ring->entered_at << 8) - (entry & ~0xFFU)) >> 8;
        before->overhead[ANEMO_PLACE_THREAD] += ring->overhead[ANEMO_PLACE_THREAD];
        before->entered_at = ring->entered_at;
        before->unstated_entries = ring->unstated_entries;
        before->place = ring->place;
        *ring = *before;
    }
    woken_by_recorded_interrupt = false;
    anemo_port_unlock(key);
}

#else

void anemo_note_sleep(void)
{
}

void anemo_note_wake_up(void)
{
}

#define take_back_lone_tick() (void)0

#endif

/* Returns for how long the link has taken nothing of what waits. */
ANEMO_LOCAL uint32_t drain(void)
{
    static uint32_t moved_at_ms;
    const struct anemo_packet *sending = anemo_recorder.sending;
    uint32_t unsent = anemo_recorder.unsent;
    uint32_t sequence = sending ? sending->header.sequence : 0;
    anemo_service(false);
    uint32_t now_ms = k_uptime_get_32();
    if (!sending || sending != anemo_recorder.sending || sending->header.sequence != sequence ||
        unsent != anemo_recorder.unsent)
        moved_at_ms = now_ms;
    return now_ms - moved_at_ms;
}

/* While no host takes anything, the ring is kept for the application's events: this thread wakes
 * less often, repeats no names, and samples only into the first half. */
enum {
    STALLED_MS = 250
};

ANEMO_LOCAL void run(void *first, void *second, void *third)
{
    ARG_UNUSED(first);
    ARG_UNUSED(second);
    ARG_UNUSED(third);
    for (;;) {
        if (anemo_transport.poll)
            anemo_transport.poll();
        bool stalled = drain() > STALLED_MS;
        uint32_t sleep_ms = MAX(CONFIG_ANEMO_THREAD_PERIOD_MS, stalled ? STALLED_MS : 0);
        if (stalled)
            anemo_recorder.described_at = anemo_time_from_byte(1);
        if (ANEMO_HAS_SAMPLERS && (!stalled || anemo_this_ring()->free_count > ANEMO_PACKETS / 2)) {
            uint32_t until_sample = anemo_sample();
            sleep_ms = MIN(sleep_ms, until_sample);
        }
        if (k_sem_take(&anemo_wake_up, K_MSEC(sleep_ms)) != 0)
            take_back_lone_tick();
    }
}

void anemo_start_thread(void)
{
    k_thread_create(&anemo_thread, anemo_stack, K_KERNEL_STACK_SIZEOF(anemo_stack), run, NULL, NULL,
                    NULL,
                    CLAMP(CONFIG_ANEMO_THREAD_PRIORITY, K_HIGHEST_THREAD_PRIO,
                          K_LOWEST_APPLICATION_THREAD_PRIO),
                    0, K_NO_WAIT);
    k_thread_name_set(&anemo_thread, "anemo");
}

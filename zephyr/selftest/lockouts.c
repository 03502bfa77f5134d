/* Work items, timer callbacks and lockouts of known lengths. The comments give what a report must
 * show. Each wait is counted in instructions, for mps2 under `qemu-system-arm -icount shift=6`. */
#include <zephyr/kernel.h>

#define APART static __attribute__((noipa))

enum {
    ROUNDS = 10,
    SPARE_LINE = 8
};

/* Two instructions of 64 ns in each turn. */
static ALWAYS_INLINE void spin(uint32_t microseconds)
{
    uint32_t turns = microseconds * 1000 / 128;
    __asm__ volatile(".syntax unified\n1: subs %0, #1\n\tbne 1b" : "+l"(turns) : : "cc");
}

static void first_item(struct k_work *work)
{
    spin(300);
}

static void second_item(struct k_work *work)
{
    spin(500);
}

static void delayed_item(struct k_work *work)
{
    spin(700);
}

static void polled_item(struct k_work *work)
{
    spin(900);
}

static void once(struct k_timer *timer)
{
    spin(400);
}

static K_WORK_DEFINE(first, first_item);
static K_WORK_DEFINE(second, second_item);
static K_WORK_DELAYABLE_DEFINE(delayed, delayed_item);
static K_TIMER_DEFINE(one_shot, once, NULL);
static K_TIMER_DEFINE(pace, NULL, NULL);
static K_THREAD_STACK_DEFINE(queue_stack, 1024);
static struct k_work_q queue;

/* The first two run back to back, as their queue does not yield. */
static void run_handlers(void)
{
    static struct k_work_poll polled;
    static struct k_poll_signal signal;
    static struct k_poll_event event =
        K_POLL_EVENT_STATIC_INITIALIZER(K_POLL_TYPE_SIGNAL, K_POLL_MODE_NOTIFY_ONLY, &signal, 0);
    k_work_submit_to_queue(&queue, &first);
    k_work_submit_to_queue(&queue, &second);
    k_work_schedule(&delayed, K_MSEC(2));
    k_work_poll_init(&polled, polled_item);
    k_poll_signal_init(&signal);
    k_work_poll_submit(&polled, &event, 1, K_MSEC(4));
    k_timer_start(&one_shot, K_MSEC(7), K_NO_WAIT);
}

/* One lockout of 3 ms. */
APART void lock_twice(void)
{
    k_sched_lock();
    spin(1000);
    k_sched_lock();
    spin(1000);
    k_sched_unlock();
    spin(1000);
    k_sched_unlock();
}

/* Two of 2 ms, and none for the sleep. */
APART void sleep_while_locked(void)
{
    k_sched_lock();
    spin(2000);
    k_msleep(10);
    spin(2000);
    k_sched_unlock();
}

/* Too short for any. */
APART void lock_briefly(void)
{
    k_sched_lock();
    spin(20);
    k_sched_unlock();
}

/* One of 4.5 to 5.5 ms, in which a timer of 1 ms runs out again and again. */
APART void outlast_timer(void)
{
    k_timer_start(&pace, K_MSEC(1), K_MSEC(1));
    spin(2000);
    unsigned int key = irq_lock();
    spin(5500);
    irq_unlock(key);
    k_timer_stop(&pace);
}

static void slow_interrupt(const void *unused)
{
    spin(1800);
}

/* None: the timer is late and comes just after an unlock, but it waited for the interrupt. */
APART void raise_slow_interrupt(void)
{
    k_timer_start(&pace, K_MSEC(1), K_NO_WAIT);
    unsigned int key = irq_lock();
    NVIC_SetPendingIRQ(SPARE_LINE);
    irq_unlock(key);
}

static void run(void *unused1, void *unused2, void *unused3)
{
    static void (*const parts[])(void) = {run_handlers, lock_twice,    sleep_while_locked,
                                          lock_briefly, outlast_timer, raise_slow_interrupt};
    IRQ_CONNECT(SPARE_LINE, 0, slow_interrupt, NULL, 0);
    irq_enable(SPARE_LINE);
    k_work_queue_start(&queue, queue_stack, K_THREAD_STACK_SIZEOF(queue_stack), 7,
                       &(struct k_work_queue_config){.name = "unyielding", .no_yield = true});
    for (int round = 0; round < ROUNDS; round++) {
        ARRAY_FOR_EACH (parts, part) {
            k_msleep(50);
            parts[part]();
        }
    }
    printk("selftest done\n");
}

K_THREAD_DEFINE(selftest, 1024, run, NULL, NULL, NULL, 5, 0, 0);

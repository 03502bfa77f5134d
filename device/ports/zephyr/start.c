/* Starts the recorder as soon as the kernel runs, and measures the costs that are Zephyr's own. */
#include <zephyr/init.h>

#include "zephyr_port.h"

int32_t anemo_cost_of(void (*probe)(void))
{
    struct anemo_ring *ring = anemo_this_ring();
    const struct anemo_ring before = *ring;
    uint32_t least = INT32_MAX;
    for (int batch = 0; batch < 3; batch++) { /* an interrupt may fall into two of them */
        uint32_t sum = 0;
        for (int run = 0; run < ANEMO_COST_SCALE; run++) {
            uint32_t start = anemo_port_clock();
            probe();
            sum += anemo_port_clock() - start;
            for (size_t place = 0; place < ANEMO_PLACES; place++)
                sum -= ring->overhead[place] - before.overhead[place];
            *ring = before;
        }
        least = MIN(least, sum);
    }
    return (int32_t)least;
}

#ifdef CONFIG_CPU_CORTEX_M
#include <cmsis_core.h>

/* An interrupt that does no harm when it has nothing to do, and that has the hooks. */
#if defined(CONFIG_ANEMO_UART_INTERRUPTS) && !defined(CONFIG_ARM_CUSTOM_INTERRUPT_CONTROLLER)
#include "../../transports/uart.h"
#if DT_IRQ_HAS_IDX(ANEMO_UART_NODE, 0)
#define PEND_INTERRUPT() NVIC_SetPendingIRQ(DT_IRQN(ANEMO_UART_NODE))
#endif
#elif defined(CONFIG_CORTEX_M_SYSTICK) && defined(CONFIG_TICKLESS_KERNEL) && \
    KERNEL_VERSION_NUMBER >= 0x040300
#define PEND_INTERRUPT() (SCB->ICSR = SCB_ICSR_PENDSTSET_Msk)
#endif

/* Goes through the whole exception, as a switch from no thread to this one. */
ANEMO_LOCAL void raise_switch(void)
{
    anemo_cpus[0].thread = NULL;
    SCB->ICSR = SCB_ICSR_PENDSVSET_Msk;
    __DSB();
    __ISB();
}

ANEMO_LOCAL void call_hook(void)
{
    unsigned int key = arch_irq_lock();
    anemo_cpus[0].thread = NULL;
    anemo_hook_switch_();
    arch_irq_unlock(key);
}

ANEMO_LOCAL void call_hook_there_and_back(void)
{
    unsigned int key = arch_irq_lock();
    struct k_thread *current = _kernel.cpus[0].current;
    _kernel.cpus[0].current = &anemo_thread;
    anemo_hook_switch_();
    _kernel.cpus[0].current = current;
    anemo_hook_switch_();
    arch_irq_unlock(key);
}

ANEMO_LOCAL void measure_switch(void)
{
    struct anemo_costs *costs = anemo_recorder.costs;
    ANEMO_EMIT_(thread_ready, ANEMO_ID_OF(k_current_get()), 0); /* leaves the slow path behind */
    int32_t outside = anemo_cost_of(raise_switch) - costs[ANEMO_COST_SWITCH].before -
                      costs[ANEMO_COST_SWITCH].after;
    unsigned int key = arch_irq_lock();
    outside -= anemo_cost_of(raise_switch);
    arch_irq_unlock(key);

    /* `outside` already has the part of the hook that every switch goes through. */
    int32_t shared =
        anemo_cost_of(call_hook) - costs[ANEMO_COST_SWITCH].before - costs[ANEMO_COST_SWITCH].after;
    int32_t visit = anemo_cost_of(call_hook_there_and_back) - shared;
    anemo_visit_cost = (uint16_t)CLAMP(visit, 0, UINT16_MAX);

    uint16_t half = (uint16_t)CLAMP(outside / 2, 0, UINT16_MAX);
    costs[ANEMO_COST_OUTSIDE_SWITCH] = (struct anemo_costs){half, half};
}
#else
#define measure_switch() (void)0
#endif

#ifdef PEND_INTERRUPT
ANEMO_LOCAL void raise_interrupt(void)
{
    PEND_INTERRUPT();
    __DSB();
    __ISB();
}
#else
static void (*const raise_interrupt)(void) = NULL;
#endif

#if CONFIG_ANEMO_LINK_LIMIT > 0
/* Waits after each write for as long as its bytes take at the limit. Time that the thread's period
 * adds to a wait is made up in the next ones. */
ANEMO_LOCAL size_t write_within_limit(const void *bytes, size_t size)
{
    static int64_t free_from_us;
    int64_t now_us = (int64_t)k_ticks_to_us_floor64(k_uptime_ticks());
    if (now_us < free_from_us && !anemo_in_fatal_error)
        return 0;
    size_t taken = ANEMO_LINK_WRITE(bytes, size);
    if (taken) {
        free_from_us = MAX(free_from_us, now_us - 2 * CONFIG_ANEMO_THREAD_PERIOD_MS * 1000);
        free_from_us += (int64_t)taken * USEC_PER_SEC / CONFIG_ANEMO_LINK_LIMIT;
    }
    return taken;
}
#else
#define write_within_limit ANEMO_LINK_WRITE
#endif

bool anemo_execute_on_zephyr(uint32_t command, uint32_t key, uint32_t value)
{
    if (ANEMO_HAS_SAMPLERS && command == ANEMO_COMMAND_INTERVAL)
        return anemo_set_interval(key, value);
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS) && command == ANEMO_COMMAND_DEPTH) {
        anemo_calls_limit_depth(value);
        return true;
    }
    return false;
}

ANEMO_LOCAL int start(void)
{
    anemo_port_start(); /* ahead of anemo_start(), as some clocks know their rate only then */
    const struct anemo_setup setup = {.clock_hz = anemo_port_clock_hz(),
                                      .write = write_within_limit,
                                      .raise_interrupt = raise_interrupt};
    anemo_start(&setup);
    if (IS_ENABLED(CONFIG_ANEMO_THREADS))
        measure_switch();
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS))
        anemo_calls_start();
    if (anemo_transport.start)
        anemo_transport.start();
    anemo_start_thread();
    return 0;
}

SYS_INIT_NAMED(anemo, start, POST_KERNEL, 0);

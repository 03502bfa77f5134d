/* Starts the recorder as soon as the kernel runs, and measures the costs that are Zephyr's own. */
#include <zephyr/init.h>

#include "calibrate.h"
#include "lines.h"
#include "zephyr_port.h"

#if ANEMO_HAS_SAMPLERS
struct anemo_sampler anemo_samplers[ANEMO_SAMPLERS] = {
#ifdef CONFIG_ANEMO_CPU_LOAD
    {anemo_sample_load, ANEMO_CLASS_CPU_LOAD, CONFIG_ANEMO_CPU_LOAD_INTERVAL_MS},
#endif
#ifdef CONFIG_ANEMO_MEMORY
    {anemo_sample_memory, ANEMO_CLASS_MEMORY, CONFIG_ANEMO_MEMORY_INTERVAL_MS},
#endif
#ifdef CONFIG_ANEMO_FUNCTIONS_TOTALS
    /* Also after the stopper has switched function events off. */
    {anemo_sample_totals, ANEMO_CLASS_ALL, MSEC_PER_SEC},
#endif
};
#endif

/* An interrupt that does no harm when it has nothing to do, and that has the hooks. */
#if defined(CONFIG_CPU_CORTEX_M) && ANEMO_UART == ANEMO_UART_BY_INTERRUPTS && \
    ANEMO_LINK_HAS_LINES && !defined(CONFIG_ARM_CUSTOM_INTERRUPT_CONTROLLER)
#define PEND_INTERRUPT() NVIC_SetPendingIRQ(ANEMO_LINK_LINE(0))
#elif defined(CONFIG_CORTEX_M_SYSTICK) && defined(CONFIG_TICKLESS_KERNEL)
#define PEND_INTERRUPT() (SCB->ICSR = SCB_ICSR_PENDSTSET_Msk)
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

#if ANEMO_STEPS_IN_PENDSV
/* Goes through the whole exception, as a switch from no thread to this one. */
ANEMO_LOCAL void raise_switch(void)
{
    anemo_running[0] = NULL;
    SCB->ICSR = SCB_ICSR_PENDSVSET_Msk;
    __DSB();
    __ISB();
}
#else
static void (*const raise_switch)(void) = NULL;
#endif

void anemo_calibrate_zephyr(const struct anemo_setup *setup)
{
    ARG_UNUSED(setup);
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS))
        anemo_calls_calibrate();
}

bool anemo_execute_on_zephyr(uint32_t command, uint32_t key, uint32_t value)
{
    if (command == ANEMO_COMMAND_INTERVAL)
        return key == ANEMO_CLASS_SENSORS ? anemo_set_sensor_interval(value)
                                          : anemo_set_interval(key, value);
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS) && command == ANEMO_COMMAND_DEPTH) {
        anemo_calls_limit_depth(value);
        return true;
    }
    return false;
}

ANEMO_LOCAL int start(void)
{
    const bool is_tagged = IS_ENABLED(CONFIG_ZPL) && anemo_transport.write;
    const struct anemo_setup setup = {
        .clock_hz = anemo_choose_clock(),
        .write = IS_ENABLED(CONFIG_ZPL) && is_tagged ? zpl_write_after_tag : anemo_transport.write,
        .raise_interrupt = raise_interrupt,
        .raise_switch = raise_switch,
        .reset_cause = anemo_find_reset_cause()};
    for (size_t cpu = 1; cpu < ANEMO_CPUS; cpu++) /* they start later */
        anemo_levels[cpu].role = ANEMO_ROLE_IDLE;
    anemo_start_timer(setup.clock_hz);
    anemo_start(&setup);
    anemo_recorder_enter(ANEMO_PLACE_INLINE);
    if (IS_ENABLED(CONFIG_ANEMO_FUNCTIONS))
        anemo_calls_start();
    if (anemo_transport.start)
        anemo_transport.start();
    if (IS_ENABLED(CONFIG_ZPL) && ANEMO_UART) /* enveloped packets do not pass through `write` */
        zpl_write_after_tag(NULL, 0);
    anemo_start_thread();
    for (bool first = true; anemo_describe_thread(first); first = false) { /* main may end soon */
    }
    ANEMO_WITH_LOCK(anemo_start_steps());
    anemo_watch_timer();
    anemo_recorder_exit();
    return 0;
}

SYS_INIT_NAMED(anemo, start, POST_KERNEL, 0);

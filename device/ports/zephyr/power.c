/* Power states, as spans on the idle thread. */
#include <zephyr/init.h>
#include <zephyr/pm/pm.h>

#include "zephyr_port.h"

static uint8_t entered[ANEMO_CPUS]; /* PM_STATE_ACTIVE, which is 0, for none */

/* As the devicetree spells them. */
static const char *const state_names[] = {[PM_STATE_RUNTIME_IDLE] = "runtime-idle",
                                          [PM_STATE_SUSPEND_TO_IDLE] = "suspend-to-idle",
                                          [PM_STATE_STANDBY] = "standby",
                                          [PM_STATE_SUSPEND_TO_RAM] = "suspend-to-ram",
                                          [PM_STATE_SUSPEND_TO_DISK] = "suspend-to-disk",
                                          [PM_STATE_SOFT_OFF] = "soft-off"};

ANEMO_LOCAL void enter(enum pm_state state)
{
    static struct anemo_name names[ARRAY_SIZE(state_names)];
    if (state < ARRAY_SIZE(names) && state_names[state] && !names[state].text)
        anemo_set_name(&names[state], ANEMO_NAME_NUMBER,
                       ANEMO_NUMBER_KEY(ANEMO_OPERATION_power_state, state), state_names[state]);
    entered[anemo_port_cpu()] = (uint8_t)state;
    ANEMO_HOOK_BEGIN_(POWER, power_state, (void *)(uintptr_t)state);
}

/* The notifier's own exit call may come inside the interrupt that ends the sleep, where the idle
 * thread's span cannot end. This hook comes when that thread unlocks the scheduler, before any
 * thread that the interrupt woke. */
void anemo_hook_resume_(void)
{
    uint8_t *state = &entered[anemo_port_cpu()];
    if (!*state || k_current_get() != _kernel.cpus[anemo_port_cpu()].idle_thread)
        return;
    ANEMO_HOOK_END_(POWER, power_state, (void *)(uintptr_t)*state);
    *state = PM_STATE_ACTIVE;
}

static struct pm_notifier notifier = {.state_entry = enter};

ANEMO_LOCAL int start(void)
{
    pm_notifier_register(&notifier);
    return 0;
}

SYS_INIT_NAMED(anemo_power, start, POST_KERNEL, 1);

#include "config/plan.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

#include "base/units.h"

enum {
    MIN_RING_BYTES = 1024,
    MAX_RING_BYTES = 16 << 20,
    MIN_BAUD = 300,
    MAX_BAUD = 100000000,
    NS_PER_MS = 1000000,
    MAX_INTERVAL_MS = 3600000,
};

const struct plan plan_defaults = {.ring_bytes = PLAN_USUAL_RING_BYTES};

/* The place of `value` among words that end in NULL, or -1. */
static int index_of(const char *value, const char *const *words)
{
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(value, words[i]) == 0)
            return i;
    }
    return -1;
}

static bool means_no(const char *value)
{
    return index_of(value, (const char *[]){"no", "n", "off", "none", NULL}) >= 0;
}

static bool set_switch(bool *on, const char *value, struct error *error)
{
    *on = index_of(value, (const char *[]){"", "yes", "y", "on", NULL}) >= 0;
    return *on || means_no(value) || error_set(error, "'%s' is neither yes nor no", value);
}

/* Names go into Kconfig strings, devicetree and paths, so they hold nothing that needs quoting. */
static bool set_name(char *name, size_t room, const char *value, const char *marks,
                     const char *example, struct error *error)
{
    bool plain = *value && strlen(value) < room;
    for (const char *at = value; plain && *at; at++)
        plain = isalnum((unsigned char)*at) || strchr(marks, *at);
    if (!plain)
        return error_set(error, "'%s' is not a name such as %s", value, example);
    snprintf(name, room, "%s", value);
    return true;
}

static bool set_function(struct plan *plan, char *name, const char *value, struct error *error)
{
    plan->calls = true;
    return set_name(name, PLAN_FUNCTION_BYTES, value, "_:(),*&<>~ ", "main or Model::run", error);
}

static bool set_number(uint32_t *number, const char *value, uint32_t least, uint32_t most,
                       struct error *error)
{
    char *end;
    unsigned long long parsed = strtoull(value, &end, 10);
    if (!isdigit((unsigned char)*value) || *end || parsed < least || parsed > most)
        return error_set(error, "'%s' is not a whole number from %u to %u", value, least, most);
    *number = (uint32_t)parsed;
    return true;
}

static bool set_interval(uint32_t *milliseconds, const char *value, struct error *error)
{
    int64_t ns = 0;
    if (!means_no(value) && !units_parse_time(value, &ns, error))
        return false;
    if (ns % NS_PER_MS || ns / NS_PER_MS > MAX_INTERVAL_MS)
        return error_set(error, "'%s' is not a whole number of milliseconds up to 1h", value);
    *milliseconds = (uint32_t)(ns / NS_PER_MS);
    return true;
}

static bool set_runtime(struct plan *plan, const char *value, struct error *error)
{
    int found = index_of(value, (const char *[]){"tflm", "tvm", "executorch", NULL});
    plan->runtime = (enum plan_runtime)(PLAN_TFLM + found);
    return found >= 0 || means_no(value) ||
           error_set(error, "'%s' is not tflm, tvm, executorch or off", value);
}

static bool set_link(struct plan *plan, const char *value, struct error *error)
{
    int found = index_of(value, (const char *[]){"console", "uart", "usb", "rtt", "ram", NULL});
    if (found < 0)
        return error_set(error, "'%s' is not console, uart, usb, rtt or ram", value);
    plan->link = (enum plan_link)found;
    return true;
}

bool plan_set(struct plan *plan, const char *setting, const char *value, struct error *error)
{
    if (strcmp(setting, "core") == 0)
        return set_name(plan->core, sizeof plan->core, value, "_-", "m4", error);
    if (strcmp(setting, "calls") == 0)
        return set_switch(&plan->calls, value, error);
    if (strcmp(setting, "kernel") == 0)
        return set_switch(&plan->kernel, value, error);
    if (strcmp(setting, "trigger") == 0)
        return set_function(plan, plan->trigger, value, error);
    if (strcmp(setting, "stopper") == 0)
        return set_function(plan, plan->stopper, value, error);
    if (strcmp(setting, "ai") == 0)
        return set_runtime(plan, value, error);
    if (strcmp(setting, "cpu-load") == 0)
        return set_interval(&plan->cpu_load_ms, value, error);
    if (strcmp(setting, "memory") == 0)
        return set_interval(&plan->memory_ms, value, error);
    if (strcmp(setting, "baud") == 0)
        return set_number(&plan->baud, value, MIN_BAUD, MAX_BAUD, error);
    if (strcmp(setting, "ring") == 0)
        return set_number(&plan->ring_bytes, value, MIN_RING_BYTES, MAX_RING_BYTES, error);
    if (strcmp(setting, "link") == 0)
        return set_link(plan, value, error);
    if (strcmp(setting, "uart") != 0)
        return set_link(plan, setting, error);
    plan->link = PLAN_UART;
    return set_name(plan->uart, sizeof plan->uart, value + (*value == '&'), "_", "uart1", error);
}

static bool check_pair(const struct plan *first, const struct plan *second, struct error *error)
{
    if (strcasecmp(first->core, second->core) == 0)
        return error_set(error, "the core %s is named twice", first->core);
    bool same_uart = first->link == PLAN_UART && strcmp(first->uart, second->uart) == 0;
    if (first->link == second->link && (same_uart || first->link == PLAN_USB))
        return error_set(error, "%s and %s would both send on %s; give each core its own link",
                         first->core, second->core, same_uart ? first->uart : "USB");
    return true;
}

bool plan_check(const struct plan *plans, size_t count, struct error *error)
{
    for (const struct plan *plan = plans; plan < plans + count; plan++) {
        if (plan->baud && plan->link == PLAN_CONSOLE)
            return error_set(error, "an overlay can set a baud rate only by the UART's label; add "
                                    "--uart LABEL, which may be the console's");
        if (plan->link == PLAN_UART && !*plan->uart)
            return error_set(error, "the UART has no label; give its devicetree label, such as "
                                    "uart1, with --uart");
        for (const struct plan *earlier = plans; earlier < plan; earlier++) {
            if (!check_pair(earlier, plan, error))
                return false;
        }
    }
    return true;
}

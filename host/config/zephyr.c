/* A plan as Kconfig and devicetree. */
#include "config/plan.h"

static void write_switch(struct out *out, const char *symbol, bool on)
{
    out_printf(out, "CONFIG_ANEMO_%s=%c\n", symbol, on ? 'y' : 'n');
}

static void write_sampler(struct out *out, const char *symbol, uint32_t milliseconds)
{
    write_switch(out, symbol, milliseconds);
    if (milliseconds)
        out_printf(out, "CONFIG_ANEMO_%s_INTERVAL_MS=%u\n", symbol, milliseconds);
}

static void write_function(struct out *out, const char *symbol, const char *name)
{
    if (*name)
        out_printf(out, "CONFIG_ANEMO_FUNCTIONS_%s=\"%s\"\n", symbol, name);
}

void plan_write_fragment(const struct plan *plan, struct out *out)
{
    static const char *const transports[] = {
        [PLAN_CONSOLE] = "TRANSPORT_UART", [PLAN_UART] = "TRANSPORT_UART",
        [PLAN_USB] = "TRANSPORT_USB",      [PLAN_RTT] = "TRANSPORT_RTT",
        [PLAN_RAM] = "TRANSPORT_RAM",
    };
    out_text(out, "CONFIG_ANEMO=y\n");
    write_switch(out, plan->kernel ? "TIER_FULL" : "TIER_LAYERS", true);
    write_switch(out, transports[plan->link], true);
    if (plan->link == PLAN_CONSOLE)
        write_switch(out, "UART_ON_CONSOLE", true);
    out_printf(out, "CONFIG_ANEMO_RING_BYTES=%u\n", plan->ring_bytes);
    write_switch(out, "FUNCTIONS", plan->calls);
    write_function(out, "TRIGGER", plan->trigger);
    write_function(out, "STOPPER", plan->stopper);
    write_switch(out, "TFLM", plan->runtime == PLAN_TFLM);
    write_switch(out, "TVM", plan->runtime == PLAN_TVM);
    if (plan->runtime == PLAN_EXECUTORCH) /* nothing else turns it on */
        write_switch(out, "EXECUTORCH", true);
    write_sampler(out, "CPU_LOAD", plan->cpu_load_ms);
    write_sampler(out, "MEMORY", plan->memory_ms);
}

void plan_write_overlay(const struct plan *plan, struct out *out)
{
    if (plan->link == PLAN_USB) {
        out_text(out, "&zephyr_udc0 {\n\tstatus = \"okay\";\n};\n");
    } else if (plan->link == PLAN_UART) {
        out_printf(out, "/ {\n\tchosen {\n\t\tzephyr,tracing-uart = &%s;\n\t};\n};\n\n",
                   plan->uart);
        out_printf(out, "&%s {\n\tstatus = \"okay\";\n", plan->uart);
        if (plan->baud)
            out_printf(out, "\tcurrent-speed = <%u>;\n", plan->baud);
        out_text(out, "};\n");
    } else {
        out_text(out, "/* This link needs nothing from the devicetree. */\n");
    }
}

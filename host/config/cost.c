/* The sizes come from builds with Zephyr 4.3 for Cortex-M, rounded up to 16 bytes. */
#include "base/units.h"
#include "config/plan.h"

enum {
    RECORDER_BYTES = 1264, /* its state, its thread and that thread's stack */
    CONSOLE_BYTES = 96,
    USB_BYTES = 9296, /* on the MAX32690, with the system work queue that the stack needs */
    RTT_BYTES = 3328,
    RAM_NAMES_BYTES = 272,
    CALLS_BYTES = 160,
    RUNTIME_BYTES = 912,
    CPU_LOAD_BYTES = 48,
    MEMORY_BYTES = 64,
};

struct part {
    const char *name;
    bool wanted;
    uint32_t bytes;
    uint32_t interval_ms;
};

struct parts {
    struct part items[8];
    uint64_t total_bytes;
};

static struct parts parts_of(const struct plan *plan)
{
    static const struct part links[] = {
        [PLAN_CONSOLE] = {"the console's UART", true, CONSOLE_BYTES, 0},
        [PLAN_UART] = {"UART", true, 16, 0},
        [PLAN_USB] = {"USB, with Zephyr's device stack", true, USB_BYTES, 0},
        [PLAN_RTT] = {"RTT, with SEGGER's buffers", true, RTT_BYTES, 0},
        [PLAN_RAM] = {"thread names, for the debugger", true, RAM_NAMES_BYTES, 0},
    };
    struct parts parts = {.items = {
                              {"ring", true, plan->ring_bytes, 0},
                              {"threads, interrupts and scopes", true, RECORDER_BYTES, 0},
                              links[plan->link],
                              {"kernel objects", plan->kernel, 0, 0},
                              {"call graph", plan->calls, CALLS_BYTES, 0},
                              {"AI model", plan->runtime != PLAN_NO_RUNTIME, RUNTIME_BYTES, 0},
                              {"CPU load", plan->cpu_load_ms, CPU_LOAD_BYTES, plan->cpu_load_ms},
                              {"memory", plan->memory_ms, MEMORY_BYTES, plan->memory_ms},
                          }};
    for (size_t i = 0; i < COUNT_OF(parts.items); i++)
        parts.total_bytes += parts.items[i].wanted ? parts.items[i].bytes : 0;
    return parts;
}

void plan_write_cost(const struct plan *plan, struct out *out)
{
    struct parts parts = parts_of(plan);
    for (size_t i = 0; i < COUNT_OF(parts.items); i++) {
        const struct part *part = &parts.items[i];
        out_printf(out, "  %-32s %10s", part->name,
                   part->wanted ? units_bytes(part->bytes).text : "off");
        if (part->interval_ms)
            out_printf(out, "  every %u ms", part->interval_ms);
        out_char(out, '\n');
    }
    out_printf(out, "  %-32s %10s\n", "RAM in all, about", units_bytes(parts.total_bytes).text);
}

void plan_json_cost(const struct plan *plan, struct json *json)
{
    struct parts parts = parts_of(plan);
    json_uint(json, "ram_bytes", parts.total_bytes);
    json_begin_array(json, "parts");
    for (size_t i = 0; i < COUNT_OF(parts.items); i++) {
        if (!parts.items[i].wanted)
            continue;
        json_begin_object(json, NULL);
        json_string(json, "name", parts.items[i].name);
        json_uint(json, "ram_bytes", parts.items[i].bytes);
        json_end_object(json);
    }
    json_end_array(json);
}

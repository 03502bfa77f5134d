/* The settings of a plan, for a program that draws a form. */
#include "config/plan.h"

#define QUOTED(text) #text
#define TEXT_OF(macro) QUOTED(macro)

enum {
    MOST_CHOICES = 5
};

struct choice {
    const char *value, *title;
};

static const struct setting {
    const char *group, *name, *title;
    const char *usual, *help; /* a switch has no usual value */
    struct choice choices[MOST_CHOICES + 1];
    const char *needs, *needs_value;
} settings[] = {
    {"Record", "calls", "Call graph", .help = "Every call in the application's own sources."},
    {"Record", "trigger", "From the entry of", "main", "Calls are recorded inside this function.",
     .needs = "calls"},
    {"Record", "stopper", "Until the return of", "", "Empty is the same function.",
     .needs = "calls"},
    {"Record", "kernel", "Kernel objects", .help = "Semaphores, queues and the like."},
    {"Record", "ai", "AI model", "off",
     "Inferences and layers. The application itself enables the runtime.",
     .choices = {{"off", "Off"},
                 {"tflm", "LiteRT (TFLM)"},
                 {"tvm", "microTVM"},
                 {"executorch", "ExecuTorch"}}},
    {"Record", "cpu-load", "Sample CPU load every", "off", "An interval such as 100ms, or off.",
     .needs = NULL},
    {"Record", "memory", "Sample stacks and heaps every", "off", "An interval such as 1s, or off.",
     .needs = NULL},
    {"Send", "link", "Link", "console", "How the trace leaves the target.",
     .choices = {{"console", "The console's UART"},
                 {"uart", "A UART of its own"},
                 {"usb", "USB"},
                 {"rtt", "A debug probe's RTT"},
                 {"ram", "Kept in RAM, for a debugger"}}},
    {"Send", "uart", "UART", "", "Its devicetree label, such as uart1.", .needs = "link",
     .needs_value = "uart"},
    {"Send", "baud", "Baud rate", "", "Empty keeps the board's.", .needs = "link",
     .needs_value = "uart"},
    {"Send", "ring", "Ring size in bytes", TEXT_OF(PLAN_USUAL_RING_BYTES),
     "Events wait here until they are sent.", .needs = NULL},
};

static void write_choices(struct json *json, const struct choice *choice)
{
    json_begin_array(json, "choices");
    for (; choice->value; choice++) {
        json_begin_object(json, NULL);
        json_string(json, "value", choice->value);
        json_string(json, "title", choice->title);
        json_end_object(json);
    }
    json_end_array(json);
}

static void write_setting(struct json *json, const struct setting *setting)
{
    json_begin_object(json, NULL);
    json_string(json, "name", setting->name);
    json_string(json, "kind",
                !setting->usual           ? "switch"
                : setting->choices->value ? "choice"
                                          : "text");
    json_string(json, "group", setting->group);
    json_string(json, "title", setting->title);
    json_string(json, "help", setting->help);
    json_string(json, "default", setting->usual && *setting->usual ? setting->usual : NULL);
    write_choices(json, setting->choices);
    if (setting->needs) {
        json_begin_object(json, "needs");
        json_string(json, "name", setting->needs);
        json_string(json, "value", setting->needs_value);
        json_end_object(json);
    } else {
        json_null(json, "needs");
    }
    json_end_object(json);
}

void plan_describe(struct json *json)
{
    json_begin_object(json, NULL);
    json_uint(json, "max_cores", PLAN_MAX_CORES);
    json_begin_array(json, "settings");
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        write_setting(json, &settings[i]);
    json_end_array(json);
    json_end_object(json);
}

/* What one core of a Zephyr application is to record, and where it sends that. */
#ifndef CONFIG_PLAN_H
#define CONFIG_PLAN_H

#include "base/json.h"

#define PLAN_USUAL_RING_BYTES 8192

enum plan_link {
    PLAN_CONSOLE,
    PLAN_UART,
    PLAN_USB,
    PLAN_RTT,
    PLAN_RAM,
};

enum plan_runtime {
    PLAN_NO_RUNTIME,
    PLAN_TFLM,
    PLAN_TVM,
    PLAN_EXECUTORCH,
};

enum {
    PLAN_MAX_CORES = 16,
    PLAN_NAME_BYTES = 64,
    PLAN_FUNCTION_BYTES = 256,
};

struct plan {
    char core[PLAN_NAME_BYTES]; /* empty where there is only one */
    bool calls, kernel;
    char trigger[PLAN_FUNCTION_BYTES], stopper[PLAN_FUNCTION_BYTES];
    enum plan_runtime runtime;
    uint32_t cpu_load_ms, memory_ms; /* 0 is off */
    enum plan_link link;
    char uart[PLAN_NAME_BYTES]; /* a devicetree label */
    uint32_t baud;              /* 0 keeps the board's */
    uint32_t ring_bytes;
};

extern const struct plan plan_defaults;

/* `setting` is the name of an option of `anemo config`, and a switch takes "", "yes" or "no". */
bool plan_set(struct plan *plan, const char *setting, const char *value, struct error *error);

/* Refuses settings that contradict each other, in one core or between two. */
bool plan_check(const struct plan *plans, size_t count, struct error *error);

void plan_write_fragment(const struct plan *plan, struct out *out);
void plan_write_overlay(const struct plan *plan, struct out *out);

/* A table of the parts, with their bytes of RAM on a 32-bit core. */
void plan_write_cost(const struct plan *plan, struct out *out);
void plan_json_cost(const struct plan *plan, struct json *json);

/* Every setting, with its title, choices and default. */
void plan_describe(struct json *json);

#endif

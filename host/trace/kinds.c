#include "trace/kinds.h"

const struct site_properties site_kinds[] = {
    [SITE_SCOPE] = {"scope", .has_spans = true, .holds_samples = true},
    [SITE_FUNCTION] = {"function", .has_spans = true, .outlasts_capture = true, .is_code = true},
    [SITE_INTERRUPT] = {"interrupt", .has_spans = true, .outlasts_capture = true,
                        .holds_samples = true},
    [SITE_INFERENCE] = {"inference", .has_spans = true, .has_model = true, .holds_samples = true},
    [SITE_LAYER] = {"layer", .has_spans = true, .has_model = true, .holds_samples = true},
    [SITE_KERNEL] = {"kernel", .has_spans = true, .outlasts_capture = true},
    [SITE_EVENT] = {.name = "event"},
    [SITE_LOG] = {.name = "log"},
    [SITE_FLOW] = {.name = "flow", .crosses_sources = true},
    [SITE_DEADLINE] = {.name = "deadline"},
    [SITE_WORK] = {"work", .has_spans = true, .is_handler = true, .outlasts_capture = true,
                   .is_code = true},
    [SITE_TIMER] = {"timer", .has_spans = true, .is_handler = true, .outlasts_capture = true,
                    .is_code = true},
    [SITE_LOCKOUT] = {"lockout", .is_code = true},
    [SITE_ALLOCATION] = {.name = "allocation"},
};

const struct series_properties series_kinds[] = {
    [SERIES_COUNTER] = {.name = "counter"},
    [SERIES_CPU_LOAD] = {"cpu_load", .label = "CPU load", .unit = "%", .rank = 1},
    [SERIES_TEMPERATURE] = {"temperature", .label = "die temperature", .unit = "°C", .rank = 2},
    [SERIES_STACK] = {"stack", .is_region = true, .is_stack = true},
    [SERIES_HEAP] = {"heap", .is_region = true},
    [SERIES_K_HEAP] = {"k_heap", .is_region = true},
    [SERIES_SLAB] = {"slab", .is_region = true},
};

/* The kinds of sites and series. Code asks their tables for a property, and never compares two
 * kinds. Saved files hold the numbers, so a new kind takes the next one and none is changed. */
#ifndef TRACE_KINDS_H
#define TRACE_KINDS_H

#include <stdbool.h>

/* What a span or a mark is an instance of. */
enum site_kind {
    SITE_SCOPE = 0,
    SITE_FUNCTION = 1,
    SITE_INTERRUPT = 2,
    SITE_INFERENCE = 3, /* each of its marks is a failure, with the status in values[0] */
    SITE_LAYER = 4,
    SITE_KERNEL = 5, /* a kernel call or a power state */
    SITE_EVENT = 6,  /* an application's instant event */
    SITE_LOG = 7,    /* a line of text: the mark's values[0] is its text_id */
    SITE_FLOW = 8,   /* see trace/flows.h for this and the next */
    SITE_DEADLINE = 9,
    /* The runs of a work item's handler, in its queue's thread, and of a timer's callback, in the
     * timer's interrupt. They are ordinary spans, and trace_site_name() gives the function.
     * In a summed stretch a long one is a mark at its end instead, with its wall time in values[0].
     */
    SITE_WORK = 10,
    SITE_TIMER = 11,
    SITE_LOCKOUT = 12,    /* see trace/lockouts.h */
    SITE_ALLOCATION = 13, /* see trace/allocations.h */
    SITE_KIND_COUNT
};

struct site_properties {
    const char *name;
    bool has_spans;
    bool has_model;        /* and so it does not recurse */
    bool outlasts_capture; /* as main() does, so one that is cut by the end earns no warning */
    bool is_handler;       /* a work item or a timer's callback */
    bool is_code;          /* with no name, it is known by the function at its address */
    bool crosses_sources;  /* the cores of a merged trace share one of a name */
    bool holds_samples;    /* it says what a call stack does not, so samples are listed by it */
};

extern const struct site_properties site_kinds[SITE_KIND_COUNT];

enum series_kind {
    SERIES_COUNTER = 0,
    SERIES_CPU_LOAD = 1,
    SERIES_TEMPERATURE = 2,
    SERIES_STACK = 3,
    SERIES_HEAP = 4,
    SERIES_K_HEAP = 5,
    SERIES_SLAB = 6,
    SERIES_KIND_COUNT
};

struct series_properties {
    const char *name;
    const char *label; /* if set, it names each series, and `address` numbers the CPU or sensor */
    const char *unit;  /* NULL for a plain number, and for a region */
    int rank;          /* the report lists the highest first */
    bool is_region;    /* its values are the bytes in use at `address` */
    bool is_stack;     /* a region that a thread owns, and that cannot leak */
};

extern const struct series_properties series_kinds[SERIES_KIND_COUNT];

#endif

/* Cuts a leg into stretches that each have one cause, interrupts aside. */
#ifndef ANALYSIS_STRETCHES_H
#define ANALYSIS_STRETCHES_H

#include "analysis/delays.h"

struct stretch {
    int64_t start, end;
    struct delay cause;
    const struct trace_run *run; /* that had the CPU, or NULL */
    uint32_t cpu;                /* that the leg had or wanted, or else NO_INDEX */
    int64_t interrupted;         /* for the caller to add up */
};

struct stretches {
    VEC(struct stretch) rows;    /* in time order */
    size_t run_hint, state_hint; /* where the last searches ended */
    bool failed;
};

/* Replaces the rows. With no `claims`, no lock is followed to its holder either. */
void stretches_find(struct stretches *stretches, const struct trace *trace,
                    const struct claims *claims, const struct leg *leg);

#endif

/* A lockout is a stretch in which a thread ran with interrupts or the scheduler locked, so that
 * nothing more urgent could start. `trace->lockouts` holds those that the target found long enough.
 *
 * - They are in order of their ends, as each is known only then, and a row is final once added.
 * - Those of one kind on one CPU do not overlap. One of each kind may.
 * - They lie beside the spans, and change no span's or run's times.
 * - One of interrupts starts when a timer's interrupt was due, and so is a lower bound: the lock
 * was taken then or before. One of the scheduler is whole.
 * - The site is of kind SITE_LOCKOUT, and trace_site_name() gives its function. Its address is that
 *   of an instruction, so one function may have several sites. */
#ifndef TRACE_LOCKOUTS_H
#define TRACE_LOCKOUTS_H

#include "trace/trace.h"

struct lockout_properties {
    const char *name; /* of what is locked */
    bool is_lower_bound;
};

extern const struct lockout_properties lockout_kinds[LOCKOUT_KIND_COUNT];

/* Adds one that ends now, in the thread that runs on a CPU that has had an event. */
void trace_add_lockout(struct trace *trace, uint8_t cpu, enum lockout_kind kind, uint64_t address,
                       int64_t length);

/* No shorter one is recorded. 0 if the target never said that it watches for them. */
int64_t trace_shortest_lockout(const struct trace *trace, enum lockout_kind kind);

/* For a row from a file. False if it does not fit those before it. */
bool trace_restore_lockout(struct trace *trace, struct trace_lockout lockout);

#endif

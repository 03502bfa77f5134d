/* The trace's rows, sorted into the lanes that the timeline draws, and by site. */
#ifndef QUERY_TRACKS_H
#define QUERY_TRACKS_H

#include "query/lane.h"

struct thread_track {
    VEC(struct lane) spans; /* by depth */
    struct lane states, interrupted, wakeups, marks, samples;
    struct lane lockouts[LOCKOUT_KIND_COUNT];
    size_t next_state;
};

struct site_instances {
    struct index_list spans, marks;
};

/* A zeroed one is empty. */
struct tracks {
    VEC(struct thread_track) threads;
    VEC(struct lane) cpus, series;
    struct lane log;
    VEC(struct site_instances) sites;
    size_t next_span, next_mark, next_sample, next_lockout;
};

/* Takes in what the trace has gained since the last call. False when memory runs out. */
bool tracks_update(struct tracks *tracks, const struct trace *trace);
void tracks_free(struct tracks *tracks);

#endif

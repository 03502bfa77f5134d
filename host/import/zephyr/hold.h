/* With delayed emission, Zephelin sends an inference's operators after it has run. From the start
 * of an inference, events are held back until its operators can no longer arrive. */
#ifndef IMPORT_ZEPHYR_HOLD_H
#define IMPORT_ZEPHYR_HOLD_H

#include "trace/reorder.h"

struct held_inference {
    uint32_t thread;
    int64_t start, end; /* `end` is INT64_MAX while it runs */
};

struct hold {
    struct reorder queue;
    VEC(struct held_inference) inferences;
    int64_t latest, reviewed_at;
    size_t review_count;
    size_t since_layer;  /* other events since the latest operator event */
    bool layers_on_time; /* the stream has shown that it does not delay them */
};

void hold_append(struct hold *hold, struct trace *trace, const struct trace_event *event);

/* Call these just before appending the event that they tell of. */
void hold_inference(struct hold *hold, struct trace *trace, const struct trace_event *event);
void hold_layer(struct hold *hold, struct trace *trace, const struct trace_event *event);

void hold_flush(struct hold *hold, struct trace *trace);
void hold_free(struct hold *hold);

#endif

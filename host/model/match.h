/* Joins descriptions to a trace's models, and only where they fit. */
#ifndef MODEL_MATCH_H
#define MODEL_MATCH_H

#include "model/model.h"
#include "trace/trace.h"

enum model_fit {
    FIT_NONE,
    FIT_UNTESTED, /* the trace has neither a fingerprint nor a layer of this model */
    FIT_SHOWN,
};

/* For two traces that are given the same descriptions, each of which need only fit one. */
struct model_tally {
    uint64_t fitted;    /* a bit for each description */
    uint64_t explained; /* and one for each of Vela's databases */
    bool is_first;      /* the other trace is still to come; load_symbols() clears it */
};

/* With FIT_NONE, `reason` says what differs. */
enum model_fit model_fit(const struct trace *trace, uint32_t model, const struct model *description,
                         struct error *reason);

/* The trace becomes one of the description's holders. */
void model_attach(struct trace *trace, uint32_t model, struct model *description);

/* Gives each of the trace's models the description that fits, in order where several do.
 * Fails, with nothing attached, if one of them fits no model here nor, by `tally`, in
 * the other trace. That may be NULL. */
bool models_attach(struct trace *trace, struct model *const *descriptions, size_t count,
                   struct model_tally *tally, struct error *error);

/* Whether the application has given it no name. */
bool model_is_unnamed(const struct trace *trace, uint32_t model);

/* A trace with no events, so that a file reads as its model does in a report. NULL: no memory. */
struct trace *model_alone_in_trace(struct model *description);

#endif

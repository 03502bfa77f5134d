/* The files that a user gives as models: descriptions, and what only adds to one. */
#ifndef MODEL_GIVEN_H
#define MODEL_GIVEN_H

#include "model/match.h"

#define MODEL_MAX_FILES 32

/* A zeroed one is empty. */
struct given_models {
    struct model *items[MODEL_MAX_FILES];
    struct vela_database *databases[MODEL_MAX_FILES];
    size_t count, database_count;
};

/* `name` starts any error. */
bool given_models_add(struct given_models *given, const uint8_t *bytes, size_t size,
                      const char *name, struct error *error);

/* Applies Vela's databases to the trace's descriptions, wherever those came from. Fails if one fits
 * none here nor, by `tally`, in the other trace. That may be NULL. */
bool given_models_explain(const struct given_models *given, struct trace *trace,
                          struct model_tally *tally, struct error *error);

void given_models_free(struct given_models *given);

#endif

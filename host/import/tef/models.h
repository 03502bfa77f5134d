/* MODEL events, which wait until the trace has its layers. */
#ifndef IMPORT_TEF_MODELS_H
#define IMPORT_TEF_MODELS_H

#include "import/tef/event.h"

#define TEF_MAX_MODELS 256

struct tef_models {
    VEC(struct tef_model) waiting;
};

/* Does nothing for other events. */
void tef_models_read(struct tef_models *models, struct trace *trace, const struct tef_event *event);
void tef_models_attach(const struct tef_models *models, struct trace *trace);
void tef_models_free(struct tef_models *models);

#endif

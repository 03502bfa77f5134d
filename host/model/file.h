/* Reads a model's file, whose format is told by its content. */
#ifndef MODEL_FILE_H
#define MODEL_FILE_H

#include "model/model.h"

/* `name` becomes the model's source, and starts any error. */
struct model *model_read(const uint8_t *bytes, size_t size, const char *name, struct error *error);

/* Whether the start of a file is that of a model, be it whole or not. */
bool model_starts(const uint8_t *head, size_t size);

/* Replaces `*model`, the first of a file's methods, by the one with this name. That may be NULL if
 * there is no choice. */
bool model_pick_method(struct model **model, const char *name, struct error *error);

/* Moves TVM's metadata into the graphs that it belongs to, and releases it. Gives the new count. */
size_t model_merge_metadata(struct model **models, size_t count);

#endif

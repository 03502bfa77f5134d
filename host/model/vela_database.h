/* The file that `vela --enable-debug-db` writes: tables of CSV inside XML. They lead from each
 * operation of a command stream back to a layer of the model that Vela was given. */
#ifndef MODEL_VELA_DATABASE_H
#define MODEL_VELA_DATABASE_H

#include "model/model.h"

#define VELA_MAX_MIB 64
#define VELA_MAX_ROWS 500000 /* of each table */

struct vela_database;

bool vela_is_database(const uint8_t *bytes, size_t size);

/* `name` starts any error. Nothing in the result points into `bytes`. */
struct vela_database *vela_database_read(const uint8_t *bytes, size_t size, const char *name,
                                         struct error *error);
void vela_database_free(struct vela_database *database); /* takes NULL */
const char *vela_database_name(const struct vela_database *database);

/* Gives the operations of a model with an NPU their sources. If it is of another model, it changes
 * nothing, and the error says why. */
bool vela_database_apply(const struct vela_database *database, struct model *model,
                         struct error *error);

#endif

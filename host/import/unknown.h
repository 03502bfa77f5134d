/* What to say of bytes that no importer takes. */
#ifndef IMPORT_UNKNOWN_H
#define IMPORT_UNKNOWN_H

#include "base/out.h"

/* Names what they are instead, if it is a usual mistake. Returns false. */
bool explain_unknown_input(const uint8_t *head, size_t size, struct error *error);

#endif

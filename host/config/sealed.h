/* Generated files whose first line holds a checksum of the rest. Only a file that still matches its
 * checksum is replaced, so neither another's file nor an edit is ever lost. */
#ifndef CONFIG_SEALED_H
#define CONFIG_SEALED_H

#include "base/out.h"

bool sealed_may_write(const char *path, struct error *error);

/* `comment` starts a comment that runs to the end of the line, such as "#". */
bool sealed_write(const char *path, const char *comment, const char *body, struct error *error);

#endif

#ifndef BASE_PRINTABLE_H
#define BASE_PRINTABLE_H

#include "base/out.h"

/* False for control characters and those that reorder a line. */
bool is_printable(uint32_t character);

/* Writes text so that it cannot steer a terminal: control characters, those that reorder a line,
 * and bytes that are not UTF-8 come out as \xHH. */
void out_printable(struct out *out, const char *text);

/* The same, as XML text or inside a double-quoted attribute. */
void out_xml(struct out *out, const char *text);

#endif

#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stddef.h>
#include <stdint.h>

#define UTF8_REPLACEMENT 0xFFFDU

/* Decodes the character that starts a NUL-terminated text and returns its size in bytes.
 * A byte that is not valid UTF-8 gives UTF8_REPLACEMENT and size 1. */
size_t utf8_decode(const char *text, uint32_t *character);

#endif

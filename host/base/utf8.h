#ifndef BASE_UTF8_H
#define BASE_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_REPLACEMENT 0xFFFDU

/* Decodes the character that starts a NUL-terminated text and returns its size in bytes.
 * A byte that is not valid UTF-8 gives UTF8_REPLACEMENT and size 1. */
size_t utf8_decode(const char *text, uint32_t *character);

/* The size of the byte-order mark that a NUL-terminated text starts with, or 0. */
size_t utf8_mark_size(const char *text);

/* Whether the bytes start with either of UTF-16's marks. */
bool has_utf16_mark(const void *bytes, size_t size);

#endif

/* Library code reports a failure by filling in an error and returning false or NULL. */
#ifndef BASE_ERROR_H
#define BASE_ERROR_H

#include <stdbool.h>

#define PRINTF_LIKE(format_at, values_at) __attribute__((format(__printf__, format_at, values_at)))

struct error {
    char message[2048]; /* "file: cause; remedy", with no final stop or newline */
};

/* All three return false, so that a failure is one statement. */
bool error_set(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);
bool error_prefix(struct error *error, const char *subject); /* "subject: message" */
bool error_no_memory(struct error *error);

#endif

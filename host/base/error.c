#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>

bool error_set(struct error *error, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(error->message, sizeof error->message, format, values);
    va_end(values);
    return false;
}

bool error_prefix(struct error *error, const char *subject)
{
    struct error cause = *error;
    return error_set(error, "%s: %s", subject, cause.message);
}

bool error_no_memory(struct error *error)
{
    return error_set(error, "out of memory; close other programs or use a shorter trace");
}

/* Quantities as people read and type them. */
#ifndef BASE_UNITS_H
#define BASE_UNITS_H

#include <stdint.h>

#include "base/error.h"

/* Returned by value, so that `units_time(ns).text` can stand in an argument list. */
struct quantity {
    char text[40];
};

struct quantity units_time(int64_t ns);      /* four digits: "831.3 ms" */
struct quantity units_instant(int64_t ns);   /* to the microsecond: "12.009785 s" */
struct quantity units_count(uint64_t count); /* "7,252" */
struct quantity units_bytes(uint64_t bytes); /* "9,999 B", "12.5 KiB" */
struct quantity units_percent(double fraction);
struct quantity units_real(double value);

/* "1 boot", "2 boots", for a short noun whose plural adds an s. */
struct quantity units_counted(uint64_t count, const char *noun);

/* Reads a number and its unit, such as "1.5s" or "200 ms". */
bool units_parse_time(const char *text, int64_t *ns, struct error *error);

#endif

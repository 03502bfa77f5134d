#include "base/units.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <strings.h>

#include "base/vec.h"

/* Those that are written come first, smallest first. */
static const struct {
    const char *name;
    double ns;
} time_units[] = {{"ns", 1},   {"µs", 1e3}, {"ms", 1e6},   {"s", 1e9},
                  {"us", 1e3}, {"μs", 1e3}, {"min", 60e9}, {"h", 3600e9}};

enum {
    SECONDS = 3
};

static PRINTF_LIKE(1, 2) struct quantity quantity(const char *format, ...)
{
    struct quantity result;
    va_list values;
    va_start(values, format);
    vsnprintf(result.text, sizeof result.text, format, values);
    va_end(values);
    return result;
}

struct quantity units_time(int64_t ns)
{
    if (ns < 1000)
        return quantity("%" PRId64 " ns", ns);
    size_t unit = 1;
    while (unit < SECONDS && (double)ns / time_units[unit].ns >= 999.95)
        unit++;
    double value = (double)ns / time_units[unit].ns;
    int decimals = (value < 9.9995) + (value < 99.995) + (value < 999.95);
    return quantity("%.*f %s", decimals, value, time_units[unit].name);
}

struct quantity units_instant(int64_t ns)
{
    return quantity("%" PRId64 ".%06" PRId64 " s", ns / 1000000000, ns / 1000 % 1000000);
}

struct quantity units_count(uint64_t count)
{
    if (count < 1000)
        return quantity("%" PRIu64, count);
    return quantity("%s,%03" PRIu64, units_count(count / 1000).text, count % 1000);
}

struct quantity units_counted(uint64_t count, const char *noun)
{
    return quantity("%s %s%s", units_count(count).text, noun, count == 1 ? "" : "s");
}

struct quantity units_bytes(uint64_t bytes)
{
    if (bytes < 10000)
        return quantity("%s B", units_count(bytes).text);
    if (bytes < 1000 * 1024)
        return quantity("%.1f KiB", (double)bytes / 1024);
    return quantity("%.2f MiB", (double)bytes / (1024 * 1024));
}

struct quantity units_percent(double fraction)
{
    return fraction > 0 && fraction < 0.0005 ? quantity("<0.1%%")
                                             : quantity("%.1f%%", 100 * fraction);
}

struct quantity units_real(double value)
{
    if (fabs(value) >= 1e4 && fabs(value) < 1e15)
        return quantity("%s%s", value < 0 ? "-" : "", units_count(llround(fabs(value))).text);
    return quantity("%.5g", value);
}

bool units_parse_time(const char *text, int64_t *ns, struct error *error)
{
    char *unit;
    double value = strtod(text, &unit);
    bool is_number = unit != text && value >= 0;
    unit += strspn(unit, " ");
    for (size_t i = 0; is_number && i < COUNT_OF(time_units); i++) {
        if (strcasecmp(unit, time_units[i].name) == 0 || (value == 0 && !*unit)) {
            *ns = llround(MIN(value * time_units[i].ns, 0x1p62));
            return true;
        }
    }
    return error_set(error,
                     "'%s' is not a time; give a number and one of ns, us, ms, s, min or h, "
                     "as in 1.5s",
                     text);
}

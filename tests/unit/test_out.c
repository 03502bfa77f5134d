#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/out.h"

#include <cmocka.h>

static void check(uint64_t value)
{
    char expected[24];
    struct out out = {0};
    snprintf(expected, sizeof expected, "%" PRIu64, value);
    out_u64(&out, value);
    assert_string_equal(out_string(&out), expected);
    out_free(&out);
}

static void numbers_of_every_length_match_printf(void **state)
{
    (void)state;
    uint64_t power = 1;
    for (int digits = 1; digits <= 20; digits++, power *= 10) {
        check(power - 1);
        check(power);
        check(UINT64_MAX / power);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(numbers_of_every_length_match_printf)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

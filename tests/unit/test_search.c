/* Searches against counting row by row. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include "base/search.h"

#include <cmocka.h>

enum {
    MOST_ROWS = NEAR_ROWS + 10
};

struct row {
    int64_t time;
};

static void check(struct row *items, size_t count, int64_t key)
{
    VEC(struct row) rows = {items, count, count};
    size_t before = 0;
    size_t until = 0;
    VEC_EACH (row, &rows) {
        before += row->time < key;
        until += row->time <= key;
    }
    assert_int_equal(ROWS_BEFORE(&rows, time, key), before);
    assert_int_equal(ROWS_UNTIL(&rows, time, key), until);
    for (size_t given = 0; given <= count + 2; given++) {
        size_t hint = given;
        size_t found = ROWS_UNTIL_FROM(&rows, time, key, &hint);
        assert_int_equal(found, until);
        assert_int_equal(hint, until);
    }
}

static void any_hint_gives_the_same_row(void **state)
{
    (void)state;
    struct row items[MOST_ROWS];
    for (int64_t i = 0; i < MOST_ROWS; i++)
        items[i].time = i / 3 * 2;
    for (size_t count = 0; count <= MOST_ROWS; count++) {
        for (int64_t key = -1; key <= MOST_ROWS; key++)
            check(items, count, key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(any_hint_gives_the_same_row)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}

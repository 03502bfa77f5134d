/* Binary search in tables whose rows are in the order of a field. */
#ifndef BASE_SEARCH_H
#define BASE_SEARCH_H

#include "base/vec.h"

#define ROWS_WHILE(vec, field, relation, key)                 \
    ({                                                        \
        __typeof__((vec)->items->field) wanted_ = (key);      \
        size_t low_ = 0;                                      \
        for (size_t high_ = (vec)->count; low_ < high_;) {    \
            size_t middle_ = low_ + (high_ - low_) / 2;       \
            if ((vec)->items[middle_].field relation wanted_) \
                low_ = middle_ + 1;                           \
            else                                              \
                high_ = middle_;                              \
        }                                                     \
        low_;                                                 \
    })

/* How many rows have `field` at or before `key`, and how many before it. */
#define ROWS_UNTIL(vec, field, key) ROWS_WHILE(vec, field, <=, key)
#define ROWS_BEFORE(vec, field, key) ROWS_WHILE(vec, field, <, key)

#define NEAR_ROWS 64 /* are quicker to read in turn than to search */

/* ROWS_UNTIL for keys that mostly rise by little. It goes on from `*hint`, and leaves its answer
 * there. Any hint gives the same answer, so start with 0. */
#define ROWS_UNTIL_FROM(vec, field, key, hint)                                \
    ({                                                                        \
        __typeof__((vec)->items->field) key_ = (key);                         \
        size_t at_ = *(hint);                                                 \
        size_t near_end_ = MIN(at_ + NEAR_ROWS, (vec)->count);                \
        if (!at_ || at_ > (vec)->count || (vec)->items[at_ - 1].field > key_) \
            at_ = near_end_ = 0;                                              \
        while (at_ < near_end_ && (vec)->items[at_].field <= key_)            \
            at_++;                                                            \
        *(hint) = at_ < near_end_ ? at_ : ROWS_UNTIL(vec, field, key_);       \
    })

#endif

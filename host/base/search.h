/* Binary search in tables whose rows are in the order of a field. */
#ifndef BASE_SEARCH_H
#define BASE_SEARCH_H

#include "base/vec.h"

#define ROWS_WHILE(vec, field, relation, key, first, end)     \
    ({                                                        \
        __typeof__((vec)->items->field) wanted_ = (key);      \
        size_t low_ = (first);                                \
        for (size_t high_ = (end); low_ < high_;) {           \
            size_t middle_ = low_ + (high_ - low_) / 2;       \
            if ((vec)->items[middle_].field relation wanted_) \
                low_ = middle_ + 1;                           \
            else                                              \
                high_ = middle_;                              \
        }                                                     \
        low_;                                                 \
    })

/* How many rows have `field` at or before `key`, and how many before it. */
#define ROWS_UNTIL(vec, field, key) ROWS_WHILE(vec, field, <=, key, 0, (vec)->count)
#define ROWS_BEFORE(vec, field, key) ROWS_WHILE(vec, field, <, key, 0, (vec)->count)

/* ROWS_UNTIL for keys that mostly rise. It strides on from `*hint`, and leaves its answer there.
 * Any hint gives the same answer, so start with 0. */
#define ROWS_UNTIL_FROM(vec, field, key, hint)                                       \
    ({                                                                               \
        __typeof__((vec)->items->field) key_ = (key);                                \
        size_t first_ = *(hint);                                                     \
        size_t end_ = (vec)->count;                                                  \
        if (!first_ || first_ > end_ || (vec)->items[first_ - 1].field > key_)       \
            first_ = 0;                                                              \
        for (size_t stride_ = 1; first_ && first_ + stride_ <= end_; stride_ *= 2) { \
            if ((vec)->items[first_ + stride_ - 1].field <= key_)                    \
                first_ += stride_;                                                   \
            else                                                                     \
                end_ = first_ + stride_ - 1;                                         \
        }                                                                            \
        *(hint) = ROWS_WHILE(vec, field, <=, key_, first_, end_);                    \
    })

#endif

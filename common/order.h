/* For sorting arrays, and searching sorted ones. */
#pragma once

#include <stddef.h>

/* -1, 0 or 1, as qsort and bsearch want it. Evaluates its arguments twice. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* Binary search: the first `i` below `count` at which the expression `is_before` is false, or
 * `count`. The macro declares `i`. The elements for which it is true must all come first:
 *     LOWER_BOUND(i, count, items[i].time_s < time_s) */
#define LOWER_BOUND(i, count, is_before)          \
    __extension__({                               \
        size_t low_ = 0, high_ = (count);         \
                                                  \
        while (low_ < high_) {                    \
            size_t i = low_ + (high_ - low_) / 2; \
                                                  \
            if (is_before)                        \
                low_ = (i) + 1;                   \
            else                                  \
                high_ = (i);                      \
        }                                         \
        low_;                                     \
    })

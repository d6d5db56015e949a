/* Fixed and growing arrays. */
#pragma once

#include <stddef.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define MEMBER_SIZE(type, member) sizeof(((type *)0)->member)

/* Makes the heap array `items` hold at least `wanted` elements; new ones are zero. `capacity` is
 * a size_t that starts at 0. Worth 0, or -1 with both unchanged when memory runs out. */
#define ARRAY_RESERVE(items, capacity, wanted) \
    array_reserve(&(items), &(capacity), wanted, sizeof(__typeof__(*(items))))

int array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_size);

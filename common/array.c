/* Fixed and growing arrays. */
#include "common/array.h"

#include <stdlib.h>
#include <string.h>

int array_reserve(void *items_address, size_t *capacity, size_t wanted, size_t item_size)
{
    size_t grown = *capacity < 8 ? 8 : *capacity + *capacity / 2;
    char *items;

    if (wanted <= *capacity)
        return 0;
    if (grown < wanted)
        grown = wanted;
    memcpy(&items, items_address, sizeof items);
    items = reallocarray(items, grown, item_size);
    if (!items)
        return -1;
    memset(items + *capacity * item_size, 0, (grown - *capacity) * item_size);
    memcpy(items_address, &items, sizeof items);
    *capacity = grown;
    return 0;
}

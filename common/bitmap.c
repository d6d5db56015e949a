/* A set of OST indices. */
#include "common/bitmap.h"

#include <stdlib.h>
#include <string.h>

size_t bitmap_count(struct bitmap set)
{
    size_t count = 0;

    for (size_t i = 0; i < set.size; i++)
        count += __builtin_popcount(set.bits[i]);
    return count;
}

static int grow(struct bitmap *set, size_t size)
{
    unsigned char *bits;

    if (size <= set->size)
        return 0;
    if (!(bits = realloc(set->bits, size)))
        return -1;
    memset(bits + set->size, 0, size - set->size);
    *set = (struct bitmap){bits, size};
    return 0;
}

int bitmap_add(struct bitmap *set, size_t index)
{
    if (grow(set, index / 8 + 1) < 0)
        return -1;
    set->bits[index / 8] |= 1U << index % 8;
    return 0;
}

int bitmap_merge(struct bitmap *set, struct bitmap other)
{
    if (grow(set, other.size) < 0)
        return -1;
    for (size_t i = 0; i < other.size; i++)
        set->bits[i] |= other.bits[i];
    return 0;
}

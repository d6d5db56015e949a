/* A set of OST indices: bit i % 8 of byte i / 8. Bytes past the end count as zero. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Zeroed, it is empty. One that owns its bytes is released with free(bits). */
struct bitmap {
    unsigned char *bits;
    size_t size;
};

static inline bool bitmap_has(struct bitmap set, size_t index)
{
    return index / 8 < set.size && set.bits[index / 8] >> index % 8 & 1;
}

size_t bitmap_count(struct bitmap set);

/* These grow `set`, and fail only when memory runs out. */
int bitmap_add(struct bitmap *set, size_t index);
int bitmap_merge(struct bitmap *set, struct bitmap other);

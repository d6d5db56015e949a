/* Numbers the distinct names of an input, such as its targets, and keeps an item for each. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "common/error.h"

#define NAMES_TARGETS_MAX 65536

/* Set the first three; the rest starts zeroed. */
struct names {
    const char *what; /* in the plural, for the message at the limit */
    size_t limit;
    size_t item_size;
    size_t count;
    size_t capacity;
    struct names_entry *entries;
    uint32_t *slots; /* a hash table of places in `entries`, from 1 */
    size_t last;
};

/* The item of that name, which is all zero at first and never moves. NULL past the limit. */
void *names_find(struct names *names, const char *name, struct error *err);

/* The same, but NULL for a name that is new. */
void *names_peek(struct names *names, const char *name);

/* Items count from 0, in the order of their first use. */
void *names_at(const struct names *names, size_t place);

void names_release(struct names *names);

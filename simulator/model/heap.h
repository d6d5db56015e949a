/* A binary min-heap whose entries can be moved or removed from the middle. */
#pragma once

#include <stddef.h>

/* Part of the caller's object, which must stay where it is while it is in a heap. */
struct heap_entry {
    double key;
    void *owner;
    size_t slot; /* from 1; 0 outside a heap */
};

/* Zeroed, it is empty. Release `entries` with free(). */
struct heap {
    struct heap_entry **entries;
    size_t count, capacity;
};

/* Adds the entry, or changes its key. Only adding can fail, when memory runs out. */
int heap_set(struct heap *heap, struct heap_entry *entry, double key);

/* Ignores an entry that is in no heap. */
void heap_remove(struct heap *heap, struct heap_entry *entry);

/* The least key, or INFINITY; and the owner of its entry, in a heap that is not empty. */
double heap_min(const struct heap *heap);
void *heap_first(const struct heap *heap);

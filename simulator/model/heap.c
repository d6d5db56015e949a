/* A binary min-heap. */
#include "simulator/model/heap.h"

#include <math.h>

#include "common/array.h"

static void sift(struct heap *heap, struct heap_entry *entry, size_t slot)
{
    struct heap_entry **at = heap->entries;

    for (; slot > 1 && at[slot / 2]->key > entry->key; slot /= 2)
        (at[slot] = at[slot / 2])->slot = slot;
    for (size_t child; (child = 2 * slot) <= heap->count; slot = child) {
        child += child < heap->count && at[child + 1]->key < at[child]->key;
        if (at[child]->key >= entry->key)
            break;
        (at[slot] = at[child])->slot = slot;
    }
    (at[slot] = entry)->slot = slot;
}

int heap_set(struct heap *heap, struct heap_entry *entry, double key)
{
    if (!entry->slot && heap->count + 2 > heap->capacity &&
        ARRAY_RESERVE(heap->entries, heap->capacity, heap->count + 2) < 0)
        return -1;
    entry->key = key;
    sift(heap, entry, entry->slot ? entry->slot : ++heap->count);
    return 0;
}

void heap_remove(struct heap *heap, struct heap_entry *entry)
{
    if (entry->slot && entry->slot <= --heap->count)
        sift(heap, heap->entries[heap->count + 1], entry->slot);
    entry->slot = 0;
}

double heap_min(const struct heap *heap)
{
    return heap->count ? heap->entries[1]->key : INFINITY;
}

void *heap_first(const struct heap *heap)
{
    return heap->entries[1]->owner;
}

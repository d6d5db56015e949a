/* Heap objects by job id or hash, kept in order of id. A zeroed map is empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct idmap_entry {
    uint64_t id;
    void *object;
};

struct idmap {
    struct idmap_entry *entries;
    size_t count, capacity;
};

void *idmap_find(const struct idmap *map, uint64_t id);

/* The object under `id`, made as `size` zero bytes if there is none. NULL without memory. */
void *idmap_obtain(struct idmap *map, uint64_t id, size_t size);

/* Frees the object, if there is one. Entries before it keep their places. */
void idmap_remove(struct idmap *map, uint64_t id);

void idmap_clear(struct idmap *map);

/* Heap objects by job id or hash. */
#include "common/idmap.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/order.h"

/* Sets `at` to where `id` is, or would go. */
static bool locate(const struct idmap *map, uint64_t id, size_t *at)
{
    *at = LOWER_BOUND(i, map->count, map->entries[i].id < id);
    return *at < map->count && map->entries[*at].id == id;
}

void *idmap_find(const struct idmap *map, uint64_t id)
{
    size_t at;

    return locate(map, id, &at) ? map->entries[at].object : NULL;
}

void *idmap_obtain(struct idmap *map, uint64_t id, size_t size)
{
    void *object;
    size_t at;

    if (locate(map, id, &at))
        return map->entries[at].object;
    if (ARRAY_RESERVE(map->entries, map->capacity, map->count + 1) < 0 ||
        !(object = calloc(1, size)))
        return NULL;
    memmove(map->entries + at + 1, map->entries + at, (map->count++ - at) * sizeof *map->entries);
    map->entries[at] = (struct idmap_entry){id, object};
    return object;
}

void idmap_remove(struct idmap *map, uint64_t id)
{
    size_t at;

    if (!locate(map, id, &at))
        return;
    free(map->entries[at].object);
    memmove(map->entries + at, map->entries + at + 1, (--map->count - at) * sizeof *map->entries);
}

void idmap_clear(struct idmap *map)
{
    for (size_t i = 0; i < map->count; i++)
        free(map->entries[i].object);
    free(map->entries);
    *map = (struct idmap){0};
}

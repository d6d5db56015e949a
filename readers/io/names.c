/* A hash table of names that also learns the order in which they come. */
#include "readers/io/names.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"

struct names_entry {
    void *item;
    const char *name; /* behind the item, in its allocation */
    size_t next;      /* the entry that followed last time: inputs repeat their order */
};

static uint32_t *find_slot(const struct names *names, const char *name)
{
    size_t slot_count = 2 * names->limit;
    size_t slot = hash_text(HASH_START, name) % slot_count;

    while (names->slots[slot] && strcmp(names->entries[names->slots[slot] - 1].name, name) != 0)
        slot = (slot + 1) % slot_count;
    return &names->slots[slot];
}

void *names_peek(struct names *names, const char *name)
{
    if (names->count == 0)
        return NULL;

    size_t *next = &names->entries[names->last].next;

    if (strcmp(names->entries[*next].name, name) != 0) {
        uint32_t place = *find_slot(names, name);

        if (!place)
            return NULL;
        *next = place - 1;
    }
    names->last = *next;
    return names->entries[names->last].item;
}

void *names_find(struct names *names, const char *name, struct error *err)
{
    char *item = names_peek(names, name);

    if (item)
        return item;
    if (names->count == names->limit) {
        error_format(err, "more than the limit of %zu %s", names->limit, names->what);
        return NULL;
    }

    size_t size = strlen(name) + 1;

    if (!names->slots)
        names->slots = calloc(2 * names->limit, sizeof *names->slots);
    if (!names->slots || ARRAY_RESERVE(names->entries, names->capacity, names->count + 1) < 0 ||
        !(item = calloc(1, names->item_size + size))) {
        error_format(err, "out of memory");
        return NULL;
    }
    names->last = names->count++;
    names->entries[names->last].item = item;
    names->entries[names->last].name = memcpy(item + names->item_size, name, size);
    *find_slot(names, name) = (uint32_t)names->count;
    return item;
}

void *names_at(const struct names *names, size_t place)
{
    return names->entries[place].item;
}

void names_release(struct names *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->entries[i].item);
    free(names->entries);
    free(names->slots);
}

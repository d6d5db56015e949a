/* Numbers the configured and the reported pools. */
#include "miner/attribution/pools.h"

#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/target_stats.h"

struct pool_entry {
    char target[TARGET_NAME_SIZE];
    size_t index;
};

/* POOLS_MAX if there is no room. */
static size_t index_of(struct pools *pools, const char *name)
{
    size_t index = 0;

    while (index < pools->count && strcmp(pools->names[index], name) != 0)
        index++;
    if (index == pools->count && index < POOLS_MAX) {
        TEXT_COPY(pools->names[index], name);
        pools->count++;
    }
    return index;
}

static bool lists_osts(const struct pools *pools, size_t index)
{
    const struct filesystem_settings *given =
        settings_filesystem(pools->settings, pools->filesystem);

    return given && index < given->pool_count && *given->pools[index].osts;
}

static int add_member(void *arg, const struct pool_member *member, struct error *err)
{
    struct pools *pools = arg;

    if (strcmp(member->filesystem, pools->filesystem) != 0)
        return 0;

    struct pool_entry entry = {.index = index_of(pools, member->pool)};

    if (entry.index == POOLS_MAX || lists_osts(pools, entry.index))
        return 0;
    if (ARRAY_RESERVE(pools->entries, pools->entry_capacity, pools->entry_count + 1) < 0)
        return error_no_memory(err);
    TEXT_COPY(entry.target, member->target);
    pools->entries[pools->entry_count++] = entry;
    pools->sizes[entry.index]++;
    pools->hash = hash_text(hash_text(pools->hash, member->pool), member->target);
    return 0;
}

int pools_read(struct pools *pools, struct kb *kb, const struct settings *settings,
               const char *filesystem, struct error *err)
{
    const struct filesystem_settings *given = settings_filesystem(settings, filesystem);

    *pools = (struct pools){.settings = settings, .filesystem = filesystem, .hash = HASH_START};
    for (; given && pools->count < given->pool_count; pools->count++) {
        const struct pool_settings *pool = &given->pools[pools->count];

        TEXT_COPY(pools->names[pools->count], pool->name);
        pools->hash = hash_text(hash_text(pools->hash, pool->name), pool->osts);
    }
    return kb_pools_each(kb, add_member, pools, err);
}

void pools_release(struct pools *pools)
{
    free(pools->entries);
}

uint16_t pools_number(const struct pools *pools, const char *target)
{
    const struct pool_settings *given = settings_ost_pool(pools->settings, target);
    size_t number = 0;

    if (given)
        return (uint16_t)(given - settings_filesystem(pools->settings, pools->filesystem)->pools +
                          1);
    for (size_t i = 0; i < pools->entry_count; i++) {
        const struct pool_entry *entry = &pools->entries[i];

        if (strcmp(entry->target, target) == 0 &&
            (number == 0 || pools->sizes[entry->index] < pools->sizes[number - 1]))
            number = entry->index + 1;
    }
    return (uint16_t)number;
}

const char *pools_name(const struct pools *pools, size_t number)
{
    return number > 0 && number <= pools->count ? pools->names[number - 1] : "";
}

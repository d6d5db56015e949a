/* Looks OSTs up. Peers, the OSTs of one file system and pool, are taken to be alike. */
#include "knowledgebase/ost_inventory.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/hash.h"
#include "common/text.h"
#include "knowledgebase/target_stats.h"

/* The busier OSTs come nearer to what all can do, but the very busiest may be a fluke. */
#define PEAK_QUANTILE 0.75
#define MEASURED_QUANTILE 0.5

struct ost_inventory_pool {
    char filesystem[FILESYSTEM_NAME_SIZE];
    char name[POOL_NAME_SIZE];
    uint64_t *members; /* hashes of their names */
    size_t count, capacity;
};

struct ost_entry {
    struct target_name target;
    double values[OST_HEALTH_KINDS]; /* 0 for none */
    char pool[POOL_NAME_SIZE];
    bool grouped;
    double peers_measured_bytes_per_s;
    double peers_peak_bytes_per_s;
};

static struct ost_inventory_pool *find_pool(struct ost_inventory *inventory,
                                            const struct pool_record *record)
{
    struct ost_inventory_pool added = {0};

    for (size_t i = 0; i < inventory->pool_count; i++)
        if (strcmp(inventory->pools[i].filesystem, record->filesystem) == 0 &&
            strcmp(inventory->pools[i].name, record->name) == 0)
            return &inventory->pools[i];
    if (inventory->pool_count == OST_INVENTORY_MAX_POOLS || !TEXT_COPY(added.name, record->name) ||
        !TEXT_COPY(added.filesystem, record->filesystem) ||
        ARRAY_RESERVE(inventory->pools, inventory->pool_capacity, inventory->pool_count + 1) < 0)
        return NULL;
    inventory->pools[inventory->pool_count] = added;
    return &inventory->pools[inventory->pool_count++];
}

static int by_hash(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

bool ost_inventory_set_pool(struct ost_inventory *inventory, const struct pool_record *record)
{
    struct ost_inventory_pool *pool = find_pool(inventory, record);
    uint64_t *members = pool ? calloc(record->count + 1, sizeof *members) : NULL;
    bool changed;

    if (!members)
        return false;
    for (size_t i = 0; i < record->count; i++)
        members[i] = hash_text(HASH_START, record->targets[i]);
    qsort(members, record->count, sizeof *members, by_hash);
    changed = pool->count != record->count ||
              (pool->members && memcmp(pool->members, members, pool->count * sizeof *members) != 0);
    free(pool->members);
    pool->members = members;
    pool->count = pool->capacity = record->count;
    inventory->current &= !changed;
    return changed;
}

bool ost_inventory_set_health(struct ost_inventory *inventory, const struct ost_health *records,
                              size_t count)
{
    struct ost_entry *entries;
    uint64_t hash = 0;
    size_t used = 0;

    for (size_t i = 0; i < count; i++)
        hash = hash_bytes(hash_text(hash + records[i].kind + 1, records[i].target.name),
                          &records[i].value, sizeof records[i].value);
    if (hash == inventory->health_hash || !(entries = calloc(count + 1, sizeof *entries)))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (used == 0 || strcmp(entries[used - 1].target.name, records[i].target.name) != 0)
            entries[used++].target = records[i].target;
        entries[used - 1].values[records[i].kind] = records[i].value;
    }
    free(inventory->entries);
    inventory->entries = entries;
    inventory->entry_count = used;
    inventory->health_hash = hash;
    inventory->current = false;
    return true;
}

static int add_member(void *arg, const struct pool_member *member, struct error *err)
{
    struct ost_inventory_pool *pool =
        find_pool(arg, &(struct pool_record){member->filesystem, member->pool, NULL, 0});

    if (!pool) /* passed over, as by ost_inventory_set_pool */
        return 0;
    if (ARRAY_RESERVE(pool->members, pool->capacity, pool->count + 1) < 0)
        return error_no_memory(err);
    pool->members[pool->count++] = hash_text(HASH_START, member->target);
    return 0;
}

int ost_inventory_read(struct ost_inventory *inventory, struct kb *kb, struct error *err)
{
    struct ost_health *records;
    size_t count;
    int status = kb_ost_health(kb, &records, &count, err);

    *inventory = (struct ost_inventory){0};
    if (status == 0 && count > 0 && !ost_inventory_set_health(inventory, records, count))
        status = error_no_memory(err);
    free(records);
    if (status < 0 || kb_pools_each(kb, add_member, inventory, err) < 0)
        return -1;
    for (size_t i = 0; i < inventory->pool_count; i++)
        qsort(inventory->pools[i].members, inventory->pools[i].count, sizeof(uint64_t), by_hash);
    return 0;
}

/* Lustre lets an OST be in several pools. Those that the configuration names come first, in its
 * order, and then the smallest, which says the most about the OST. */
static bool is_preferred(const struct ost_inventory_pool *a, const struct ost_inventory_pool *b,
                         const struct filesystem_settings *configured)
{
    for (size_t i = 0; configured && i < configured->pool_count; i++) {
        if (strcmp(configured->pools[i].name, a->name) == 0)
            return true;
        if (strcmp(configured->pools[i].name, b->name) == 0)
            return false;
    }
    return a->count != b->count ? a->count < b->count : strcmp(a->name, b->name) < 0;
}

static const char *pool_of(const struct ost_inventory *inventory, const struct settings *settings,
                           const struct target_name *target)
{
    const struct pool_settings *listed = settings_ost_pool(settings, target->name);
    uint64_t hash = hash_text(HASH_START, target->name);
    const struct ost_inventory_pool *best = NULL;

    if (listed)
        return listed->name;
    for (size_t i = 0; i < inventory->pool_count; i++) {
        const struct ost_inventory_pool *pool = &inventory->pools[i];

        if (pool->count > 0 && bsearch(&hash, pool->members, pool->count, sizeof hash, by_hash) &&
            (!best || is_preferred(pool, best, settings_filesystem(settings, target->filesystem))))
            best = pool;
    }
    return best ? best->name : "";
}

static bool is_peer(const struct ost_entry *entry, const char *filesystem, const char *pool)
{
    return strcmp(entry->pool, pool) == 0 && strcmp(entry->target.filesystem, filesystem) == 0;
}

/* Of the peers of `first` that have such a record; 0 if none has. */
static double peers_quantile(const struct ost_inventory *inventory, const struct ost_entry *first,
                             enum ost_health_kind kind, double quantile)
{
    double *values = calloc(inventory->entry_count, sizeof *values), result = 0;
    size_t count = 0;

    for (size_t i = 0; values && i < inventory->entry_count; i++)
        if (inventory->entries[i].values[kind] > 0 &&
            is_peer(&inventory->entries[i], first->target.filesystem, first->pool))
            values[count++] = inventory->entries[i].values[kind];
    if (count > 0)
        result = gsl_stats_select(values, 1, count, (size_t)(quantile * (double)count));
    free(values);
    return result;
}

static void rate_peers(struct ost_inventory *inventory, const struct ost_entry *first)
{
    double measured = peers_quantile(inventory, first, OST_HEALTH_CAPACITY, MEASURED_QUANTILE);
    double peak = peers_quantile(inventory, first, OST_HEALTH_PEAK, PEAK_QUANTILE);

    for (size_t i = 0; i < inventory->entry_count; i++) {
        struct ost_entry *entry = &inventory->entries[i];

        if (!is_peer(entry, first->target.filesystem, first->pool))
            continue;
        entry->grouped = true;
        entry->peers_measured_bytes_per_s = measured;
        entry->peers_peak_bytes_per_s = peak;
    }
}

static void update(struct ost_inventory *inventory, const struct settings *settings)
{
    for (size_t i = 0; i < inventory->entry_count; i++) {
        TEXT_COPY(inventory->entries[i].pool,
                  pool_of(inventory, settings, &inventory->entries[i].target));
        inventory->entries[i].grouped = false;
    }
    for (size_t i = 0; i < inventory->entry_count; i++)
        if (!inventory->entries[i].grouped)
            rate_peers(inventory, &inventory->entries[i]);
    inventory->current = true;
}

static int by_name(const void *name, const void *entry)
{
    return strcmp(name, ((const struct ost_entry *)entry)->target.name);
}

/* The OST's own entry, or else one made from a peer's. */
static struct ost_entry entry_of(const struct ost_inventory *inventory,
                                 const struct target_name *target, const char *pool)
{
    const struct ost_entry *own = NULL;
    struct ost_entry made = {0};

    if (inventory->entry_count > 0)
        own =
            bsearch(target->name, inventory->entries, inventory->entry_count, sizeof *own, by_name);
    if (own)
        return *own;
    for (size_t i = 0; i < inventory->entry_count && !made.grouped; i++)
        if (is_peer(&inventory->entries[i], target->filesystem, pool))
            made = inventory->entries[i];
    memset(made.values, 0, sizeof made.values);
    return made;
}

static void raise_capacity(struct ost_properties *ost, double bytes_per_s,
                           enum capacity_origin origin)
{
    if (bytes_per_s > ost->capacity_bytes_per_s) {
        ost->capacity_bytes_per_s = bytes_per_s;
        ost->origin = origin;
    }
}

/* History shows only what was asked of an OST, and a probe only what one client could send. So
 * both raise a capacity and never lower one: else a modest load would look like saturation, and
 * jobs would wait for nothing. An OST that is slower than its peers is a straggler instead. */
static void estimate_capacity(struct ost_properties *ost, const struct ost_entry *entry)
{
    ost->origin = CAPACITY_ASSUMED;
    ost->capacity_bytes_per_s = SETTINGS_ASSUMED_CAPACITY_BYTES_PER_S;
    raise_capacity(ost, fmax(entry->values[OST_HEALTH_CAPACITY], entry->peers_measured_bytes_per_s),
                   CAPACITY_MEASURED);
    raise_capacity(ost, entry->peers_peak_bytes_per_s, CAPACITY_LEARNED);
}

struct ost_properties ost_inventory_find(struct ost_inventory *inventory,
                                         const struct settings *settings,
                                         const struct target_name *target)
{
    struct ost_properties ost = {.origin = CAPACITY_CONFIGURED};
    struct ost_entry entry;

    if (!inventory->current)
        update(inventory, settings);
    TEXT_COPY(ost.pool, pool_of(inventory, settings, target));
    entry = entry_of(inventory, target, ost.pool);
    ost.straggler = entry.values[OST_HEALTH_STRAGGLER] > 0;
    ost.capacity_bytes_per_s = settings_given_capacity(settings, target->filesystem, ost.pool);
    if (ost.capacity_bytes_per_s == 0)
        estimate_capacity(&ost, &entry);
    return ost;
}

void ost_inventory_release(struct ost_inventory *inventory)
{
    for (size_t i = 0; i < inventory->pool_count; i++)
        free(inventory->pools[i].members);
    free(inventory->pools);
    free(inventory->entries);
}

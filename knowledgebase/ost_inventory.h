/* Each OST's pool and capacity, from the configuration, Lustre's pool lists and the health records.
 */
#pragma once

#include "common/records.h"
#include "knowledgebase/ost_health.h"

#define OST_INVENTORY_MAX_POOLS 1024

struct ost_properties {
    char pool[POOL_NAME_SIZE];
    double capacity_bytes_per_s;
    enum capacity_origin origin;
    bool straggler;
};

/* Zero at first. */
struct ost_inventory {
    struct ost_inventory_pool *pools; /* as Lustre reports them */
    size_t pool_count, pool_capacity;
    struct ost_entry *entries; /* the OSTs that have health records, sorted by name */
    size_t entry_count;
    uint64_t health_hash;
    bool current; /* the entries' pools and figures are up to date; cleared for new settings */
};

/* Each returns whether anything has changed. When memory runs out nothing does. */
bool ost_inventory_set_pool(struct ost_inventory *inventory, const struct pool_record *pool);
bool ost_inventory_set_health(struct ost_inventory *inventory, const struct ost_health *records,
                              size_t count);

/* Starts an inventory from what is stored, so that a command sees the OSTs as iogated does, whether
 * or not that runs. Release it after a failure too. */
int ost_inventory_read(struct ost_inventory *inventory, struct kb *kb, struct error *err);

struct ost_properties ost_inventory_find(struct ost_inventory *inventory,
                                         const struct settings *settings,
                                         const struct target_name *target);

void ost_inventory_release(struct ost_inventory *inventory);

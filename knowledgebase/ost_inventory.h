/* Each OST's pool and capacity, from the configuration, Lustre's pool lists and the findings. */
#pragma once

#include "common/records.h"
#include "knowledgebase/ost_health.h"
#include "loadtable/view.h"

#define ATLAS_MAX_POOLS 1024

struct placement {
    char pool[POOL_NAME_SIZE];
    double capacity_bytes_per_s;
    enum capacity_origin origin;
    bool straggler;
};

/* Zero at first. */
struct atlas {
    struct atlas_pool *pools; /* as Lustre reports them */
    size_t pool_count, pool_capacity;
    struct atlas_entry *entries; /* the OSTs that have findings, sorted by name */
    size_t entry_count;
    uint64_t findings_hash;
    bool settled; /* the entries' pools and figures are up to date; cleared for new settings */
};

/* Each returns whether anything has changed. When memory runs out nothing does. */
bool atlas_set_pool(struct atlas *atlas, const struct pool_record *pool);
bool atlas_set_findings(struct atlas *atlas, const struct finding *findings, size_t count);

/* Starts an atlas from what is stored, so that a command sees the OSTs as iogated does, whether or
 * not that runs. Release it after a failure too. */
int atlas_read(struct atlas *atlas, struct kb *kb, struct error *err);

struct placement atlas_place(struct atlas *atlas, const struct settings *settings,
                             const struct target_name *target);

void atlas_release(struct atlas *atlas);

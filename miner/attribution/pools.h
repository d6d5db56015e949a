/* Which pool each OST of a file system counts for: the first that the configuration puts it in, or
 * else the smallest that Lustre reported. */
#pragma once

#include <stdint.h>

#include "common/target.h"
#include "knowledgebase/kb.h"

#define POOLS_MAX 256 /* further ones are passed over */

struct pools {
    const struct settings *settings;
    const char *filesystem;
    char names[POOLS_MAX][POOL_NAME_SIZE]; /* the configured ones first */
    size_t sizes[POOLS_MAX];
    size_t count;
    struct pool_entry *entries; /* as reported */
    size_t entry_count;
    size_t entry_capacity;
    uint64_t hash; /* changes with any OST's number */
};

/* Keeps the pointers to `settings` and `filesystem`. Release `pools` after a failure too. */
int pools_read(struct pools *pools, struct kb *kb, const struct settings *settings,
               const char *filesystem, struct error *err);
void pools_release(struct pools *pools);

/* Counts from 1; 0 for none. */
uint16_t pools_number(const struct pools *pools, const char *target);

/* "" for none. */
const char *pools_name(const struct pools *pools, size_t number);

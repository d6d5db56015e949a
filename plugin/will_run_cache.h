/* Spares the will-run test of a delayed job in each pass: on 2,000 nodes, fifty such tests cost as
 * much as the pass itself. A request that was placed on idle nodes of one configuration still fits
 * while as many of those are idle. The caller holds Slurm's job write lock. */
#pragma once

#include "common/idmap.h"
#include "plugin/compat.h"

/* Starts as {0}. */
struct will_run_cache {
    struct idmap placements; /* by a hash of the request */
    double cleared_s;
};

void will_run_cache_clear(struct will_run_cache *cache);

/* The select plugin has picked `picked` out of `usable`, the nodes that suit the job. */
void will_run_cache_add(struct will_run_cache *cache, const job_record_t *job,
                        const struct compat_node_counts *counts, bitstr_t *usable,
                        bitstr_t *picked);

/* On how many nodes out of `available` the job is known to fit; 0 if that takes the test. */
uint32_t will_run_cache_find(struct will_run_cache *cache, const job_record_t *job,
                             const struct compat_node_counts *counts, bitstr_t *available);

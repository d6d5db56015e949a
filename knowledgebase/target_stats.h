/* What is stored of targets beyond their bytes: service times, metadata operations, space, pools.
 */
#pragma once

#include "common/records.h"
#include "knowledgebase/traffic.h"

/* Each is thinned to one reading a minute. Visits go target by target, then by time. */

struct service_interval {
    const char *target;
    int64_t start_ms;
    int64_t end_ms;
    uint64_t requests;   /* of an MDT, its operations */
    uint64_t service_us; /* spent on them in all; 0 for an MDT */
};

typedef int kb_service_fn(void *arg, const struct service_interval *interval, struct error *err);

/* The reads and writes of OSTs, and the operations of MDTs. Resets and gaps give no interval. */
int kb_service_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_service_fn *visit,
                    void *arg, struct error *err);
int kb_metadata_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_service_fn *visit,
                     void *arg, struct error *err);

typedef int kb_space_fn(void *arg, const struct counter_sample *sample, struct error *err);

int kb_space_each(struct kb *kb, const struct kb_traffic_filter *filter, kb_space_fn *visit,
                  void *arg, struct error *err);

struct pool_member {
    const char *filesystem;
    const char *pool;
    const char *target;
};

typedef int kb_pool_fn(void *arg, const struct pool_member *member, struct error *err);

/* The pools as last seen, by file system, pool and target. */
int kb_pools_each(struct kb *kb, kb_pool_fn *visit, void *arg, struct error *err);

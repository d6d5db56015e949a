/* What iogate traffic can list of the history. */
#pragma once

#include "cli/output/listing.h"
#include "knowledgebase/traffic.h"

struct traffic_view {
    const char *const *columns;
    /* Returns 1 if it has listed a sum of nothing, else 0 or -1. */
    int (*list)(struct kb *kb, const struct kb_traffic_filter *filter, struct listing *listing,
                struct error *err);
};

extern const struct traffic_view view_job_intervals;
extern const struct traffic_view view_job_totals;
extern const struct traffic_view view_service;
extern const struct traffic_view view_metadata;
extern const struct traffic_view view_space;
extern const struct traffic_view view_pools;

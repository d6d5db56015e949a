/* The metadata storms in the history, each with its cause. */
#pragma once

#include "analysis/storage/top.h"
#include "knowledgebase/metadata_levels.h"

#define STORMS_MAX 20

struct storm {
    char filesystem[FILESYSTEM_NAME_SIZE];
    double start_s, end_s;
    double peak_ops_per_s; /* of its busiest minute */
    double operations;
    struct metadata_capacity capacity; /* by the history up to the end of the range */
    struct top_text cause;             /* empty without the MDTs' job_stats */
};

struct storm_list {
    struct storm largest[STORMS_MAX]; /* by their operations, descending */
    size_t count;                     /* of those */
    size_t total;
    double total_s;
    bool has_counters; /* of some MDT, in the range */
};

/* A storm is a run of minutes at or over the storm rate, with no pause over two minutes. */
int storms_find(struct storm_list *storms, struct kb *kb, const struct settings *settings,
                double from_s, double to_s, struct error *err);

/* Applications' rates of metadata operations, from either source. */
#pragma once

#include "miner/method.h"

struct metadata_rate {
    size_t app; /* in the run log */
    char filesystem[FILESYSTEM_NAME_SIZE];
    double ops_per_s; /* of one job; 0 if it is not shown to have any */
    double confidence;
    int examined_runs;
    int supporting_runs;
    bool from_jobstats;
    char evidence[512];
};

typedef int metadata_rate_fn(void *arg, const struct metadata_rate *rate, struct error *err);

/* The end of the stored md_stats, or 0. */
int md_stats_last_s(struct kb *kb, double *last_s, struct error *err);

/* Infers them from each file system's md_stats. An application may be visited once for each. */
int md_stats_rates(const struct miner_input *input, metadata_rate_fn *visit, void *arg,
                   struct error *err);

/* Measures them from the MDTs' job_stats, each application's on the file system that it uses most.
 */
int mdt_jobstats_rates(const struct miner_input *input, metadata_rate_fn *visit, void *arg,
                       struct error *err);

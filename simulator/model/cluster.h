/* A simulated cluster: EASY backfill, OSTs that share their bandwidth, and the real gate, which
 * sees only the known patterns and a load table that lags.
 * The same workload and options always give the same result. */
#pragma once

#include "simulator/model/types.h"

/* The group_id for a job that Slurm calls 123_4 or 123+0; else 0. It is clear of the jobs' own ids
 * if those are under 2^31. */
uint32_t cluster_group_of(const char *label);

/* Runs every job to its end. `outcomes` is NULL, or has room for one per job, in their order. */
int cluster_run(const struct cluster_workload *workload, const struct cluster_options *options,
                struct cluster_outcome *outcomes, struct cluster_summary *summary,
                struct error *err);

/* The same at the policy's best setting for this workload, whatever options->setting is. */
int cluster_run_best(const struct cluster_workload *workload, const struct cluster_options *options,
                     struct cluster_outcome *outcomes, struct cluster_summary *summary,
                     struct error *err);

/* What a simulated site has learned before the jobs that are measured. */
#pragma once

#include "simulator/workload/workload.h"

struct workload_learning {
    size_t heavy_apps;   /* that have jobs in the workload */
    size_t found_apps;   /* of those, validated by the miner */
    size_t accused_apps; /* light ones that it validated */
};

/* Runs `warm_up` without a gate. Its jobs become the workload's past, and with `mine` the real
 * miner reads its job log and counters. Takes `warm_up` over, even if it fails. Call it once. */
int workload_learn(struct workload *workload, struct workload *warm_up, bool mine,
                   const struct settings *settings, uint64_t seed,
                   struct workload_learning *learning, struct error *err);

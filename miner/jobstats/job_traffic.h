/* Reads chosen jobs' traffic from job_stats. */
#pragma once

#include "miner/jobstats/measurement.h"
#include "miner/method.h"

/* Sorts `jobs` and fills them in. It reads job_stats only for those that have no stored
 * measurement, and holds the traffic of only those that ran at about the same time. With `keep` it
 * stores the new ones as it goes. */
int job_traffic_read(const struct miner_input *input, struct job_measurement *jobs, size_t count,
                     bool keep, struct error *err);

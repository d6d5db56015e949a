/* Spares a daily mining the jobs that an earlier one has measured. */
#pragma once

#include "miner/jobstats/measurement.h"
#include "miner/method.h"

/* Stamps each job, and fills in and marks those whose measurement is cached and still holds. */
int job_cache_load(const struct miner_input *input, struct job_measurement *jobs, size_t count,
                   struct error *err);

int job_cache_store(struct kb *kb, struct job_measurement *const *jobs, size_t count,
                    struct error *err);

/* Spares a daily mining the jobs that an earlier one has measured. */
#pragma once

#include "miner/jobstats/job_traffic.h"

/* Stamps each job, and fills in and marks those whose measurement is kept and still holds. */
int measured_store_recall(const struct miner_input *input, struct measured_job *jobs, size_t count,
                          struct error *err);

int measured_store_keep(struct kb *kb, struct measured_job *const *jobs, size_t count,
                        struct error *err);

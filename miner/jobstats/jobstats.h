/* Where Lustre's job_stats name the job, patterns are measured rather than inferred. */
#pragma once

#include "miner/method.h"
#include "miner/result.h"

/* The time of the last reading of job_stats, or 0. */
int jobstats_last_s(struct kb *kb, double *last_s, struct error *err);

/* Measures and stores the runs that are new, which only saves jobstats_revise time. It writes. */
int jobstats_prepare(const struct miner_input *input, struct error *err);

/* `detections` holds the inference for each application of the log. Replaces those for which the
 * measurement is the better evidence. */
int jobstats_revise(const struct miner_input *input, struct detections *detections,
                    struct jobstats_report *report, struct error *err);

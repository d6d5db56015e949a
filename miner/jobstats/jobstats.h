/* Where Lustre's job_stats name the job, patterns are measured rather than inferred. */
#pragma once

#include "miner/method.h"

struct measured_report {
    uint64_t runs; /* that were measured; if none, the rest is zero */
    /* The traffic since `since_s`, and the part of it that no job's id is on. */
    double since_s;
    double bytes;
    double unattributed_bytes;
    /* Of the applications that both ways have seen miner.min_runs times, those with a pattern: */
    uint64_t compared;
    uint64_t by_both;
    uint64_t by_measurement_only;
    uint64_t by_inference_only;
    /* The inference's median error in the first kind, as a share; NAN if there is none. */
    double period_error;
    double volume_error;
};

/* The time of the last reading of job_stats, or 0. */
int measured_last_s(struct kb *kb, double *last_s, struct error *err);

/* Measures and stores the runs that are new, which only saves measured_revise time. It writes. */
int measured_prepare(const struct miner_input *input, struct error *err);

/* `findings` holds the inference for each application of the log. Replaces those for which the
 * measurement knows better, and marks them in `measured`. */
int measured_revise(const struct miner_input *input, struct finding *findings, bool *measured,
                    struct measured_report *report, struct error *err);

/* Learns AID's band weights and threshold table from production runs (Liu 2016, 5.4.2). */
#pragma once

#include "analysis/gate/slowdown.h"
#include "statefiles/calibration.h"

#define CALIBRATE_MIN_RUNS 40
#define CALIBRATE_MIN_SLOWED_RUNS 5 /* among those that it learns from */
#define CALIBRATE_SLOWED 1.1

enum calibrate_verdict {
    CALIBRATE_BETTER,
    CALIBRATE_TOO_FEW_RUNS,
    CALIBRATE_NO_CONTENTION,
    CALIBRATE_NO_BETTER, /* than the defaults, or than ignoring the load */
};

extern const char *const calibrate_verdict_names[];

struct calibrate_result {
    enum calibrate_verdict verdict;
    struct calibration calibration; /* zero for the two verdicts that leave nothing to fit */
    size_t training_runs;           /* the older ones */
    size_t held_out_runs;
    size_t outliers;
    size_t cell_runs[CALIBRATION_CLASSES][CALIBRATION_CLASSES];
    /* Root mean square errors of the slowdown, on the held-out runs; NAN without a fit. */
    double error;
    double default_error;
    double constant_error; /* of predicting the training runs' mean every time */
    double at_start_error; /* of the fit, given only the table as it stood at each start */
};

/* Leaves out runs that were slowed by more than `max_slowdown`, unless that is 0. */
int calibrate_fit(struct calibrate_result *result, const struct slowdowns *slowdowns,
                  const struct settings *settings, double max_slowdown, struct error *err);

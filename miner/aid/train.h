/* A train: one cluster of like bursts, tested for a regular period (Liu 2016, 5.3.1). */
#pragma once

#include <stdbool.h>

#include "miner/aid/samples.h"

struct train {
    double
        period_s; /* this and the burst's shape are medians; 0 if there is not counted as a burst */
    double height_bytes_per_s;
    double bytes;
    bool shown[SAMPLES_MAX_RUNS]; /* by each sample */
    int shown_count;
    double first_s[SAMPLES_MAX_RUNS]; /* each sample's first and last burst */
    double last_s[SAMPLES_MAX_RUNS];
};

/* Examines the bursts whose label is `cluster`. -1 when memory runs out. */
int train_examine(struct train *train, const struct aid_samples *samples, const int *labels,
                  int cluster);

/* How many whole periods make `gap_s`; 0 if it is out of phase. */
int train_periods(const struct train *train, double gap_s);

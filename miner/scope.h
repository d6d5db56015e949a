/* The scope check: a job's own bursts begin and end with it (Liu 2016, 5.3.2). */
#pragma once

#include "miner/train.h"

struct scope {
    int overrun_runs; /* those with the train also before their start or after their end */
    int quiet_starts; /* those seen to begin with the run */
    int quiet_ends;
};

/* Looks `periods` beyond both ends of each run that shows the train. A run that the train overruns
 * no longer shows it. */
int scope_check(struct scope *scope, struct train *train, const struct samples *samples,
                int periods, struct error *err);

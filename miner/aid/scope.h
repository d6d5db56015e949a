/* The scope check: a job's own bursts begin and end with it (Liu 2016, 5.3.2). */
#pragma once

#include "miner/aid/train.h"

struct scope {
    int overrun_runs; /* those with the train also before their start or after their end */
    int quiet_starts; /* those seen to begin with the run */
    int quiet_ends;
    const struct app_runs *other_app; /* one that could as well own the train, or NULL */
};

/* Looks `periods` beyond both ends of each run that shows the train. A run that the train overruns
 * no longer shows it. Then looks in `log` for a competitor: where two applications start and end
 * within a period of each other, the traffic cannot say which of them does the I/O. */
int scope_check(struct scope *scope, struct train *train, const struct aid_samples *samples,
                const struct run_log *log, int periods, struct error *err);

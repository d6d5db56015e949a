/* An application's samples: the bursts in summed traffic during each of its runs. */
#pragma once

#include "miner/aid/bursts.h"
#include "miner/runs.h"

/* The newest runs and the start of a very long one are enough, and bound time and memory. */
#define SAMPLES_MAX_RUNS 32
#define SAMPLE_MAX_CELLS 131072
#define SAMPLE_MAX_BURSTS 1000

struct aid_sample {
    const struct run *run;
    double end_s; /* of the part that was read */
    double known_s;
    size_t first_burst;
    size_t burst_count;
};

struct aid_samples {
    const struct app_runs *app;
    struct burst_finder finder; /* with this application's background */
    struct aid_sample items[SAMPLES_MAX_RUNS];
    size_t count;
    struct burst_list bursts; /* sample after sample */
};

/* Takes the runs that the traffic covers. Release `samples` after a failure too. */
int samples_collect(struct aid_samples *samples, const struct app_runs *app,
                    const struct burst_finder *finder, struct error *err);
void samples_release(struct aid_samples *samples);

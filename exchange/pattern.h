/* What the miner knows of one application's I/O, as the policy needs it. */
#pragma once

#include "common/appkey.h"
#include "common/target.h"

struct pattern {
    struct appkey key;
    char filesystem[FILESYSTEM_NAME_SIZE];
    int runs;
    double period_s; /* from one burst's start to the next, without contention */
    double burst_bytes;
    double burst_bytes_per_s; /* over all its OSTs, during a burst */
    int footprint;            /* OSTs in one burst */
    double runtime_s;         /* of a typical run */
};

/* The share of its time that the application spends in I/O, from 0 to 1. */
double pattern_io_share(const struct pattern *pattern);

/* Its demand averaged over a whole period. */
double pattern_mean_bytes_per_s(const struct pattern *pattern);

/* The demand on each of its OSTs during a burst. */
double pattern_ost_bytes_per_s(const struct pattern *pattern);

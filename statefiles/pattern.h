/* What the miner knows of one application's I/O, as the policy needs it. */
#pragma once

#include <stdbool.h>

#include "common/appkey.h"
#include "common/target.h"

/* Lustre's longest pool name has 15 characters. */
#define PATTERN_POOL_SIZE 16

/*
 * Either a train of bursts or, where `steady`, a flow without a period that is known by its mean
 * rate: period_s is then 0, and so is burst_bytes unless single bursts were seen. An application
 * whose period the sampling cannot resolve is described in that way too.
 */
struct pattern {
    struct appkey key;
    char filesystem[FILESYSTEM_NAME_SIZE];
    int runs;
    double period_s; /* from one burst's start to the next, without contention */
    double burst_bytes;
    double burst_bytes_per_s;     /* over all its OSTs, during a burst */
    int footprint;                /* OSTs in one burst */
    double runtime_s;             /* of a typical run */
    char pool[PATTERN_POOL_SIZE]; /* that holds all its OSTs; empty for the whole file system */
    bool steady;                  /* burst_bytes_per_s is its rate all through the run */
    bool peak_is_lower_bound;     /* the samples were too long to show burst_bytes_per_s in full */
    double first_burst_s;         /* from the job's start to that of the train; 0 if unknown */
    double read_share;            /* of its bytes, from 0 to 1, without the start-up read */
    double startup_read_bytes;    /* read once as a run begins; 0 if none */
    double startup_read_s;        /* how long that takes */
    double confidence; /* from 0 to 1, that the pattern is this application's; 0 if unrated */
};

/* The share of its time that the application spends in I/O, from 0 to 1; 1 if steady. */
double pattern_io_share(const struct pattern *pattern);

/* Its demand averaged over a whole period, or its steady rate. */
double pattern_mean_bytes_per_s(const struct pattern *pattern);

/* The demand on each of its OSTs during a burst. */
double pattern_ost_bytes_per_s(const struct pattern *pattern);

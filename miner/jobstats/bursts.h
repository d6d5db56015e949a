/* One job's I/O on one file system as job_stats saw it, and the pattern in that. */
#pragma once

#include <stddef.h>

#include "statefiles/pattern.h"

/* Bytes in bins of equal length. */
struct job_series {
    char filesystem[FILESYSTEM_NAME_SIZE];
    double bin_s;
    size_t length;
    float *bytes; /* read and written, over all OSTs */
    float *read_bytes;
    float *squares; /* each OST's bytes squared, summed: tells how many OSTs shared a bin */
    double total_bytes;
    double step_s; /* the usual time between readings, as far as its intervals show it */
};

struct job_pattern {
    bool heavy;
    int bursts;
    struct pattern pattern; /* if heavy: all but its key, runs, run time, pool and confidence */
};

/* `capacity_bytes_per_s` is one OST's, and says what is heavy. -1 when memory runs out. */
int job_pattern_find(struct job_pattern *result, const struct job_series *series,
                     double capacity_bytes_per_s);

/* Follows one job's bursts through the OSTs' traffic, and times them.
 *
 * A burst's width cannot be read off a busy OST, where it runs into other traffic. But a job that
 * waits for its I/O starts its next burst later by just as much, so the period shows the delay. */
#pragma once

#include <stddef.h>

#include "common/error.h"
#include "statefiles/pattern.h"

/* Reading and writing together. Target t's cell i is at [t * length + i]; NAN is unknown. */
struct run_traffic {
    float *bytes_per_s;
    size_t targets;
    size_t length;
    double step_s;
    size_t first_cell;     /* in which the job starts; at least 1 */
    double least_slowdown; /* as far as the caller knows; or 0 */
};

struct burst_timing {
    int bursts;          /* that were seen; with none, the rest means nothing */
    double burst_s;      /* the mean I/O time of one */
    double period_s;     /* the mean time from one to the next */
    double *target_uses; /* the caller's array: how many of the bursts each target took part in */
};

/* Also takes the job's own bursts out of `traffic`, which leaves what it had to compete with.
 * A job that does not show its pattern has no bursts, and is no failure. */
int burst_timing_measure(struct burst_timing *timing, struct run_traffic *traffic,
                         const struct pattern *pattern, struct error *err);

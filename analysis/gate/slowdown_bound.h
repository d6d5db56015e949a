/* A floor on the slowdown of jobs that ran together, from the bytes that they failed to move.
 *
 * The jobs of a campaign look alike, so a chain of onsets can jump from one job's bursts to
 * another's and miss a delay. But the file system cannot have moved less than they wrote. */
#pragma once

#include <stddef.h>

#include "statefiles/pattern.h"

struct heavy_run {
    const struct pattern *pattern;
    double start_s, end_s;
};

/* All heavy runs, by start. */
struct heavy_runs {
    struct heavy_run *items; /* release with free() */
    size_t count, capacity;
    double longest_s;
};

/* The least slowdown that, if all runs on the file system shared it, makes their patterns add up to
 * the `bytes` that it moved during `window`. 1 if the window's application ran alone. */
double slowdown_lower_bound(const struct heavy_runs *spans, const struct heavy_run *window,
                            double bytes);

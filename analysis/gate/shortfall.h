/* A floor on the slowdown of jobs that ran together, from the bytes that they failed to move.
 *
 * The jobs of a campaign look alike, so a chain of onsets can stray from one job's bursts to
 * another's and miss a delay. But the file system cannot have moved less than they wrote. */
#pragma once

#include <stddef.h>

#include "statefiles/pattern.h"

struct span {
    const struct pattern *pattern;
    double start_s, end_s;
};

/* All heavy runs, by start. */
struct spans {
    struct span *items; /* release with free() */
    size_t count, capacity;
    double longest_s;
};

/* The least slowdown that, if all runs on the file system shared it, squares their patterns with
 * the `bytes` that it moved during `window`. 1 if the window's application ran alone. */
double shortfall_slowdown(const struct spans *spans, const struct span *window, double bytes);

/* Kernel density as R's density() defines it: Gaussian, with the bandwidth nrd0. */
#pragma once

#include <stddef.h>

#define DENSITY_POINTS 512

struct density {
    double bandwidth;
    double x[DENSITY_POINTS]; /* evenly, to three bandwidths beyond the data */
    double y[DENSITY_POINTS];
};

/* `sorted` is ascending and not empty. */
void density_estimate(struct density *density, const double *sorted, size_t count);

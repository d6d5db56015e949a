/* The local outlier factor in the plane (Breunig, Kriegel, Ng and Sander 2000). */
#pragma once

#include <stddef.h>

struct lof_point {
    double x;
    double y;
};

/* Fills `count` factors: near 1 inside a cluster, and greater outside. `neighbours` is from 1 to
 * count - 1. Takes memory for all pairs, so suits small sets. -1 when memory runs out. */
int lof_factors(const struct lof_point *points, size_t count, size_t neighbours, double *factors);

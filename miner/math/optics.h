/* OPTICS density clustering in the plane (Ankerst, Breunig, Kriegel and Sander 1999). */
#pragma once

#include <stddef.h>

#define OPTICS_NOISE (-1)

struct optics_point {
    double x;
    double y;
};

/* One place in the cluster ordering. An undefined distance is INFINITY. */
struct optics_step {
    size_t point;
    double reachability;
    double core_distance;
};

/* Fills `count` steps. A core point has `min_points` within `max_radius`, itself included. Ties go
 * to the lowest index. -1 when memory runs out. */
int optics_order(const struct optics_point *points, size_t count, size_t min_points,
                 double max_radius, struct optics_step *steps);

/* Cuts the ordering at `radius`, at most the `max_radius` that it was made with. Labels each point
 * with its cluster, from 0, or OPTICS_NOISE, and returns the number of clusters. */
int optics_cut(const struct optics_step *steps, size_t count, double radius, int *labels);

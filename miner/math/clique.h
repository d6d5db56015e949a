/* CLIQUE grid clustering (Agrawal and others 1998), as modified in Liu 2016, 4.4.3: density counts
 * samples rather than points, a cluster reaches only to the adjacent units, and a vote leaves it
 * one point of each sample. */
#pragma once

#include <stddef.h>

#define CLIQUE_MAX_SAMPLES 64
#define CLIQUE_NOISE (-1)

struct clique_point {
    double x;
    double y;
    size_t sample; /* below CLIQUE_MAX_SAMPLES */
};

struct clique_grid {
    double width; /* of a unit */
    double height;
    size_t unit_samples;          /* that make a unit dense */
    size_t neighbourhood_samples; /* that make it and its eight neighbours a cluster */
};

/* `points` are sorted by x. Labels each with its cluster, from 0, or CLIQUE_NOISE, and returns the
 * number of clusters. */
int clique_cluster(const struct clique_point *points, size_t count, const struct clique_grid *grid,
                   int *labels);

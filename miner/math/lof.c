/* The local outlier factor in the plane (Breunig, Kriegel, Ng and Sander 2000). */
#include "miner/math/lof.h"

#include <math.h>
#include <stdlib.h>

/* Keeps the density of coinciding points finite. */
#define MIN_REACH 1e-10

struct lof_neighbour {
    double distance;
    size_t point;
};

static int compare_neighbours(const void *left, const void *right)
{
    const struct lof_neighbour *a = left, *b = right;

    if (a->distance != b->distance)
        return a->distance < b->distance ? -1 : 1;
    return (a->point > b->point) - (a->point < b->point);
}

/* Nearest first, and the point itself last. */
static void rank_others(const struct lof_point *points, size_t count, size_t i,
                        struct lof_neighbour *row)
{
    for (size_t j = 0; j < count; j++)
        row[j] =
            (struct lof_neighbour){hypot(points[i].x - points[j].x, points[i].y - points[j].y), j};
    row[i].distance = INFINITY;
    qsort(row, count, sizeof(*row), compare_neighbours);
}

/* The inverse of the local reachability density (definitions 5 and 6). */
static double mean_reach(const struct lof_neighbour *rows, size_t count, size_t neighbours,
                         size_t i)
{
    double sum = 0;

    for (size_t n = 0; n < neighbours; n++) {
        const struct lof_neighbour *other = &rows[i * count + n];

        sum += fmax(other->distance, rows[other->point * count + neighbours - 1].distance);
    }
    return sum / neighbours + MIN_REACH;
}

int lof_factors(const struct lof_point *points, size_t count, size_t neighbours, double *factors)
{
    struct lof_neighbour *rows = calloc(count * count, sizeof(*rows));

    if (!rows)
        return -1;
    for (size_t i = 0; i < count; i++)
        rank_others(points, count, i, &rows[i * count]);
    for (size_t i = 0; i < count; i++) {
        double density = 0;

        for (size_t n = 0; n < neighbours; n++)
            density += 1 / mean_reach(rows, count, neighbours, rows[i * count + n].point);
        factors[i] = density / neighbours * mean_reach(rows, count, neighbours, i);
    }
    free(rows);
    return 0;
}

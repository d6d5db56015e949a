/* OPTICS density clustering in the plane (Ankerst, Breunig, Kriegel and Sander 1999). */
#include "miner/math/optics.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

struct node {
    struct optics_point at;
    size_t point;
    double reachability;
    bool done;
};

struct optics_walk {
    struct node *nodes; /* by x, so that a node's neighbours lie beside it */
    size_t count;
    size_t min_points;
    double max_radius;
    size_t *place; /* of each point among the nodes */
    size_t *seeds; /* nodes that are reached but not done */
    size_t seed_count;
    size_t *near;
    double *squares; /* of the distances to `near` */
    double *scratch;
};

static size_t find_neighbours(struct optics_walk *walk, size_t centre)
{
    const struct node *nodes = walk->nodes;
    struct optics_point at = nodes[centre].at;
    double radius = walk->max_radius;
    size_t first = centre;
    size_t found = 0;

    while (first > 0 && at.x - nodes[first - 1].at.x <= radius)
        first--;
    for (size_t i = first; i < walk->count && nodes[i].at.x - at.x <= radius; i++) {
        double dx = nodes[i].at.x - at.x;
        double dy = nodes[i].at.y - at.y;
        double square = dx * dx + dy * dy;

        walk->near[found] = i;
        walk->squares[found] = walk->scratch[found] = square;
        found += square <= radius * radius;
    }
    return found;
}

static struct optics_step visit(struct optics_walk *walk, size_t centre)
{
    struct node *node = &walk->nodes[centre];
    struct optics_step step = {node->point, node->reachability, INFINITY};
    size_t found = find_neighbours(walk, centre);

    node->done = true;
    if (found < walk->min_points)
        return step;
    step.core_distance = sqrt(gsl_stats_select(walk->scratch, 1, found, walk->min_points - 1));
    for (size_t i = 0; i < found; i++) {
        struct node *other = &walk->nodes[walk->near[i]];

        if (other->done)
            continue;
        if (isinf(other->reachability))
            walk->seeds[walk->seed_count++] = walk->near[i];
        other->reachability =
            fmin(other->reachability, fmax(step.core_distance, sqrt(walk->squares[i])));
    }
    return step;
}

static size_t take_nearest_seed(struct optics_walk *walk)
{
    size_t best = 0;

    for (size_t i = 1; i < walk->seed_count; i++) {
        const struct node *a = &walk->nodes[walk->seeds[i]];
        const struct node *b = &walk->nodes[walk->seeds[best]];

        if (a->reachability < b->reachability ||
            (a->reachability == b->reachability && a->point < b->point))
            best = i;
    }
    size_t seed = walk->seeds[best];
    walk->seeds[best] = walk->seeds[--walk->seed_count];
    return seed;
}

static void walk_all(struct optics_walk *walk, const struct optics_point *points,
                     struct optics_step *steps)
{
    gsl_sort_index(walk->near, &points->x, sizeof(*points) / sizeof(double), walk->count);
    for (size_t i = 0; i < walk->count; i++) {
        size_t point = walk->near[i];

        walk->nodes[i] = (struct node){points[point], point, INFINITY, false};
        walk->place[point] = i;
    }
    for (size_t point = 0; point < walk->count; point++) {
        if (walk->nodes[walk->place[point]].done)
            continue;
        *steps++ = visit(walk, walk->place[point]);
        while (walk->seed_count > 0)
            *steps++ = visit(walk, take_nearest_seed(walk));
    }
}

int optics_order(const struct optics_point *points, size_t count, size_t min_points,
                 double max_radius, struct optics_step *steps)
{
    if (count == 0)
        return 0;

    struct optics_walk walk = {
        .nodes = calloc(count, sizeof(*walk.nodes)),
        .count = count,
        .min_points = min_points ? min_points : 1,
        .max_radius = max_radius,
        .place = calloc(count, sizeof(*walk.place)),
        .seeds = calloc(count, sizeof(*walk.seeds)),
        .near = calloc(count, sizeof(*walk.near)),
        .squares = calloc(count, sizeof(*walk.squares)),
        .scratch = calloc(count, sizeof(*walk.scratch)),
    };
    bool ready =
        walk.nodes && walk.place && walk.seeds && walk.near && walk.squares && walk.scratch;

    if (ready)
        walk_all(&walk, points, steps);
    free(walk.nodes);
    free(walk.place);
    free(walk.seeds);
    free(walk.near);
    free(walk.squares);
    free(walk.scratch);
    return ready ? 0 : -1;
}

int optics_cut(const struct optics_step *steps, size_t count, double radius, int *labels)
{
    int clusters = 0;

    for (size_t i = 0; i < count; i++) {
        if (steps[i].reachability <= radius)
            labels[steps[i].point] = clusters - 1;
        else if (steps[i].core_distance <= radius)
            labels[steps[i].point] = clusters++;
        else
            labels[steps[i].point] = OPTICS_NOISE;
    }
    return clusters;
}

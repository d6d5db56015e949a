/* CLIQUE grid clustering, as modified in Liu 2016, 4.4.3. */
#include "miner/math/clique.h"

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

/* A unit, and the stretch of points that lie in its column or the two beside it. */
struct clique_unit {
    const struct clique_point *points;
    const struct clique_grid *grid;
    int *labels;
    double column, row;
    size_t first, end;
};

static double column_of(const struct clique_unit *unit, size_t i)
{
    return floor(unit->points[i].x / unit->grid->width);
}

static double row_of(const struct clique_unit *unit, size_t i)
{
    return floor(unit->points[i].y / unit->grid->height);
}

/* Whether a point is unclaimed, and at most `reach` units away. */
static bool is_near(const struct clique_unit *unit, size_t i, int reach)
{
    return unit->labels[i] == CLIQUE_NOISE && fabs(column_of(unit, i) - unit->column) <= reach &&
           fabs(row_of(unit, i) - unit->row) <= reach;
}

static size_t density(const struct clique_unit *unit, int reach)
{
    uint64_t samples = 0;

    for (size_t i = unit->first; i < unit->end; i++)
        if (is_near(unit, i, reach))
            samples |= UINT64_C(1) << unit->points[i].sample;
    return __builtin_popcountll(samples);
}

/* To each sample's nearest point in the neighbourhood, measured in units. */
static double total_distance(const struct clique_unit *unit, const struct clique_point *from)
{
    double nearest[CLIQUE_MAX_SAMPLES], sum = 0;

    for (size_t sample = 0; sample < CLIQUE_MAX_SAMPLES; sample++)
        nearest[sample] = NAN;
    for (size_t i = unit->first; i < unit->end; i++) {
        const struct clique_point *to = &unit->points[i];

        if (is_near(unit, i, 1))
            nearest[to->sample] =
                fmin(nearest[to->sample], hypot((to->x - from->x) / unit->grid->width,
                                                (to->y - from->y) / unit->grid->height));
    }
    for (size_t sample = 0; sample < CLIQUE_MAX_SAMPLES; sample++)
        sum += isnan(nearest[sample]) ? 0 : nearest[sample];
    return sum;
}

static void vote(const struct clique_unit *unit, int cluster)
{
    struct {
        bool found;
        size_t point;
        double distance;
    } best[CLIQUE_MAX_SAMPLES] = {0};

    for (size_t i = unit->first; i < unit->end; i++) {
        if (!is_near(unit, i, 1))
            continue;

        size_t sample = unit->points[i].sample;
        double distance = total_distance(unit, &unit->points[i]);
        if (!best[sample].found || distance < best[sample].distance) {
            best[sample].found = true;
            best[sample].point = i;
            best[sample].distance = distance;
        }
    }
    for (size_t sample = 0; sample < CLIQUE_MAX_SAMPLES; sample++)
        if (best[sample].found)
            unit->labels[best[sample].point] = cluster;
}

int clique_cluster(const struct clique_point *points, size_t count, const struct clique_grid *grid,
                   int *labels)
{
    struct clique_unit unit = {.points = points, .grid = grid, .labels = labels};
    int clusters = 0;

    for (size_t i = 0; i < count; i++)
        labels[i] = CLIQUE_NOISE;
    for (size_t i = 0; i < count; i++) {
        unit.column = column_of(&unit, i);
        unit.row = row_of(&unit, i);
        while (column_of(&unit, unit.first) < unit.column - 1)
            unit.first++;
        while (unit.end < count && column_of(&unit, unit.end) <= unit.column + 1)
            unit.end++;
        if (density(&unit, 0) >= grid->unit_samples &&
            density(&unit, 1) >= grid->neighbourhood_samples)
            vote(&unit, clusters++);
    }
    return clusters;
}

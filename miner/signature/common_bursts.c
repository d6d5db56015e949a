/* Finds the bursts that the samples share, and averages them (Liu 2016, 4.4.3 and 4.4.4). */
#include <math.h>
#include <stdlib.h>

#include "miner/math/clique.h"
#include "miner/math/median.h"
#include "miner/signature/waves.h"

#define GAMMA 0.5 /* the share of samples that makes a unit dense */
#define KAPPA 0.9 /* and a neighbourhood */
#define MIN_HEIGHT 0.05
#define MAX_HEIGHT 0.25
#define GRID_SETTINGS 5 /* tried in each dimension */

/* Bursts agree when their volumes and times are this close, the latter as a share of their length.
 */
#define AGREEMENT 0.3
#define AGREEING_SHARE 0.7

struct clique_search {
    const struct prepared *prepared;
    struct waves waves;
    struct clique_point *points;
    int *labels;
    double *previous_s; /* each cluster's latest crest */
};

/* The clustered bursts that overlap the one before them in their cluster. Counting all, as the
 * thesis does, favours a grid so wide that it gathers unrelated bursts. */
static size_t count_clustered(const struct clique_search *search, const struct clique_grid *grid)
{
    size_t count = 0;
    int clusters = clique_cluster(search->points, search->waves.count, grid, search->labels);

    for (int cluster = 0; cluster < clusters; cluster++)
        search->previous_s[cluster] = -INFINITY;
    for (size_t i = 0; i < search->waves.count; i++) {
        const struct wave *wave = &search->waves.items[i];

        if (search->labels[i] == CLIQUE_NOISE)
            continue;
        count += search->previous_s[search->labels[i]] >= (double)wave->start;
        search->previous_s[search->labels[i]] = (double)wave->crest;
    }
    return count;
}

/* The grid that puts most bursts in clusters. Widths go from the mean length of a burst to the mean
 * distance between two. */
static struct clique_grid choose_grid(const struct clique_search *search)
{
    double samples = (double)search->prepared->count, count = (double)search->waves.count;
    double widest = (double)search->prepared->seconds * samples / count, narrowest = 0;
    struct clique_grid grid = {1, 1, (size_t)ceil(GAMMA * samples), (size_t)ceil(KAPPA * samples)};
    struct clique_grid best = grid;
    size_t most = 0;

    for (size_t i = 0; i < search->waves.count; i++)
        narrowest += (double)(search->waves.items[i].end - search->waves.items[i].start) / count;
    for (int w = 0; w < GRID_SETTINGS; w++) {
        for (int h = 0; h < GRID_SETTINGS; h++) {
            grid.width = narrowest + (widest - narrowest) * w / (GRID_SETTINGS - 1);
            grid.height = MIN_HEIGHT + (MAX_HEIGHT - MIN_HEIGHT) * h / (GRID_SETTINGS - 1);

            size_t clustered = count_clustered(search, &grid);
            if (clustered > most || w + h == 0) {
                most = clustered;
                best = grid;
            }
        }
    }
    return best;
}

/* A crest may lie anywhere on a flat top, so the bursts are aligned by their centres. */
static void add_average(struct signature *signature, const struct prepared *prepared,
                        const struct wave *const *members, size_t count)
{
    double centre_s = 0;

    for (size_t m = 0; m < count; m++)
        centre_s += members[m]->centre_s / (double)count;
    for (size_t m = 0; m < count; m++) {
        const struct wave *wave = members[m];
        double shift_s = round(centre_s - wave->centre_s);

        for (size_t i = wave->start; i < wave->end; i++) {
            double at = (double)i + shift_s;

            if (at >= 0 && at < (double)signature->seconds)
                signature->bytes_per_s[(size_t)at] +=
                    prepared->rows[wave->sample][i] / (double)count;
        }
    }
}

/* The cluster's median volume if most of its bursts agree, or else 0. */
static double agreed_volume(const struct wave *const *members, size_t count)
{
    double volumes[SIGNATURE_MAX_RUNS], centres[SIGNATURE_MAX_RUNS], agreeing = 0;

    for (size_t m = 0; m < count; m++) {
        volumes[m] = members[m]->bytes;
        centres[m] = members[m]->centre_s;
    }

    double bytes = median_of(volumes, count), centre_s = median_of(centres, count);
    for (size_t m = 0; m < count; m++)
        agreeing += fabs(members[m]->bytes - bytes) <= AGREEMENT * bytes &&
                    fabs(members[m]->centre_s - centre_s) <=
                        AGREEMENT * (double)(members[m]->end - members[m]->start);
    return agreeing >= fmax(SIGNATURE_MIN_RUNS, AGREEING_SHARE * (double)count) ? bytes : 0;
}

static void generate(struct signature *signature, const struct clique_search *search,
                     double *agreed_bytes)
{
    const struct waves *waves = &search->waves;

    for (size_t i = 0; i < waves->count; i++)
        search->points[i] = (struct clique_point){(double)waves->items[i].crest,
                                                  waves->items[i].likeness, waves->items[i].sample};

    struct clique_grid grid = choose_grid(search);
    int clusters = clique_cluster(search->points, waves->count, &grid, search->labels);
    for (int cluster = 0; cluster < clusters; cluster++) {
        const struct wave *members[SIGNATURE_MAX_RUNS];
        size_t count = 0;

        for (size_t i = 0; i < waves->count; i++)
            if (search->labels[i] == cluster)
                members[count++] = &waves->items[i];
        add_average(signature, search->prepared, members, count);
        *agreed_bytes += agreed_volume(members, count);
    }
    signature->bursts = clusters;
}

int signature_by_clique(struct signature *signature, const struct prepared *prepared,
                        double *agreed_bytes)
{
    struct clique_search search = {.prepared = prepared};
    int rc = waves_find(&search.waves, prepared);

    *agreed_bytes = 0;
    signature->runs_used = prepared->count;
    search.points = calloc(search.waves.count + 1, sizeof(*search.points));
    search.labels = calloc(search.waves.count + 1, sizeof(*search.labels));
    search.previous_s = calloc(search.waves.count + 1, sizeof(*search.previous_s));
    if (!search.points || !search.labels || !search.previous_s ||
        signature_allocate(signature, (double)prepared->seconds) < 0)
        rc = -1;
    if (rc == 0 && search.waves.count > 0)
        generate(signature, &search, agreed_bytes);
    free(search.waves.items);
    free(search.points);
    free(search.labels);
    free(search.previous_s);
    return rc;
}

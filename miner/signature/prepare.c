/* Prepares the samples for comparison (Liu 2016, 4.4.1). */
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#include "miner/math/lof.h"
#include "miner/signature/sample.h"

/* The thesis cuts at the mean factor, which alone would drop runs from a set with no outlier. */
#define MIN_OUTLIER_FACTOR 1.2
/* The thesis's runs differ by less than this. A longer one did more work, and was not just slowed:
 * it is cut rather than squeezed. */
#define MAX_STRETCH 1.1

/* Duration and volume, each in its standard deviations. */
static void place_samples(const struct sample_set *set, struct lof_point *points)
{
    double durations[SIGNATURE_MAX_RUNS], volumes[SIGNATURE_MAX_RUNS] = {0};

    for (size_t i = 0; i < set->count; i++) {
        durations[i] = set->items[i].duration_s;
        for (size_t cell = 0; cell < set->items[i].cells; cell++)
            volumes[i] += set->items[i].bytes_per_s[cell] * set->step_s;
    }

    double duration_sd = fmax(1, gsl_stats_sd(durations, 1, set->count));
    double volume_sd = fmax(1, gsl_stats_sd(volumes, 1, set->count));
    for (size_t i = 0; i < set->count; i++)
        points[i] = (struct lof_point){durations[i] / duration_sd, volumes[i] / volume_sd};
}

static int drop_outliers(const struct sample_set *set, const struct run_sample **kept,
                         size_t *count)
{
    struct lof_point points[SIGNATURE_MAX_RUNS];
    double factors[SIGNATURE_MAX_RUNS];

    place_samples(set, points);
    if (lof_factors(points, set->count, (set->count + 1) / 2, factors) < 0)
        return -1;

    double limit = fmax(MIN_OUTLIER_FACTOR, gsl_stats_mean(factors, 1, set->count));
    *count = 0;
    for (size_t i = 0; i < set->count; i++)
        if (factors[i] <= limit || set->count == SIGNATURE_MIN_RUNS)
            kept[(*count)++] = &set->items[i];
    return 0;
}

/* Granularity refinement: linear between the centres of the cells. */
static double rate_at(const struct run_sample *sample, double step_s, double time_s)
{
    double place = (time_s - sample->first_cell_s) / step_s - 0.5;
    size_t cell = (size_t)fmin(place, (double)sample->cells - 2);
    double share = place - (double)cell;

    return (1 - share) * sample->bytes_per_s[cell] + share * sample->bytes_per_s[cell + 1];
}

/* Duration correction: leaves out seconds at regular intervals. */
static void trim(const struct run_sample *sample, double step_s, double *row, size_t seconds)
{
    double stretch = sample->duration_s / (double)seconds;

    if (stretch > MAX_STRETCH)
        stretch = 1;
    for (size_t i = 0; i < seconds; i++)
        row[i] = rate_at(sample, step_s, floor(((double)i + 0.5) * stretch) + 0.5);
}

static double mean_below(const struct prepared *prepared, double limit)
{
    double sum = 0, count = 0;

    for (size_t row = 0; row < prepared->count; row++) {
        for (size_t i = 0; i < prepared->seconds; i++) {
            if (prepared->rows[row][i] < limit) {
                sum += prepared->rows[row][i];
                count++;
            }
        }
    }
    return count > 0 ? sum / count : limit;
}

static void remove_background(struct prepared *prepared)
{
    double background = mean_below(prepared, mean_below(prepared, INFINITY));

    for (size_t row = 0; row < prepared->count; row++)
        for (size_t i = 0; i < prepared->seconds; i++)
            prepared->rows[row][i] = fmax(0, prepared->rows[row][i] - background);
}

int prepared_make(struct prepared *prepared, const struct sample_set *set)
{
    const struct run_sample *kept[SIGNATURE_MAX_RUNS];
    double shortest_s = SIGNATURE_MAX_SECONDS;

    *prepared = (struct prepared){0};
    if (drop_outliers(set, kept, &prepared->count) < 0)
        return -1;
    for (size_t i = 0; i < prepared->count; i++)
        shortest_s = fmin(shortest_s, kept[i]->duration_s);
    prepared->seconds = (size_t)fmax(1, shortest_s);
    for (size_t i = 0; i < prepared->count; i++) {
        prepared->rows[i] = calloc(prepared->seconds, sizeof(*prepared->rows[i]));
        if (!prepared->rows[i])
            return -1;
        trim(kept[i], set->step_s, prepared->rows[i], prepared->seconds);
    }
    remove_background(prepared);
    return 0;
}

void prepared_release(struct prepared *prepared)
{
    while (prepared->count > 0)
        free(prepared->rows[--prepared->count]);
}

/* Moving averages, divergence regions and what explains them (Lockwood and others 2018). */
#include "analysis/storage/trend.h"

#include <gsl/gsl_cdf.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Averages that differ by rounding alone have not crossed. */
#define ROUNDING 1e-12

/* Section IV-B. */
static void average(struct stretch all, double window_s, double *means)
{
    size_t first = 0, end = 0;
    long double sum = 0;

    for (size_t i = 0; i < all.count; i++) {
        double time_s = all.items[i].time_s;

        while (end < all.count && all.items[end].time_s - time_s < window_s / 2)
            sum += all.items[end++].value;
        while (time_s - all.items[first].time_s > window_s / 2)
            sum -= all.items[first++].value;
        means[i] = (double)(sum / (long double)(end - first));
    }
}

bool trend_is_above(const struct trend *trend, size_t i)
{
    return trend->short_means[i] >
           trend->long_means[i] + ROUNDING * fmax(1, fabs(trend->long_means[i]));
}

int trend_make(struct trend *trend, struct stretch all, double short_s, double long_s,
               struct error *err)
{
    *trend = (struct trend){all, calloc(all.count + 1, sizeof(double)),
                            calloc(all.count + 1, sizeof(double)),
                            calloc(all.count + 1, sizeof(size_t)), 0};
    if (!trend->short_means || !trend->long_means || !trend->crossovers)
        return error_no_memory(err);
    average(all, short_s, trend->short_means);
    average(all, long_s, trend->long_means);
    for (size_t i = 1; i < all.count; i++)
        if (trend_is_above(trend, i) != trend_is_above(trend, i - 1))
            trend->crossovers[trend->crossover_count++] = i;
    return 0;
}

void trend_release(struct trend *trend)
{
    free(trend->short_means);
    free(trend->long_means);
    free(trend->crossovers);
    *trend = (struct trend){0};
}

struct stretch trend_region(const struct trend *trend, size_t k)
{
    return (struct stretch){trend->all.items + trend->crossovers[k],
                            trend->crossovers[k + 1] - trend->crossovers[k]};
}

double stretch_mean(struct stretch stretch)
{
    double sum = 0;

    for (size_t i = 0; i < stretch.count; i++)
        sum += stretch.items[i].value;
    return sum / (double)stretch.count;
}

const struct observation *stretch_least(struct stretch stretch)
{
    const struct observation *least = stretch.items;

    for (size_t i = 1; i < stretch.count; i++)
        if (stretch.items[i].value < least->value)
            least = &stretch.items[i];
    return least;
}

/* Section V-A, by Welford's updates, which skip missing values without a copy. */
struct correlation stretch_correlate(struct stretch stretch, size_t attribute)
{
    struct correlation result = {NAN, NAN, 0};
    double mean_x = 0, mean_y = 0, xx = 0, yy = 0, xy = 0;

    for (size_t i = 0; i < stretch.count; i++) {
        double x = stretch.items[i].attributes[attribute], y = stretch.items[i].value;
        double dx = x - mean_x, dy = y - mean_y;

        if (isnan(x))
            continue;
        mean_x += dx / (double)++result.count;
        mean_y += dy / (double)result.count;
        xx += dx * (x - mean_x);
        yy += dy * (y - mean_y);
        xy += dx * (y - mean_y);
    }
    if (result.count < 3 || !(xx * yy > 0) || !isfinite(xx * yy))
        return result;
    result.r = fmax(-1, fmin(1, xy / sqrt(xx * yy)));
    result.p = gsl_cdf_beta_P(1 - result.r * result.r, ((double)result.count - 2) / 2, 0.5);
    return result;
}

bool stretch_blames(struct stretch stretch, size_t attribute, const char *name, double *p)
{
    double sign = strncmp(name, "cf_", 3) == 0 ? -1 : 1, worst = -INFINITY, ties = 0, known = 0;

    for (size_t i = 0; i < stretch.count; i++) {
        double badness = sign * stretch.items[i].attributes[attribute];

        known += !isnan(badness);
        ties = badness > worst ? 1 : ties + (badness == worst);
        worst = fmax(worst, badness);
    }
    *p = known > 0 ? ties / known : NAN;
    return *p < TREND_MAX_TRANSIENT_P &&
           sign * stretch_least(stretch)->attributes[attribute] == worst;
}

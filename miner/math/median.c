/* Medians. */
#include "miner/math/median.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

double median_of(double *values, size_t count)
{
    return count ? gsl_stats_median(values, 1, count) : NAN;
}

double median_by_mass(double *values, size_t count)
{
    if (count == 0)
        return NAN;

    double remaining = gsl_stats_mean(values, 1, count) * (double)count / 2;
    size_t i = count - 1;

    gsl_sort(values, 1, count);
    for (; i > 0 && values[i] < remaining; i--)
        remaining -= values[i];
    return values[i];
}

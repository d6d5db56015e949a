/* Kernel density as R's density() defines it. */
#include "miner/math/density.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

#define MARGIN 3 /* these two in bandwidths */
#define REACH 8

/* Silverman 1986, equation 3.31. Where the values are all equal, any narrow kernel will do. */
static double bandwidth(const double *sorted, size_t count)
{
    double sd = count > 1 ? gsl_stats_sd(sorted, 1, count) : 0;
    double quartiles = gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.75) -
                       gsl_stats_quantile_from_sorted_data(sorted, 1, count, 0.25);
    double spread = quartiles > 0 ? fmin(sd, quartiles / 1.34) : sd;

    return 0.9 * (spread > 0 ? spread : 0.01) * pow((double)count, -0.2);
}

void density_estimate(struct density *density, const double *sorted, size_t count)
{
    double width = bandwidth(sorted, count), from = sorted[0] - MARGIN * width;
    double step = (sorted[count - 1] + MARGIN * width - from) / (DENSITY_POINTS - 1);
    /* A kernel narrower than the grid could fall between its points. */
    double kernel = fmax(width, step / 2);
    size_t first = 0;

    density->bandwidth = width;
    for (int point = 0; point < DENSITY_POINTS; point++) {
        double x = from + point * step, sum = 0;

        while (first < count && sorted[first] < x - REACH * kernel)
            first++;
        for (size_t i = first; i < count && sorted[i] <= x + REACH * kernel; i++)
            sum += exp(-pow((sorted[i] - x) / kernel, 2) / 2);
        density->x[point] = x;
        density->y[point] = sum / ((double)count * kernel * sqrt(2 * M_PI));
    }
}

/* Classes of durations, their outliers, and models of them (Kunkel 2015, section 4). */
#include "analysis/storage/latency.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdlib.h>

#define CUTOFF 0.05   /* of the last peak (4.1) */
#define MIN_PEAK 0.05 /* of the highest; else each outlier would be a class */
#define MIN_DIP 0.8   /* of the lower peak, to part two classes */
#define MAX_PURGED 0.05

/* Fills in the classes' peaks and inner bounds. Returns the last peak's place. */
static int find_peaks(struct latency_classes *classes)
{
    const double *x = classes->density.x, *y = classes->density.y;
    double highest = 0;
    int peak = -1, trough = 0;

    for (int i = 0; i < DENSITY_POINTS; i++)
        highest = fmax(highest, y[i]);
    for (int i = 0; i < DENSITY_POINTS; i++) {
        trough = y[i] < y[trough] ? i : trough;
        if (y[i] < MIN_PEAK * highest || (i > 0 && y[i] <= y[i - 1]) ||
            (i + 1 < DENSITY_POINTS && y[i] < y[i + 1]))
            continue;
        if (peak < 0) {
            classes->count = 1;
        } else if (y[trough] < MIN_DIP * fmin(y[i], y[peak]) &&
                   classes->count < LATENCY_MAX_CLASSES) {
            classes->items[classes->count++ - 1].to_s = pow(10, x[trough]);
        } else if (y[i] <= y[peak]) {
            continue;
        }
        peak = trough = i;
        classes->items[classes->count - 1].typical_s = pow(10, x[i]);
    }
    return peak;
}

void latency_classify(struct latency_classes *classes, double *seconds, size_t count)
{
    const double *y = classes->density.y;
    size_t at = 0;

    *classes = (struct latency_classes){.count = 1};
    for (size_t i = 0; i < count; i++)
        seconds[i] = log10(seconds[i]);
    gsl_sort(seconds, 1, count);
    density_estimate(&classes->density, seconds, count);

    int peak = (int)fmax(0, find_peaks(classes)), end = peak;
    while (end + 1 < DENSITY_POINTS && y[end] >= CUTOFF * y[peak])
        end++;
    classes->items[classes->count - 1].to_s = classes->cutoff_s = pow(10, classes->density.x[end]);
    for (size_t c = 0; c < classes->count; c++)
        for (; at < count && seconds[at] <= log10(classes->items[c].to_s); at++)
            classes->items[c].count++;
    classes->outliers = count - at;
}

/* Least squares of the relative errors, since the sizes span many powers of two. */
struct latency_model latency_fit(const double *bytes, const double *cutoffs_s, size_t count)
{
    double weights = 0, mean_x = 0, mean_y = 0, xx = 0, xy = 0;

    if (count == 1 && bytes[0] > LATENCY_PAGE_BYTES)
        return (struct latency_model){0, cutoffs_s[0] / bytes[0]};
    for (size_t i = 0; i < count; i++) {
        double weight = 1 / (cutoffs_s[i] * cutoffs_s[i]), dx = bytes[i] - mean_x;

        weights += weight;
        mean_x += dx * weight / weights;
        mean_y += (cutoffs_s[i] - mean_y) * weight / weights;
        xx += weight * dx * (bytes[i] - mean_x);
        xy += weight * dx * (cutoffs_s[i] - mean_y);
    }

    double slope = count > 1 ? xy / xx : 0;
    return (struct latency_model){mean_y - slope * mean_x, slope};
}

int latency_max_slowdown(const struct slowdowns *runs, double *max_slowdown, struct error *err)
{
    double *values = calloc(runs->count + 1, sizeof(*values));
    struct latency_classes classes;
    size_t count = 0;

    *max_slowdown = 0;
    if (!values)
        return error_no_memory(err);
    for (size_t i = 0; i < runs->count; i++)
        if (runs->runs[i].bursts > 0)
            values[count++] = runs->runs[i].slowdown;
    if (count > 0) {
        latency_classify(&classes, values, count);

        double last_kept = values[count - 1 - (size_t)(MAX_PURGED * (double)count)];
        *max_slowdown = fmax(classes.cutoff_s, pow(10, last_kept + 1e-9));
    }
    free(values);
    return 0;
}

/* Spreads intervals over bins. */
#include "miner/demand/rate_series.h"

#include <math.h>
#include <stdlib.h>

#include "miner/math/median.h"

int rate_series_init(struct rate_series *series, double from_s, double to_s, struct error *err)
{
    double span_s = fmax(1, to_s - from_s);

    series->start_s = floor(from_s / RATE_SERIES_FINEST_S) * RATE_SERIES_FINEST_S;
    series->step_s =
        RATE_SERIES_FINEST_S * ceil(span_s / RATE_SERIES_FINEST_S / RATE_SERIES_MAX_BINS);
    series->length = (size_t)ceil((from_s + span_s - series->start_s) / series->step_s);
    series->rates = calloc(series->length, sizeof *series->rates);
    series->covered_s = calloc(series->length, sizeof *series->covered_s);
    return series->rates && series->covered_s ? 0 : error_no_memory(err);
}

void rate_series_release(struct rate_series *series)
{
    free(series->rates);
    free(series->covered_s);
    *series = (struct rate_series){0};
}

double rate_series_place(const struct rate_series *series, double time_s)
{
    double place = (time_s - series->start_s) / series->step_s, end = (double)series->length;

    return place < 0 ? 0 : place < end ? place : end;
}

void rate_series_add(struct rate_series *series, double from_s, double to_s, double per_s)
{
    double from = rate_series_place(series, from_s), to = rate_series_place(series, to_s);

    for (size_t bin = (size_t)from; (double)bin < to; bin++) {
        double inside_s = (fmin(to, (double)bin + 1) - fmax(from, (double)bin)) * series->step_s;

        series->rates[bin] += per_s * inside_s;
        series->covered_s[bin] += inside_s;
    }
}

int rate_series_finish(struct rate_series *series, struct error *err)
{
    double *covers_s = calloc(series->length, sizeof *covers_s);
    size_t count = 0;

    if (!covers_s)
        return error_no_memory(err);
    for (size_t bin = 0; bin < series->length; bin++)
        if (series->covered_s[bin] > 0)
            covers_s[count++] = series->covered_s[bin];

    double usual_s = median_of(covers_s, count);

    for (size_t bin = 0; bin < series->length; bin++) {
        double cover = series->covered_s[bin] / usual_s;

        series->rates[bin] =
            cover > 0.5 ? series->rates[bin] / series->step_s / fmin(1, cover) : NAN;
    }
    free(covers_s);
    return 0;
}

static double sum_until(const struct rate_series *series, const double *sums, double time_s)
{
    double place = rate_series_place(series, time_s);
    size_t bin = (size_t)place;

    return bin == series->length ? sums[bin]
                                 : sums[bin] + (place - (double)bin) * (sums[bin + 1] - sums[bin]);
}

double rate_series_sum(const struct rate_series *series, const double *sums, double from_s,
                       double to_s)
{
    return sum_until(series, sums, to_s) - sum_until(series, sums, from_s);
}

/* One file system's total rate, of bytes or of operations, in bins of equal length. */
#pragma once

#include <stddef.h>

#include "common/error.h"

#define RATE_SERIES_FINEST_S 60
#define RATE_SERIES_MAX_BINS 16384 /* a longer history gets longer bins */

struct rate_series {
    double start_s;
    double step_s;
    size_t length;
    double *rates;     /* NAN where unknown */
    double *covered_s; /* until it is finished: the time of all targets that each bin has */
};

/* Release `series` after a failure too. */
int rate_series_init(struct rate_series *series, double from_s, double to_s, struct error *err);
void rate_series_release(struct rate_series *series);

/* Adds the rate of one target, or of all, during [from_s, to_s). */
void rate_series_add(struct rate_series *series, double from_s, double to_s, double per_s);

/* Makes rates of what was added. A bin with half of the usual cover or less is unknown. */
int rate_series_finish(struct rate_series *series, struct error *err);

/* A time in bins from the start, kept within the series. */
double rate_series_place(const struct rate_series *series, double time_s);

/* The sum of some values over [from_s, to_s), where sums[i] is that of their first i bins. */
double rate_series_sum(const struct rate_series *series, const double *sums, double from_s,
                       double to_s);

/* When the storage's current regime began: the last lasting change of its performance. */
#pragma once

#include "analysis/storage/trend.h"

/* A change is not seen until it has lasted this long. */
#define REGIME_MIN_S (TREND_SHORT_S / 2)

/* 0 if there has been no change. */
int regime_of_group(struct stretch group, double *start_s, struct error *err);

/* The latest of any group, whose values are fractions of the peak; 0 if there is none. */
int regime_find(const struct observations *set, double *start_s, struct error *err);

int regime_of_runs(const struct slowdowns *runs, double *start_s, struct error *err);

/* Of all targets together: one slow OST is a straggler, and no new regime. */
int regime_of_probes(struct kb *kb, double *start_s, struct error *err);

/* Chooses the terms of a regression. Only applications whose rate is clearly positive are kept, so
 * most names cost next to nothing. */
#pragma once

#include "miner/demand/regression.h"

/* Release `fit` after a failure too. It has no terms if the series is all zero or unknown. */
int stepwise_fit(struct regression *fit, const struct run_log *log,
                 const struct rate_series *series, struct error *err);
void stepwise_release(struct regression *fit);

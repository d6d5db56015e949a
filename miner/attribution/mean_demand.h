/* Each application's mean rate on one file system, whatever the shape of its I/O. */
#pragma once

#include "miner/attribution/report.h"
#include "miner/demand/estimate.h"

/* Starts zeroed. */
struct mean_demands {
    struct estimates of[EVENT_KNOWN]; /* for the kinds from EVENT_TOTAL on */
    struct footprints *footprints;
};

/* Release `demands` after a failure too. */
int mean_demands_estimate(struct mean_demands *demands, const struct miner_input *input,
                          const struct events *events, struct error *err);
void mean_demands_release(struct mean_demands *demands);

/* `detection` has what the application's bursts showed. That stays only if their mean agrees
 * with the estimate; otherwise, or if they showed nothing, the pattern is steady at the estimate.
 */
void mean_demand_apply(const struct mean_demands *demands, const struct attributed *found,
                       size_t app, struct detection *detection);

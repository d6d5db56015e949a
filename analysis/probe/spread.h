/* The distribution of bandwidth in each kind of burst on each target. */
#pragma once

#include "common/records.h"

struct spread {
    struct probe_sample kind; /* its first sample */
    size_t samples;
    double least, lower_quartile, median, upper_quartile, most; /* bytes per second */
};

/* Sorts `samples`, and returns their spreads by kind of burst, then target. Free it. NULL when
 * memory runs out. */
struct spread *spreads_of(struct probe_sample *samples, size_t count, size_t *spread_count);

double probe_bytes_per_s(const struct probe_sample *sample);

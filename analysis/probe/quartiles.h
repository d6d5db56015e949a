/* The distribution of bandwidth in each kind of burst on each target. */
#pragma once

#include "common/records.h"

struct probe_quartiles {
    struct probe_sample kind; /* its first sample */
    size_t samples;
    double least, lower_quartile, median, upper_quartile, most; /* bytes per second */
};

/* Sorts `samples`, and returns their quartiles by kind of burst, then target. Free it. NULL when
 * memory runs out. */
struct probe_quartiles *probe_quartiles_of(struct probe_sample *samples, size_t count,
                                           size_t *group_count);

double probe_bytes_per_s(const struct probe_sample *sample);

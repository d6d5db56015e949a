/* The stored probes as one figure for each target and step of time. */
#pragma once

#include "knowledgebase/kb.h"

struct probe_level {
    const char *target;
    double time_s; /* of the step's first burst on any target */
    double share; /* the mean of its bursts' bandwidths, each over the target's best of that kind */
};

typedef int probe_level_fn(void *arg, const struct probe_level *level, struct error *err);

/* Visits them oldest first, in memory that does not grow with the number of bursts. */
int probe_levels_each(struct kb *kb, double step_s, probe_level_fn *visit, void *arg,
                      struct error *err);

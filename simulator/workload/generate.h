/* The seeded generator of workloads, and its scenarios. */
#pragma once

#include "simulator/workload/workload.h"

/* The first is the default. A NULL name ends them. */
extern const struct scenario scenarios[];

/* One seed is one site. */
struct workload *workload_generate(const struct scenario *scenario, uint64_t seed,
                                   enum workload_part part, struct error *err);

/* Classes of durations, their outliers, and models of them (Kunkel 2015, section 4). */
#pragma once

#include "analysis/gate/slowdown.h"
#include "miner/math/density.h"

#define LATENCY_MAX_CLASSES 16
#define LATENCY_PAGE_BYTES 4096

struct latency_class {
    double typical_s; /* at its peak */
    double to_s;      /* the last class ends at the cut-off */
    size_t count;
};

struct latency_classes {
    struct density density; /* of log10 seconds */
    struct latency_class items[LATENCY_MAX_CLASSES];
    size_t count;
    double cutoff_s;
    size_t outliers;
};

/* `seconds` are positive and not empty. Replaces them by their sorted logarithms. */
void latency_classify(struct latency_classes *classes, double *seconds, size_t count);

/* The cut-off as a line in the size. */
struct latency_model {
    double intercept_s, s_per_byte;
};

/* Through the cut-offs of one or more sizes, all on one side of the page size. */
struct latency_model latency_fit(const double *bytes, const double *cutoffs_s, size_t count);

/* The slowdown beyond which a run is an outlier; 0 if there are no timed runs. At most one run in
 * twenty is beyond it, since contention has a long tail that calibration must see. */
int latency_max_slowdown(const struct slowdowns *runs, double *max_slowdown, struct error *err);

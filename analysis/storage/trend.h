/* Moving averages, divergence regions and what explains them (Lockwood and others 2018). */
#pragma once

#include "analysis/storage/observations.h"

#define TREND_SHORT_S (14 * 86400.0)
#define TREND_LONG_S (49 * 86400.0)
#define TREND_MAX_TRANSIENT_P 0.1

/* Consecutive observations of one group. */
struct stretch {
    const struct observation *items;
    size_t count;
};

struct trend {
    struct stretch all;
    double *short_means, *long_means; /* at each observation, over [t - w/2, t + w/2) */
    size_t *crossovers;               /* where "short above long" changes */
    size_t crossover_count;
};

/* `long_s` may be INFINITY, for the overall mean. Release `trend` after a failure too. */
int trend_make(struct trend *trend, struct stretch all, double short_s, double long_s,
               struct error *err);
void trend_release(struct trend *trend);

bool trend_is_above(const struct trend *trend, size_t i);

/* From crossover k up to the next, whose observation is just past the stretch. */
struct stretch trend_region(const struct trend *trend, size_t k);

double stretch_mean(struct stretch stretch);
const struct observation *stretch_least(struct stretch stretch);

/* Pearson's, with its two-sided p-value; both NAN under three pairs or without variation. */
struct correlation {
    double r, p;
    size_t count;
};

struct correlation stretch_correlate(struct stretch stretch, size_t attribute);

/* Whether an attribute is at its worst on the least observation (V-C). The worst is the least for
 * a coverage factor, named cf_*, and else the greatest. *p is the chance of that, or NAN. */
bool stretch_blames(struct stretch stretch, size_t attribute, const char *name, double *p);

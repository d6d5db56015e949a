/*
 * Explains a file system's total rate by the jobs that run. The model is
 *
 *     demand = a slow baseline + the sum over applications of (rate of one job * jobs running)
 *     total  = demand / sqrt(1 + (saturation * demand)^2)
 *
 * fitted by weighted least squares. Quiet times weigh most, since their noise is least.
 */
#pragma once

#include "miner/demand/rate_series.h"
#include "miner/runs.h"

#define REGRESSION_MAX_TERMS 512 /* those that explain most get in first */
#define REGRESSION_SCALES 12
/* The baseline is linear between knots at least this far apart. */
#define REGRESSION_KNOT_S (12 * 3600.0)

struct term {
    const struct app_runs *app; /* NULL for a part of the baseline */
    float *jobs;                /* running in each bin */
    double job_s;               /* the mean length of one */
    double rate;                /* of one job, as demand */
    double error;               /* its standard error */
};

/* Of each application of the log: the number of its jobs that run, over the series' bins. */
struct job_moments {
    float sum;
    float spread; /* the sum of its squared distances from the mean */
};

struct regression {
    const struct run_log *log;
    const struct rate_series *series;
    struct job_moments *moments;
    struct term terms[REGRESSION_MAX_TERMS];
    size_t count;
    size_t known; /* bins of the series */
    double mean;  /* of those */
    double saturation;
    /* One for each bin; an unknown bin has no weight. */
    double *demand;
    double *profile;   /* what is known to come early or late in jobs, rather than evenly */
    double *residuals; /* as demand */
    double *weights;
    /* One more than there are bins: running sums for rate_series_sum. */
    double *weight_sums;
    double *residual_sums; /* weighted */
    /* Of a mean over 1, 2, 4... bins, times its weight. It grows where the noise is correlated. */
    double variances[REGRESSION_SCALES];
};

/* Sets the residuals, the weights and the noise from the demand. */
void regression_linearise(struct regression *fit);

/* Updates the running sums after a change of the residuals. */
void regression_sum_residuals(struct regression *fit);

/* Solves for the terms' rates and errors. -1 when memory runs out. */
int regression_refit(struct regression *fit);

/* Fits the saturation and the profile anew. Refit afterwards. */
void regression_reshape(struct regression *fit);

/* NULL if the application is none. */
const struct term *regression_term(const struct regression *fit, const struct app_runs *app);

/* Divided by the weight of a span of this length, the variance of its mean residual. */
double regression_variance(const struct regression *fit, double length_s);

/* What a demand moves on an otherwise idle file system. */
double regression_delivered(const struct regression *fit, double demand);

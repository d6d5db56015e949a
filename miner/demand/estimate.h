/* Each application's mean rate, from how a file system's total rises with its jobs. */
#pragma once

#include "common/settings.h"
#include "miner/demand/rate_series.h"
#include "miner/runs.h"

/* In rising order of success. */
enum estimate_outcome {
    ESTIMATE_UNSUPPORTED, /* too few of its runs show it */
    ESTIMATE_NO_RISE,     /* the total does not rise as its jobs start */
    ESTIMATE_NO_FALL,     /* or fall as they end */
    ESTIMATE_CHANCE,
    ESTIMATE_AMBIGUOUS, /* another application runs at much the same times */
    ESTIMATE_ACCEPTED,
};

struct estimate {
    size_t app; /* in the run log */
    enum estimate_outcome outcome;
    double rate;   /* of one job, without contention, in the runs that have it */
    double error;  /* its standard error */
    double jobs;   /* that run at once, while any does */
    double chance; /* of so high a rate, if it had none */
    double confidence;
    int examined_runs;   /* its newest jobs that do not overlap, and change how many run */
    int supporting_runs; /* those that show the rate */
    int absent_runs;     /* those that probably lack it */
    int quiet_runs;      /* of those, the ones that surely do */
    size_t other;        /* if ambiguous */
};

/* Only of applications whose rate may be above zero. Starts zeroed; free the items. */
struct estimates {
    struct estimate *items;
    size_t count;
};

/* Of its rate, what a run must have to show it: in a total, and in a series without bursts. */
#define ESTIMATE_SHOWN_SHARE 0.3
#define ESTIMATE_SHOWN_EVENLY 0.7

int estimates_make(struct estimates *estimates, const struct run_log *log,
                   const struct miner_settings *settings, const struct rate_series *series,
                   double shown_share, struct error *err);

/* NULL if it has none. */
const struct estimate *estimates_find(const struct estimates *estimates, size_t app);

/* Appends lines to `text` that begin with `what`, the rate in words. */
void estimate_explain(const struct estimate *estimate, const struct run_log *log, const char *what,
                      char *text, size_t size);

/* What the gate would have known of each run at its start, from the runs that had ended by then.
 * Mined patterns and pins are left out: they were made with later runs in view. */
#pragma once

#include "common/settings.h"
#include "knowledgebase/ended_jobs.h"
#include "statefiles/pattern.h"

/* A run is heavy from this many times the rate at which a forecast is, and innocent below that rate
 * over this. Between the two, either answer is fair. */
#define BACKTEST_MARGIN 2

/* A run is flagged if its forecast was heavy, so that the gate would have weighed it. */
struct backtest_figures {
    size_t jobs;
    size_t measured_jobs; /* whose I/O is known; the rest below count only these */
    size_t heavy_jobs, flagged_heavy_jobs;
    double heavy_bytes, flagged_heavy_bytes;
    size_t innocent_jobs, flagged_innocent_jobs;
};

struct backtest {
    struct backtest_figures all;
    struct backtest_figures by_basis[BASIS_UNKNOWN]; /* history, similar and none have jobs */
    double heavy_bytes_per_s; /* from which a forecast is heavy, on the default file system */
};

typedef void backtest_visit_fn(void *arg, const struct ended_run *run,
                               const struct pattern *forecast);

/* `visit`, which may be NULL, sees every ended run in order of start. */
int backtest_run(struct kb *kb, const struct settings *settings, backtest_visit_fn *visit,
                 void *arg, struct backtest *result, struct error *err);

/* NAN if unknown. */
double backtest_bytes_per_s(const struct ended_run *run);

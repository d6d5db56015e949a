/* What a file system served, against what the jobs account for, step by step. */
#pragma once

#include "knowledgebase/traffic.h"

enum balance_series {
    BALANCE_SERVED,
    BALANCE_CERTAIN, /* by patterns and job_stats */
    BALANCE_CLAIMED, /* by sacct, which counts pipes and cache hits too */
    BALANCE_SERIES,
};

struct traffic_balance {
    double from_s, step_s;
    size_t steps;
    double *bytes_per_s[BALANCE_SERIES]; /* the served is NAN where it is unknown */
    double *credible; /* a running sum of the share of the claims that was served */
};

struct traffic_totals {
    double known_s;
    double served_bytes, unexplained_bytes;
    double peak_bytes_per_s; /* served, in one step */
};

/* For [from_s, to_s): with nothing known of what was served, or with the file system's counters.
 * Release it after a failure too. */
int traffic_balance_create(struct traffic_balance *balance, double from_s, double to_s,
                           struct error *err);
int traffic_balance_read(struct traffic_balance *balance, struct kb *kb,
                         const struct kb_filesystem *filesystem, double from_s, double to_s,
                         struct error *err);
void traffic_balance_release(struct traffic_balance *balance);

/* Spreads a job's bytes evenly over its run. */
void traffic_balance_add(struct traffic_balance *balance, enum balance_series series,
                         double start_s, double end_s, double bytes);

/* Call it once, after the last job was added and before the functions below. */
struct traffic_totals traffic_balance_close(struct traffic_balance *balance);

/* The share of a job's claimed bytes for which the servers' counters leave room. */
double traffic_balance_credible(const struct traffic_balance *balance, double start_s,
                                double end_s);

/* For how long more than `bytes_per_s` was served that no job accounts for. */
double traffic_balance_unexplained_s(const struct traffic_balance *balance, double bytes_per_s);

/* A quantile of the rate that the jobs account for, over the steps in which they move anything.
 * Only release the balance afterwards. */
double traffic_balance_demand(struct traffic_balance *balance, double quantile);

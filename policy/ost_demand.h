/* A job's I/O as the default rule models it, and what slow I/O costs the job. */
#pragma once

#include <stddef.h>

#include "statefiles/pattern.h"

/* Rates are shares of one OST's capacity. An invalid pattern gives zeros. */
struct ost_demand {
    double osts;     /* that it uses at once */
    double rate;     /* on each of them while it is active; at most 1 */
    double duty;     /* the share of time that it is active */
    double period_s; /* 0 if its bursts cannot be timed */
    double burst_s;
    double lead_s;       /* from the job's start to the middle of its first burst */
    double startup_rate; /* on each of its OSTs, for the first startup_s */
    double startup_s;
};

struct ost_demand ost_demand_of(const struct pattern *pattern, size_t pool_osts,
                                double ost_bytes_per_s);

/* Gives bursts of unknown period a likely one, so that jobs which start together are spread. */
void ost_demand_assume_period(struct ost_demand *demand, double period_s);

/* How long a job is expected to run; `limit_s` is 0 if it has no time limit. */
double expected_run_s(const struct pattern *pattern, double limit_s);

/* The share by which the job's run time grows when its I/O takes `slowdown` times as long, if
 * its nodes can hold `buffer_bytes` of output between them. */
double ost_demand_stall_share(const struct ost_demand *demand, const struct pattern *pattern,
                              double buffer_bytes, double slowdown);

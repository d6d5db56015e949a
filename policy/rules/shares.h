/* How the budget is divided between users and accounts. `own` is the job's share of each resource;
 * 0 for one that it does not wait for. */
#pragma once

#include "policy/pool_load.h"

/* True if the job would take its user or account over a cap, with the figures in the decision.
 * `whole` is the load of its whole file system. */
bool shares_over_cap(const struct pool_load *whole, const struct policy_settings *policy,
                     const struct gate_job *job, const double own[RESOURCES],
                     struct decision *decision);

/* True if room must be left for the waiting job of a user who has less of the budget. */
bool shares_must_yield(const struct pool_load *pool, const struct gate_job *job,
                       const double own[RESOURCES], struct decision *decision);

/* Asking iogated for a throttle, or for its end. */
#pragma once

#include "policy/throttle.h"
#include "readers/config.h"

/* Fills in who asks, and the job's user, name and running ids from squeue. Free jobs->ids. */
int throttle_find_jobs(struct throttle_request *request, struct throttled_jobs *jobs,
                       struct error *err);

/* The mean size of the jobs' bulk requests in the last minutes, by job_stats; 0 if not known. */
double throttle_request_bytes(const struct config *config, const struct throttled_jobs *jobs);

/* How many servers are configured for the service. */
size_t throttle_server_count(const struct settings *settings, enum tbf_service service);

/* Records the request in place of any other for that job, and waits for iogated's first answer.
 * Fails, and withdraws it, if iogated does not run or no server takes it. */
int throttle_submit(const char *state_dir, struct throttle_request *request,
                    struct throttle_outcome *outcome, struct error *err);

/* Ends a job's throttles, those of its tasks too, and waits for iogated. `left` gets the rules that
 * servers may still have; release it. */
int throttle_stop(const char *state_dir, uint32_t job_id, uint32_t task_id,
                  struct throttle_status *left, struct error *err);

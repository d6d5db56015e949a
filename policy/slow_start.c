/* Slow start. */
#include "policy/slow_start.h"

#include <math.h>

/* At first this many jobs may run, or as many as have this many nodes. */
#define FIRST_JOBS 4.0
#define FIRST_NODES 32.0
/* It doubles up to this many, and no further: a first burst can take minutes, and a job that has
 * started cannot be called back. Evenly, so that no two jobs start, and burst, together. */
#define LAST_JOBS 16.0

double slow_start_wait_s(const struct campaign *campaign, const struct gate_job *job,
                         const struct policy_settings *policy, double now_s)
{
    double first = fmax(1, fmin(FIRST_JOBS, floor(FIRST_NODES / job_nodes(job)))), step;

    if (!campaign || campaign->running < first || !pattern_is_unknown(job->pattern))
        return 0;
    step = fmin(1, log2((campaign->running + 1) / first) / log2(LAST_JOBS / first));
    return fmax(0, fmin(campaign->first_start_s, now_s) + step * policy->slow_start_s - now_s);
}

/* A job as the gate is told of it. */
#pragma once

#include <stdint.h>

#include "statefiles/pattern.h"

/* Nothing is kept by pointer. */
struct gate_job {
    uint32_t id;
    uint32_t group_id;             /* the id of its array or heterogeneous job; else `id` */
    uint64_t campaign;             /* from campaign_key(); 0: its group is a campaign of its own */
    const struct pattern *pattern; /* its demand before any of its campaign was measured */
    double limit_s;                /* its time limit; 0 if it has none */
    double first_delayed_s;        /* if known from before a restart; else 0 */
    const char *exemption; /* why Slurm cannot let it wait, whatever the settings; or NULL */
    uint32_t nodes;        /* that it would start on; 0: its pattern's */
    uint32_t tasks;        /* of its array that are pending in this record; 0 counts as 1 */
    uint32_t task_id;      /* with is_task: the task that would start */
    uint32_t queued_nodes; /* that other users' jobs wait for in its partition, not for the gate */
    /* For the site's exemptions, roll-out and caps, spelled as in the settings. Each may be NULL.
     * The partition is the one that it would start in, not the list that it asked for. */
    const char *user, *qos, *partition, *account, *reservation;
    bool is_task;
    bool interactive;  /* it has no batch script */
    double deadline_s; /* by when it must end; 0 if it has none */
    bool drained;      /* it is wide (policy.wide_share), and nodes were kept idle for it */
    bool declared;     /* its pattern is only its owner's word */
};

static inline uint64_t job_campaign(const struct gate_job *job)
{
    return job->campaign ? job->campaign : job->group_id;
}

static inline uint32_t job_nodes(const struct gate_job *job)
{
    return job->nodes ? job->nodes : job->pattern->key.nodes;
}

/* Nothing is known of its program, though perhaps of its user's others. */
static inline bool pattern_is_unknown(const struct pattern *forecast)
{
    return forecast->basis == BASIS_NONE ||
           (forecast->basis == BASIS_SIMILAR && forecast->likeness != LIKE_NAME);
}

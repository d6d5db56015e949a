/* Reads Slurm's job records in the gate's terms. The caller holds Slurm's job lock. */
#pragma once

#include "plugin/compat.h"
#include "plugin/gate_state.h"

/* Slurm's limit for one heterogeneous job. */
#define JOBREC_MAX_COMPONENTS 128

/* The records that must start together: a heterogeneous job's components, else one job. */
struct components {
    job_record_t *jobs[JOBREC_MAX_COMPONENTS];
    size_t count;
};

void jobrec_components(job_record_t *job, struct components *components);

/* The id under which the job waits: its array's, its heterogeneous job's or its own. */
uint32_t jobrec_group_id(const job_record_t *job);

/* Pending, and waiting for nothing that comes before the gate: a release, a time, another job. */
bool jobrec_is_eligible(const job_record_t *job, double now_s);

bool jobrec_holds_nodes(const job_record_t *job);

/* The node counts that the request allows, and the one of a job that has been given its nodes. */
struct node_range jobrec_requested_nodes(const job_record_t *job);
struct node_range jobrec_allocated_nodes(const job_record_t *job);

/* True if the job is heavy with some node count in `nodes`: by what was mined under any of its
 * names or, failing that, by its user's declaration. */
bool jobrec_recognise(const struct gate_state *state, const job_record_t *job,
                      struct node_range nodes, struct pattern *pattern);

/* The node count of a job that has not been placed, and was recognised within `allowed`. */
uint32_t jobrec_likely_nodes(struct node_range allowed, const struct pattern *pattern);

bool jobrec_is_wide(const struct gate_state *state, const job_record_t *job, uint32_t nodes);

/* Describes a job of the application `pattern`. The result points into both. */
struct gate_job jobrec_describe(const struct gate_state *state, job_record_t *job,
                                const struct pattern *pattern, uint32_t nodes);

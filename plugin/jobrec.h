/* Reads Slurm's job records in the gate's terms. The caller holds Slurm's job lock, and not its
 * association lock, which is taken here to read a QOS. */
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

/* What bears on a job's node count. A field that was not given is 0 or Slurm's NO_VAL. */
struct node_request {
    uint32_t min_nodes, max_nodes, tasks, min_cpus;
    uint16_t tasks_per_node, cpus_per_task;
    const char *tres_per_job;
};

/* From a submission or from a job's details, whose fields have the same names. */
#define NODE_REQUEST(from, tres)                                                   \
    (struct node_request)                                                          \
    {                                                                              \
        (from)->min_nodes, (from)->max_nodes, (from)->num_tasks, (from)->min_cpus, \
            (from)->ntasks_per_node, (from)->cpus_per_task, tres                   \
    }

/* The node counts that a request, or a pending job, allows. */
struct node_range jobrec_estimate_nodes(const struct node_request *request);
struct node_range jobrec_requested_nodes(const job_record_t *job);

/* The one count of a job that backfill has planned nodes for, and of one that has been given them.
 */
struct node_range jobrec_planned_nodes(const job_record_t *job);
struct node_range jobrec_allocated_nodes(const job_record_t *job);

/* Fills in the job's demand, whatever its basis. True if the job is heavy by itself, with some node
 * count in `nodes`. */
bool jobrec_recognise(const struct gate_state *state, const job_record_t *job,
                      struct node_range nodes, struct pattern *pattern);

/* Whether the gate has to be asked about a job of that demand and size. */
bool jobrec_weighs(const struct gate_state *state, const job_record_t *job,
                   const struct pattern *pattern, uint32_t nodes);

/* The node count of a job that has not been placed, and was recognised within `allowed`. */
uint32_t jobrec_likely_nodes(struct node_range allowed, const struct pattern *pattern);

uint32_t jobrec_qos_flags(const job_record_t *job);

bool jobrec_is_wide(const struct gate_state *state, const job_record_t *job, uint32_t nodes);

/* Describes a job of the application `pattern`. The result points into all three. */
struct gate_job jobrec_describe(struct gate_state *state, job_record_t *job,
                                const struct pattern *pattern, uint32_t nodes);

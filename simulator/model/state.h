/* The state of one simulation, shared by its clock, its scheduler and its jobs. Times are on the
 * simulation's own clock. */
#pragma once

#include "common/idmap.h"
#include "simulator/model/storage.h"
#include "simulator/model/types.h"

/* That clock starts here, because the gate takes 0 for "never". It is small, so that microseconds
 * still count. */
#define CLUSTER_START_S 3600.0

/* How a job uses the storage. Lengths of time are without contention. */
struct io_phases {
    int filesystem; /* -1: it does not */
    int osts;
    double period_s, burst_s;
    double ost_bytes_per_s, metadata_ops_per_s; /* during a burst */
    double first_burst_s;                       /* 0: after one compute phase */
    double input_s, input_ost_bytes_per_s;      /* a read at its start */
};

/* What a job has only while it runs. */
struct job_progress {
    struct io_phases io;
    uint64_t random_state;
    double left_s; /* of its work, after the phase that it is in */
    double burst_began_s;
    struct heap_entry wake, limit;
    struct transfer burst;
    struct stripe stripes[]; /* its OSTs, then its MDT if it uses that */
};

struct sim_job {
    const struct cluster_job *job;
    struct job_progress *progress;
    struct sim_job *next;      /* in the queue; after its end, on its way to the history */
    struct sim_job *next_task; /* of its array */
    double submit_s, limit_s;
    double first_refused_s; /* 0: never */
    double last_refused_s;
    struct cluster_outcome outcome;
    uint32_t nodes;
    int baseline_filesystem; /* for which a baseline counts it, or -1 */
    bool drained;
    bool waits; /* it was refused itself, not only a task before it */
};

/* As in Slurm, an array's pending tasks are one record in the queue: the first of them. */
struct pending_array {
    struct sim_job *last;
    uint32_t tasks;
};

struct sim_state {
    const struct cluster_workload *workload;
    const struct cluster_options *options;
    struct storage *storage; /* every OST, then one MDT for each file system */
    struct admission *admission;
    size_t ost_count;
    double now_s;
    double origin_s;           /* the workload's time, less the simulation's */
    struct sim_job *jobs;      /* in the workload's order */
    struct sim_job **arrivals; /* by time of submission */
    size_t arrived, ended;
    struct sim_job *queue, **queue_end; /* in that order too */
    struct idmap arrays;                /* of struct pending_array */
    struct heap by_wake;                /* jobs that compute, by when they stop */
    struct heap by_limit;               /* all running jobs, by the end of their limit */
    uint32_t free_nodes;
};

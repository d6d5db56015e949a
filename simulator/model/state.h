/* The state of one simulation, shared by its clock, its scheduler and its jobs. */
#pragma once

#include "simulator/model/admission.h"
#include "simulator/model/storage.h"

/* The simulation's own clock starts here, because the gate takes 0 for "never". It is small, so
 * that microseconds still count. */
#define CLUSTER_START_S 3600.0

/* A job's progress. Lengths of time are without contention. */
struct sim_job {
    const struct cluster_job *job;
    size_t index; /* in the workload */
    uint32_t nodes;
    double submit_s;
    double limit_s;
    double first_refused_s; /* 0: never */
    struct cluster_outcome outcome;
    uint64_t random_state;
    double left_s; /* of its work, after the phase that it is in */
    double period_s;
    double burst_s;
    double ost_bytes_per_s;
    double wake_s; /* when it stops computing; INFINITY in a burst */
    double burst_began_s;
    struct transfer burst; /* of width 0 if it does no I/O */
};

struct sim_state {
    const struct cluster_workload *workload;
    const struct cluster_options *options;
    struct storage *storage;
    struct admission *admission;
    size_t ost_count;
    double now_s;
    double origin_s;           /* the workload's time, less the simulation's */
    struct sim_job *runs;      /* by job */
    struct sim_job **arrivals; /* by time of submission */
    size_t arrived;
    struct sim_job **queue; /* in the same order */
    size_t queued;
    struct sim_job **running; /* by the end of their limit */
    size_t running_count;
    uint32_t free_nodes;
    double next_wake_s; /* no running job wakes earlier */
};

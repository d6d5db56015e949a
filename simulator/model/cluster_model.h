/* The state of one simulation, shared by its clock, its scheduler and its jobs. */
#pragma once

#include "simulator/model/admission.h"
#include "simulator/model/storage.h"

/* The simulation's own clock starts here, because the gate takes 0 for "never". It is small, so
 * that microseconds still count. */
#define CLUSTER_DAWN_S 3600.0

/* A job's progress. Lengths of time are without contention. */
struct run {
    const struct cluster_job *job;
    size_t index; /* in the workload */
    uint32_t nodes;
    double submit_s;
    double limit_s;
    double first_refused_s; /* 0: never */
    struct cluster_outcome outcome;
    uint64_t dice;
    double left_s; /* of its work, after the phase that it is in */
    double period_s;
    double burst_s;
    double ost_bytes_per_s;
    double wake_s; /* when it stops computing; INFINITY in a burst */
    double burst_began_s;
    bool reads_input;
    struct burst burst; /* of width 0 if it does no I/O */
};

struct cluster {
    const struct cluster_workload *workload;
    const struct cluster_options *options;
    struct cluster_storage *storage;
    struct admission *keeper;
    double now_s;
    double origin_s;       /* the workload's time, less the simulation's */
    struct run *runs;      /* by job */
    struct run **arrivals; /* by time of submission */
    size_t arrived;
    struct run **queue; /* in the same order */
    size_t queued;
    struct run **running; /* by the end of their limit */
    size_t running_count;
    uint32_t free_nodes;
    double next_wake_s; /* no running job wakes earlier */
};

/* One pass of EASY backfill. This and run_start fail only when memory runs out. */
int cluster_schedule(struct cluster *cluster);

/* Places the job's files, and begins its first phase. */
int run_start(struct cluster *cluster, struct run *run);

/* Its computing, or its burst, is over. If no work is left, it wakes at once to end. */
void run_begin_burst(struct cluster *cluster, struct run *run);
void run_end_burst(struct cluster *cluster, struct run *run);

/* Frees what run_start took. */
void run_release(struct run *run);

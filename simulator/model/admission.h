/* What stands between the simulated scheduler and a start: the real gate or a baseline, with the
 * load table that it reads. Jobs are named by their place in the workload. */
#pragma once

#include "simulator/model/cluster.h"

struct cluster_keeper;

struct cluster_keeper *cluster_keeper_create(const struct cluster_workload *workload,
                                             const struct cluster_options *options);
void cluster_keeper_destroy(struct cluster_keeper *keeper);

/* The setting in use; NAN if the policy has none. */
double cluster_keeper_setting(const struct cluster_keeper *keeper);

bool cluster_keeper_reads_load(const struct cluster_keeper *keeper);

/* Takes one interval's bytes, for every OST. */
void cluster_keeper_sample(struct cluster_keeper *keeper, double start_s, double end_s,
                           const double *bytes);

/* Comes before each pass of the scheduler. */
void cluster_keeper_review(struct cluster_keeper *keeper, double now_s);

/* Whether a job that fits may start. If not, `cause` is an enum decision_cause. */
bool cluster_keeper_admits(struct cluster_keeper *keeper, size_t job, double now_s, int *cause);

/* Nodes are being kept for the job, which is to start at `start_s`. */
void cluster_keeper_reserved(struct cluster_keeper *keeper, size_t job, double start_s,
                             double now_s);

void cluster_keeper_started(struct cluster_keeper *keeper, size_t job, double now_s,
                            bool more_pending);
void cluster_keeper_ended(struct cluster_keeper *keeper, size_t job, double now_s);

/* The place of a pattern's file system in the workload; -1 if it is not there, or for NULL. */
int cluster_filesystem_of(const struct cluster_workload *workload, const struct pattern *pattern);

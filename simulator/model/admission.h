/* What the simulated scheduler asks before a start: the real gate or a baseline, with the
 * load table that it reads. Jobs are named by their index in the workload. */
#pragma once

#include "simulator/model/types.h"

struct admission;

struct admission *admission_create(const struct cluster_workload *workload,
                                   const struct cluster_options *options);
void admission_destroy(struct admission *admission);

/* The setting in use; NAN if the policy has none. */
double admission_setting(const struct admission *admission);

bool admission_reads_load(const struct admission *admission);

/* Takes one interval's bytes, for every OST. */
void admission_sample(struct admission *admission, double start_s, double end_s,
                      const double *bytes);

/* Comes before each pass of the scheduler. */
void admission_review(struct admission *admission, double now_s);

/* Whether a job that fits may start. If not, `cause` is an enum decision_cause. */
bool admission_admits(struct admission *admission, size_t job, double now_s, int *cause);

/* Nodes are being kept for the job, which is to start at `start_s`. */
void admission_reserved(struct admission *admission, size_t job, double start_s, double now_s);

void admission_started(struct admission *admission, size_t job, double now_s, bool more_pending);
void admission_ended(struct admission *admission, size_t job, double now_s);

/* The index of a pattern's file system in the workload; -1 if it is not there, or for NULL. */
int cluster_filesystem_of(const struct cluster_workload *workload, const struct pattern *pattern);

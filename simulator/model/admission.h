/* What the simulated scheduler asks before a start: the real gate, or a baseline. Those functions
 * that can fail do so only when memory runs out. */
#pragma once

#include "simulator/model/state.h"

struct admission *admission_create(struct sim_state *cluster);
void admission_destroy(struct admission *admission);

/* The setting in use; NAN if the policy has none. */
double admission_setting(const struct admission *admission);

/* How far back the load that it reads goes; 0 if it reads none. */
double admission_load_span_s(const struct admission *admission);

/* Takes what every target moved from `start_s` until now. True if a delayed job may now go. */
bool admission_sample(struct admission *admission, double start_s, const double *moved);

/* Comes before each pass of the scheduler. */
int admission_review(struct admission *admission);

/* Whether a job that fits may start. If not, `cause` is an enum decision_cause. */
bool admission_admits(struct admission *admission, struct sim_job *job, int *cause);

/* Nodes are being kept for the job, which is to start at `start_s`. */
void admission_reserved(struct admission *admission, struct sim_job *job, double start_s);

/* The job is still in the queue. */
int admission_started(struct admission *admission, const struct sim_job *job);
void admission_ended(struct admission *admission, struct sim_job *job);

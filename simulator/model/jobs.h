/* A simulated job. Those functions that can fail do so only when memory runs out. */
#pragma once

#include "simulator/model/state.h"

/* Takes its nodes, places its files, and begins its first phase. */
int sim_job_start(struct sim_state *cluster, struct sim_job *job);

/* Its computing is over. Returns 1 if the job has ended, and 0 if a burst has begun. */
int sim_job_wake(struct sim_state *cluster, struct sim_job *job);

int sim_job_end_burst(struct sim_state *cluster, struct sim_job *job);

/* What the servers have seen of a job so far. */
void sim_job_moved(const struct sim_state *cluster, const struct sim_job *job, double *bytes,
                   double *metadata_ops);

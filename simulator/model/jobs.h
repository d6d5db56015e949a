/* A simulated job. Those functions that can fail do so only when memory runs out. */
#pragma once

#include "simulator/model/state.h"

/* Places the job's files, and begins its first phase. */
int run_start(struct sim_state *cluster, struct sim_job *run);

/* Its computing, or its burst, is over. If no work is left, it wakes at once to end. */
int run_begin_burst(struct sim_state *cluster, struct sim_job *run);
void run_end_burst(struct sim_state *cluster, struct sim_job *run);

/* Frees what run_start took. */
void run_release(struct sim_job *run);

/* Reconciles the gate's running and delayed jobs with Slurm's job_list. No hook tells of a hold, a
 * rename or a restart. */
#pragma once

#include "plugin/gate_state.h"

/* Visits the gate's jobs, and all jobs after a change of mode or snapshot. The caller holds
 * Slurm's job write lock and gate_state_lock. */
void reconcile_jobs(struct gate_state *state);

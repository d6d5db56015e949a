/* Squares the books with Slurm's jobs. No hook tells of a hold, a rename or a restart. */
#pragma once

#include "plugin/gate_state.h"

/* Visits the jobs in the books, and all jobs after a change of mode or catalog. The caller holds
 * Slurm's job write lock and the books' lock. */
void sweep_jobs(struct gate_state *books);

/* What a job's priority should do, for site_factor/iogate. Slurm calls that plugin under its job
 * write lock; so are these called. */
#pragma once

#include "plugin/jobrec.h"

enum rank {
    RANK_PLAIN,
    RANK_LOWERED, /* it should wait */
    RANK_LIFTED,  /* it has waited */
};

/* Beside the gate, which does the delaying: goes by the gate's reason and comment. */
enum rank ranking_follow_gate(const job_record_t *job);

/* Without the gate: decides about a pending job, records the answer and explains it in the job's
 * SystemComment. The caller holds gate_state_lock, here and below. */
enum rank ranking_decide(struct gate_state *state, job_record_t *job);

/* Without the gate no hook tells of a start. Finds the runs that have begun or ended, and journals
 * the tags of those that began at `since_s` or later. */
void ranking_catch_up(struct gate_state *state, double since_s);

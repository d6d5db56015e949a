/* What a job's priority should do, for site_factor/iogate. Slurm calls that plugin under its job
 * write lock; so are these called. */
#pragma once

#include "plugin/jobrec.h"

enum rank {
    RANK_PLAIN,
    RANK_LOWERED, /* it should wait */
    RANK_LIFTED,  /* it has waited */
};

/* Beside the gate, which does the delaying: goes by the labels that the gate has left. */
enum rank ranking_follow_gate(const job_record_t *job);

/* Without the gate: decides about a pending job, books the answer and explains it in the job's
 * SystemComment. The caller holds the books' lock, here and below. */
enum rank ranking_decide(struct gate_state *books, job_record_t *job);

/* Without the gate no hook tells of a start. Finds the runs that have begun or ended, and journals
 * the tags of those that began at `since_s` or later. */
void ranking_catch_up(struct gate_state *books, double since_s);

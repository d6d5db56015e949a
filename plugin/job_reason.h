/* What the gate writes on a job: the reason that squeue shows, and SystemComment. It removes only
 * its own text. The caller holds Slurm's job write lock. */
#pragma once

#include "plugin/jobrec.h"

/* True if the job's reason is the gate's. */
bool job_reason_says_delayed(const job_record_t *job);

/* True if the job has any text of the gate's. */
bool job_reason_present(const job_record_t *job);

/* A delay sets the reason and the comment. Anything else takes the reason off and, where the job
 * has a comment from an earlier delay, brings that up to date. */
void job_reason_show(job_record_t *job, const struct decision *decision);

/* For a job that only loses or gains priority: a comment that says so, and no reason. */
void job_reason_show_priority(job_record_t *job, const struct decision *decision);

void job_reason_set(job_record_t *job, const char *reason);
void job_reason_clear(job_record_t *job);
void job_reason_clear_all(job_record_t *job);

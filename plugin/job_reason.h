/* What the gate writes on a job: the reason that squeue shows, and SystemComment. It removes only
 * its own text. The caller holds Slurm's job write lock. */
#pragma once

#include "plugin/jobrec.h"

/* True if the job's reason is the gate's. */
bool labels_say_delayed(const job_record_t *job);

/* True if the job bears any text of the gate's. */
bool labels_present(const job_record_t *job);

/* A delay sets the reason and the comment. Anything else takes the reason off and, where the job
 * has a comment from an earlier delay, brings that up to date. */
void labels_show(job_record_t *job, const struct decision *decision);

/* For a job that only loses or gains priority: a comment that says so, and no reason. */
void labels_show_priority(job_record_t *job, const struct decision *decision);

void labels_set_reason(job_record_t *job, const char *reason);
void labels_clear_reason(job_record_t *job);
void labels_clear(job_record_t *job);

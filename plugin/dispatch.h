/* What to answer when Slurm is about to start a job, and what to record when it
 * does. Slurm calls its hooks one at a time and under its job write lock; so are these called. */
#pragma once

#include "plugin/compat.h"

struct dispatch;

/* NULL on failure. Every function here accepts NULL, and then admits. */
struct dispatch *dispatch_create(void);
void dispatch_destroy(struct dispatch *dispatch);

/* A job is being submitted. With `immediate` it fails unless it starts at once. */
void dispatch_submitting(struct dispatch *dispatch, uint32_t job_id, bool immediate);

/* May the job start? With `test_only`, Slurm asks without starting it. */
bool dispatch_admits(struct dispatch *dispatch, job_record_t *job, bool test_only);

/* The latest release of the job just refused. */
time_t dispatch_expected_start(const struct dispatch *dispatch);

/* A scheduling pass is over: puts back the reasons that Slurm overwrote in it, and takes
 * note of backfill's plans. */
void dispatch_pass_ended(struct dispatch *dispatch);

void dispatch_started(struct dispatch *dispatch, job_record_t *job);

/* The job has ended, was requeued, or will never run. */
void dispatch_ended(struct dispatch *dispatch, job_record_t *job);

/* See reconcile.h. */
void dispatch_reconcile(struct dispatch *dispatch);

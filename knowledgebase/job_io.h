/* What each run read and wrote, from the best source that has it. */
#pragma once

#include "knowledgebase/job_io_types.h"
#include "knowledgebase/jobs.h"

typedef int kb_job_io_fn(void *arg, const struct job_record *job, const struct job_io *io,
                         struct error *err);

/* As kb_jobs_each. With `keep`, for a handle that may write, it stores the sums of job_stats that
 * it had to work out, which makes later calls quick. */
int kb_job_io_each(struct kb *kb, const struct kb_job_filter *filter, bool keep,
                   kb_job_io_fn *visit, void *arg, struct error *err);

/* What each run read and wrote, from the best source that has it. */
#pragma once

#include "knowledgebase/jobs.h"

enum io_source {
    IO_UNKNOWN,
    IO_SACCT, /* which counts pipes, cached reads and local disks too */
    IO_DARSHAN,
    IO_JOB_STATS,
};

/* NULL for IO_UNKNOWN. */
extern const char *const io_source_names[];

struct job_io {
    enum io_source source; /* of the bytes */
    double read_bytes;     /* these three are NAN if unknown */
    double write_bytes;
    double metadata_ops;
    const char *filesystem; /* that had most of it; empty if unknown */
};

typedef int kb_job_io_fn(void *arg, const struct job_record *job, const struct job_io *io,
                         struct error *err);

/* As kb_jobs_each. With `keep`, for a handle that may write, it stores the sums of job_stats that
 * it had to work out, which makes later calls quick. */
int kb_job_io_each(struct kb *kb, const struct kb_job_filter *filter, bool keep,
                   kb_job_io_fn *visit, void *arg, struct error *err);

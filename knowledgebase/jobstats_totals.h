/* What each run did in all, by job_stats. For this folder only. */
#pragma once

#include "knowledgebase/job_io_types.h"
#include "knowledgebase/jobs.h"

struct jobstats_totals;

/* Those of the runs from `from_s` on. With `keep` it stores what it had to work out. */
struct jobstats_totals *jobstats_totals_read(struct kb *kb, int64_t from_s, bool keep,
                                             struct error *err);
void jobstats_totals_destroy(struct jobstats_totals *totals);

/* Sets those figures of `io` that job_stats know of an ended run. */
void jobstats_totals_find(const struct jobstats_totals *totals, const struct job_record *job,
                          struct job_io *io);

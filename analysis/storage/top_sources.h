/* Fills a zeroed struct top with one row for each job, or other Lustre id, and file system. */
#pragma once

#include "analysis/storage/top_names.h"
#include "loadtable/view.h"
#include "readers/slurm/sstat.h"

/* `filesystem` is NULL for all. Each returns 1; 0 if it has no such data; or -1. */

/* The newest interval of job_stats, else of iogated's sstat. */
int top_from_view(struct top *top, const struct load_view *view, const char *filesystem,
                  double now_s, struct error *err);

/* `jobs` is sstat.h's. */
int top_from_sstat(struct top *top, const struct idmap *jobs, double now_s, struct error *err);

/* The stored job_stats, over the part of the window in which they were read. It names the jobs of
 * which it has the runs. */
int top_from_history(struct top *top, struct kb *kb, const char *filesystem, double from_s,
                     double to_s, struct error *err);

/* The first and last time of stored job_stats. Returns as above. */
int top_history_range(struct kb *kb, const char *filesystem, double *first_s, double *last_s,
                      struct error *err);

/* For a time without job_stats: the ended runs whose totals are known, each spread evenly. */
int top_from_runs(struct top *top, struct kb *kb, const char *filesystem, double from_s,
                  double to_s, struct error *err);

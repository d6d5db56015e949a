/* Fills a zeroed struct top with one row for each job, or other Lustre id, and file system. */
#pragma once

#include "analysis/storage/top.h"
#include "knowledgebase/kb.h"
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

/* These fill in the jobs that have no user yet, from the stored runs and from the queue. */
int top_name_from_history(struct top *top, struct kb *kb, struct error *err);
void top_name_from_queue(struct top *top, const struct queue *queue);
size_t top_unnamed_jobs(const struct top *top);

/* Gives a user to Lustre's ids of the form PROGRAM.UID. */
void top_name_processes(struct top *top);

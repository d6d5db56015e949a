/* The stored jobs, grouped into applications (Liu 2016, 5.3.1). */
#pragma once

#include <stddef.h>

#include "common/appkey.h"
#include "common/idmap.h"
#include "common/progress.h"
#include "knowledgebase/kb.h"

struct job_span {
    double start_s;
    double end_s;
    uint32_t id; /* JobIDRaw; 0 if the log lacks it */
};

/* One observation of an application. Its jobs that overlap, such as the tasks of an array, see
 * the same traffic and so make one run. */
struct run {
    double start_s;
    double end_s;
    double job_time_s; /* summed over its jobs */
    size_t jobs;
    double node_s;           /* summed over its jobs */
    struct job_span longest; /* of its jobs */
};

struct app_runs {
    struct appkey key;
    struct run *runs; /* oldest first; none overlap */
    size_t count;
    struct job_span *jobs; /* of those runs, by start */
    size_t job_count;
    bool generic; /* by its name. It is logged all the same, since it owns its bursts. */
};

struct run_log {
    struct app_runs *apps; /* sorted by key */
    size_t count;
    size_t jobs;
    size_t recurring; /* applications with more than one job, which alone can be tested */
    double first_s;   /* the first start and the last end */
    double last_s;
    size_t expired_count;    /* applications after the `count` others; see run_log_expire */
    struct idmap components; /* of heterogeneous jobs */
};

/* job_stats put all components of a heterogeneous job under the first one's id. Returns the id that
 * job `id` has there, and sets *share to its part of the nodes. */
uint32_t run_log_stats_id(const struct run_log *log, uint32_t id, double *share);

/* Reads the finished jobs, and keys them by `rules` and their users' tags. Release `log` after a
 * failure too. */
int run_log_group(struct run_log *log, struct kb *kb, const struct appkey_rules *rules,
                  struct error *err);

/* The same, telling how far it has come. */
int run_log_group_telling(struct run_log *log, struct kb *kb, const struct appkey_rules *rules,
                          const struct progress_callback *progress, struct error *err);

/* The same by the rules of the last mining, so that the keys are those of `iogate apps`. */
int run_log_read(struct run_log *log, struct kb *kb, struct error *err);
void run_log_release(struct run_log *log);

/* Drops the runs that ended before `from_s`. An application that would lose all of its runs keeps
 * them, but moves out of `count`. */
void run_log_expire(struct run_log *log, double from_s);

/* The application with this key, or NULL. */
const struct app_runs *run_log_find(const struct run_log *log, const struct appkey *key);

/* How the node time divides by what the keys are good for. */
struct key_usage {
    double node_s;
    double generic_node_s;
    double rare_node_s; /* under usable keys with fewer than `min_runs` runs */
};

struct key_usage run_log_usage(const struct run_log *log, int min_runs);

double run_node_s(const struct app_runs *app);

/* A run shorter than this ended before its work began, and says nothing of the application. */
double run_false_start_s(const struct app_runs *app);

/* The mean number of jobs that ran at once. */
double run_concurrency(const struct run *run);

/* The same over all of its runs. */
double run_mean_jobs(const struct app_runs *app);

double run_mean_job_s(const struct app_runs *app);

/* The run that was under way at `time_s`, or NULL. */
const struct run *run_at(const struct app_runs *app, double time_s);

/* What a simulated cluster is given, and what it reports. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "common/error.h"
#include "common/progress.h"
#include "statefiles/control.h"
#include "statefiles/snapshot.h"

/* No job may run longer, and the submissions may not span more. */
#define CLUSTER_LONGEST_S (20 * 366 * 86400.0)

struct cluster_filesystem {
    char name[FILESYSTEM_NAME_SIZE];
    int osts;
    double ost_bytes_per_s;
    /* Traffic of no job, on each OST all the time. The load table shows it. */
    double background_bytes_per_s;
    double metadata_ops_per_s; /* that its MDT can serve; 0: metadata costs nothing */
};

struct cluster_job {
    uint32_t id;       /* unique, and not 0 */
    uint32_t group_id; /* its array; 0: none */
    uint32_t nodes;
    double submit_s;             /* when it becomes eligible; on any clock, epoch times included */
    double runtime_s;            /* without contention */
    double limit_s;              /* what backfill plans with; 0: its run time. No job is killed. */
    const struct pattern *truth; /* the I/O that it does; NULL: see `bytes` */
    const struct pattern *known; /* what the gate is told; NULL: it has to find out */
    /* Each may be NULL. Without a user and a name, a job has no forecast and no campaign. */
    const char *user, *name, *qos, *partition, *account, *reservation;
    /* Without `truth`, it moves these in bursts of an assumed shape. */
    double bytes, metadata_ops;
    const char *filesystem; /* of those; NULL, or one that is not listed: the main one */
    double local_bytes; /* pipes and cache hits: sacct counts them, and the storage sees nothing */
    float irregularity; /* of its bursts and pauses: the deviation of their logarithms */
    bool unmeasured;    /* the site has no record of its I/O */
    bool heavy;         /* by its `bytes`; one with `truth` always is */
};

/* Where the site measures each job's I/O. */
enum cluster_source {
    CLUSTER_COUNTERS, /* nowhere: it has only the targets' counters */
    CLUSTER_SACCT,    /* sacct once it has ended, and sstat until then */
    CLUSTER_JOB_STATS,
};

struct cluster_outcome {
    double start_s, end_s;
    double delay_s;    /* from the policy's first refusal to its last answer; 0 if never refused */
    int cause;         /* enum decision_cause, of the first refusal */
    double io_s;       /* spent in bursts */
    double ideal_io_s; /* what they take alone; 0 for a job without I/O */
    double bytes, metadata_ops; /* that reached the storage */
};

/* A job that ended before the first of the workload was submitted. */
struct cluster_past_job {
    const struct cluster_job *job;
    struct cluster_outcome outcome;
};

/* File systems are sorted by name. A pattern whose file system is not listed does no I/O. Jobs may
 * come in any order. */
struct cluster_workload {
    uint32_t nodes; /* a job that asks for more gets them all */
    const struct cluster_filesystem *filesystems;
    size_t filesystem_count;
    const struct cluster_job *jobs;
    size_t job_count;
    size_t main_filesystem; /* an index */
    enum cluster_source source;
    const struct snapshot *snapshot;     /* what was mined; may be NULL */
    const struct cluster_past_job *past; /* by end */
    size_t past_count;
};

enum cluster_policy {
    CLUSTER_NONE,
    CLUSTER_BUSY,     /* delay while the file system's load is over `setting`, from 0 to 1 */
    CLUSTER_LICENCES, /* at most `setting` heavy jobs on a file system at a time */
    CLUSTER_AID,      /* the gate with the rule aid; `setting` is the impact factor */
    CLUSTER_DEFAULT,  /* the gate with the default rule, which takes no `setting` */
    CLUSTER_POLICIES,
};

extern const char *const cluster_policy_names[]; /* ended by NULL */

/* Gets the bytes that each OST moved in one interval: the first file system's, then the next's. */
typedef int cluster_traffic_fn(void *arg, double start_s, double end_s, const double *bytes,
                               struct error *err);

struct cluster_options {
    enum cluster_policy policy;
    double setting; /* 0: the configured one, or the policy's usual one */
    /* The settings and calibration; NULL: the defaults. Its mode and rule do not count. */
    const struct control *control;
    uint64_t seed;                  /* of the jitter, and of which OSTs a job gets */
    cluster_traffic_fn *on_traffic; /* may be NULL */
    void *traffic_arg;
    struct progress_callback progress;
    double sample_s; /* the least time between readings of the counters */
};

struct cluster_summary {
    size_t jobs, heavy_jobs, delayed_jobs;
    double mean_io_slowdown, p95_io_slowdown; /* io_s / ideal_io_s, over heavy jobs; 1 with none */
    double mean_turnaround_s;                 /* from submission to end, over all jobs */
    double heavy_turnaround_s;                /* over heavy jobs */
    double stalled_node_hours;                /* nodes times I/O time beyond the ideal */
    double delayed_node_hours;                /* nodes times delay */
    double mean_delay_s;                      /* over delayed jobs */
    double longest_delay_s;
    double contended_s; /* in which several jobs oversubscribed some target */
    size_t delayed_light_jobs;
    double longest_light_delay_s;
    double setting; /* the one that was used; NAN if the policy has none */
};

/* The index of a file system in the workload; -1 if it is not there. */
int cluster_filesystem_index(const struct cluster_workload *workload, const char *name);

/* That of the file system which a job uses; -1 for none. */
int cluster_job_filesystem(const struct cluster_workload *workload, const struct cluster_job *job);

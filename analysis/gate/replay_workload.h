/* A site's history as a workload for the simulator. */
#pragma once

#include "analysis/gate/slowdown.h"
#include "analysis/gate/traffic_balance.h"
#include "simulator/model/cluster.h"

struct replay_selection {
    double from_s; /* jobs that start in [from_s, to_s); 0 leaves that end open */
    double to_s;
    uint32_t nodes; /* 0: the most that were ever in use at once */
    /* Jobs arrive when they became eligible. Otherwise they arrive when they really started, which
     * keeps the effect of the site's priorities, limits and dependencies. */
    bool requeue;
    struct progress_callback progress;
};

/* What the simulator has no use for. */
struct recorded_job {
    char *id; /* one allocation, with the label and the job's name */
    const char *label;
    double start_s, end_s;
    double queued_s; /* before its start; 0 if unknown */
    bool from_sacct; /* its bytes */
};

/* Its capacity is that of cluster.filesystems, at the same index. */
struct recorded_filesystem {
    struct traffic_balance balance; /* empty without counters */
    struct traffic_totals totals;
    bool capacity_assumed;
};

struct replay_workload {
    struct cluster_workload cluster;
    struct recorded_job *recorded; /* one for each of its jobs */
    struct recorded_filesystem *recorded_filesystems;
    struct slowdowns slowdowns;
    struct replay_selection selection;
    double mean_queued_s; /* the real wait before a job arrives in the simulation */
    size_t pattern_jobs;  /* whose I/O is their application's pattern */
    size_t byte_jobs;     /* of which only the bytes are known */
    bool lacks_io;        /* there are neither, which is why reading failed */
    bool has_counters;    /* else the one file system is assumed, from the jobs' bytes */
    /* Of the main file system, in bytes a second: as configured, learned or assumed, and what it is
     * seen or claimed to have served for half an hour. */
    double capacity_bytes_per_s, least_capacity_bytes_per_s;
    size_t skipped_jobs; /* with impossible times */
    char skipped_id[48]; /* the first of them */
    /* private: */
    struct cluster_job *jobs;
    struct cluster_filesystem *filesystems;
    struct snapshot *snapshot;
    size_t job_capacity, recorded_capacity;
    void *names; /* users, accounts and the like, each once, as a search tree */
};

/* A job's I/O is its validated application's pattern, else its own bytes as far as the servers'
 * counters leave room for them. Its run time is cleared of the slowdown that it was measured to
 * have had. Traffic that no job explains becomes an even background. Fails if no job's I/O is
 * known. Release `workload` after a failure too. */
int replay_workload_read(struct replay_workload *workload, struct kb *kb,
                         const struct settings *settings, const struct replay_selection *selection,
                         struct error *err);
void replay_workload_release(struct replay_workload *workload);

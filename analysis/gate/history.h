/* A site's history as a workload for the simulator. */
#pragma once

#include "analysis/gate/slowdown.h"
#include "simulator/model/cluster.h"

struct history_options {
    double from_s; /* jobs that start in [from_s, to_s); 0 leaves that end open */
    double to_s;
    uint32_t nodes; /* 0: the most that were ever in use at once */
    /* Jobs arrive when they became eligible. Otherwise they arrive when they really started, which
     * keeps the effect of the site's priorities, limits and dependencies. */
    bool requeue;
};

/* What the simulator has no use for. */
struct history_job {
    char *id, *label, *user, *name;
    double queued_s; /* its real wait before it arrives in the simulation */
};

struct replay_workload {
    struct cluster_workload workload;
    struct history_job *details; /* one for each of its jobs */
    struct slowdowns slowdowns;
    double mean_queued_s;
    /* private: */
    struct cluster_job *jobs;
    struct cluster_filesystem *filesystems;
    size_t job_capacity, detail_capacity;
    void *names; /* each text once, as a search tree */
};

/* A heavy job's run time is cleared of the slowdown that it was measured to have had. Traffic that
 * the patterns do not explain becomes an even background. Fails if there is no heavy job. Release
 * `history` after a failure too. */
int history_read(struct replay_workload *history, struct kb *kb, const struct settings *settings,
                 const struct history_options *options, struct error *err);
void history_release(struct replay_workload *history);

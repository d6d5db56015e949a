/* Workloads for the simulated cluster, from a seeded generator or a job trace, and what the gate
 * knows of their applications. */
#pragma once

#include "simulator/model/cluster.h"
#include "simulator/random.h"

struct scenario {
    const char *name;
    uint32_t nodes;
    int osts;
    double days;
    double load;                       /* the node-hours submitted, as a share of the cluster's */
    double heavy_share;                /* of those node-hours */
    int least_campaign, most_campaign; /* identical heavy jobs submitted together */
    double background;      /* the share of each OST that steady traffic of no job takes */
    bool light_io;          /* light jobs move some bytes, and a few of them fill pipes */
    double light_campaigns; /* the share of the light node-hours that comes as sweeps */
    double arrays;          /* the share of campaigns that are arrays, and not submit loops */
    double first_seen;      /* the share of campaigns whose program has never run */
    double renamed;         /* the share of programs with serial or default names */
    /* Shares of the heavy programs: */
    double irregular; /* with bursts and pauses of uneven length */
    double metadata;  /* that load the MDT and move no bytes */
    double floods;    /* that come as 50 to 400 jobs of a node or two */
};

#define WORKLOAD_OST_BYTES_PER_S 500e6
#define WORKLOAD_MDT_OPS_PER_S 50e3

/* Which jobs of a site to take. A warm-up has the same applications as the jobs that are measured.
 * To the miner, jobs that start together are one run, so campaigns take it longer to learn. */
enum workload_part {
    WORKLOAD_MEASURED,
    WORKLOAD_WARM_UP,           /* WORKLOAD_WARM_UP_DAYS in which heavy jobs come one by one */
    WORKLOAD_WARM_UP_CAMPAIGNS, /* four times as long, and they come as in the scenario */
};

#define WORKLOAD_WARM_UP_DAYS 7.0

struct workload {
    struct cluster_workload cluster; /* points into this struct, so do not copy it */
    struct cluster_filesystem filesystem;
    struct cluster_job *jobs;
    size_t job_capacity;
    size_t *app_of; /* by job */
    size_t app_of_capacity;
    struct pattern *apps; /* the truth; a light one has only its key */
    size_t app_count, app_capacity;
    /* From the warm-up: */
    struct workload *warm_up;
    struct snapshot *snapshot;
    struct cluster_past_job *past;
};

void workload_destroy(struct workload *workload);

/* Whether the gate is told the true patterns. In a new workload it is. */
void workload_tell_truth(struct workload *workload, bool told);

bool workload_is_heavy(const struct pattern *app);

/* For the generator and the trace reader. Each gives NULL or -1 when memory runs out. */
struct workload *workload_create(const struct scenario *scenario);
struct pattern *workload_add_app(struct workload *workload, const char *user, const char *name,
                                 uint32_t nodes);
/* Numbers the job. */
int workload_add_job(struct workload *workload, struct cluster_job job, size_t app);

/* Gives an application a drawn pattern. */
void workload_make_heavy(struct pattern *app, const struct workload *workload, gsl_rng *rng);

/* Links the jobs to their applications, once all of both have been added. */
void workload_finish(struct workload *workload);

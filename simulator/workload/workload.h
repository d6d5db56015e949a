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
    double background; /* the share of each OST that steady traffic of no job takes */
};

/* The first is the default. A NULL name ends them. */
extern const struct scenario scenarios[];

#define WORKLOAD_OST_BYTES_PER_S 500e6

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
    struct pattern *mined; /* by application; without runs where it was not validated */
};

/* One seed is one site. */
struct workload *workload_generate(const struct scenario *scenario, uint64_t seed,
                                   enum workload_part part, struct error *err);

/* The jobs of any log that `iogate import` reads; for a warm-up, those of its first days. Logs do
 * not tell of I/O, so applications are drawn to be heavy until they have the scenario's share of
 * the node-hours. With scenario->nodes 0, the cluster is as large as the log's peak use. */
struct workload *workload_read(const char *path, const struct scenario *scenario, uint64_t seed,
                               enum workload_part part, struct error *err);

void workload_destroy(struct workload *workload);

/* Tells the gate the true patterns. A new workload is in this state. */
void workload_know_truth(struct workload *workload);

struct workload_learning {
    size_t heavy_apps;   /* that have jobs in the workload */
    size_t found_apps;   /* of those, validated by the miner */
    size_t accused_apps; /* light ones that it validated */
};

/* Runs `warm_up` without a gate, has the real miner read its job log and counters, and tells the
 * gate only what that validated. */
int workload_learn(struct workload *workload, const struct workload *warm_up,
                   const struct settings *settings, uint64_t seed,
                   struct workload_learning *learning, struct error *err);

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

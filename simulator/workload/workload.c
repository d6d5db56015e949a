/* The seeded generator of workloads. */
#include "simulator/workload/workload.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/text.h"

#define HEAVY_APPS 16
#define LIGHT_NAMES 12
#define LIGHT_SIZES 9 /* 1 to 256 nodes */
#define SHORTEST_RUN_S 1800.0
#define LONGEST_RUN_S 10800.0
#define FIRST_SUBMIT_S 1767225600.0 /* the start of 2026: the miner needs real times */

enum stream {
    STREAM_APPS = 1,
    STREAM_JOBS,
    STREAM_WARM_UP
};

const struct scenario scenarios[] = {
    {"default", 1024, 32, 3, 0.85, 0.15, 2, 13, 0},
    {"calm", 1024, 32, 3, 0.5, 0.05, 1, 3, 0},
    {"overloaded", 1024, 32, 3, 0.95, 0.5, 2, 13, 0},
    {"no-campaigns", 1024, 32, 3, 0.85, 0.15, 1, 1, 0},
    {0},
};

struct workload *workload_create(const struct scenario *scenario)
{
    struct workload *workload = calloc(1, sizeof *workload);

    if (!workload)
        return NULL;
    workload->filesystem =
        (struct cluster_filesystem){"scratch", scenario->osts, WORKLOAD_OST_BYTES_PER_S,
                                    scenario->background * WORKLOAD_OST_BYTES_PER_S};
    workload->cluster = (struct cluster_workload){
        .nodes = scenario->nodes, .filesystems = &workload->filesystem, .filesystem_count = 1};
    return workload;
}

void workload_destroy(struct workload *workload)
{
    if (!workload)
        return;
    free(workload->jobs);
    free(workload->app_of);
    free(workload->apps);
    free(workload->mined);
    free(workload);
}

struct pattern *workload_add_app(struct workload *workload, const char *user, const char *name,
                                 uint32_t nodes)
{
    struct pattern *app;

    if (ARRAY_RESERVE(workload->apps, workload->app_capacity, workload->app_count + 1) < 0)
        return NULL;
    app = &workload->apps[workload->app_count++];
    appkey_make(&app->key, user, name, nodes);
    return app;
}

int workload_add_job(struct workload *workload, struct cluster_job job, size_t app)
{
    size_t count = workload->cluster.job_count;

    if (ARRAY_RESERVE(workload->jobs, workload->job_capacity, count + 1) < 0 ||
        ARRAY_RESERVE(workload->app_of, workload->app_of_capacity, count + 1) < 0)
        return -1;
    job.id = (uint32_t)count + 1;
    workload->jobs[count] = job;
    workload->app_of[count] = app;
    workload->cluster.job_count++;
    return 0;
}

static double uniform(gsl_rng *rng, double least, double most)
{
    return least + (most - least) * gsl_rng_uniform(rng);
}

void workload_make_heavy(struct pattern *app, const struct workload *workload, gsl_rng *rng)
{
    int footprint = 8 << random_int(rng, 0, 2);

    TEXT_COPY(app->filesystem, workload->filesystem.name);
    app->footprint = footprint < workload->filesystem.osts ? footprint : workload->filesystem.osts;
    app->period_s = random_log_uniform(rng, 150, 900);
    app->burst_bytes_per_s = app->footprint * uniform(rng, 150e6, 400e6);
    app->burst_bytes = app->burst_bytes_per_s * app->period_s * uniform(rng, 0.05, 0.2);
}

void workload_know_truth(struct workload *workload)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++)
        workload->jobs[i].known = workload->jobs[i].truth;
}

void workload_finish(struct workload *workload)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        struct pattern *app = &workload->apps[workload->app_of[i]];

        app->runs++;
        app->runtime_s += (workload->jobs[i].runtime_s - app->runtime_s) / app->runs;
        workload->jobs[i].truth = app->footprint > 0 ? app : NULL;
    }
    workload->cluster.jobs = workload->jobs;
    workload_know_truth(workload);
}

/* The heavy ones come first. */
static int add_apps(struct workload *workload, gsl_rng *rng)
{
    for (int i = 0; i < HEAVY_APPS + LIGHT_NAMES * LIGHT_SIZES; i++) {
        bool heavy = i < HEAVY_APPS;
        uint32_t nodes = heavy ? 16U << random_int(rng, 0, 2) : 1U << i % LIGHT_SIZES;
        char user[16], name[16];
        struct pattern *app;

        snprintf(user, sizeof user, "user%d", i);
        snprintf(name, sizeof name, "app%d", i);
        app =
            workload_add_app(workload, user, name, (uint32_t)fmin(nodes, workload->cluster.nodes));
        if (!app)
            return -1;
        if (heavy)
            workload_make_heavy(app, workload, rng);
    }
    return 0;
}

/* Submits at random times, until the jobs have their share of the node-hours. */
static int add_jobs(struct workload *workload, const struct scenario *scenario, bool heavy,
                    gsl_rng *rng)
{
    double span_s = scenario->days * 86400;
    double left_node_s = scenario->nodes * span_s * scenario->load *
                         (heavy ? scenario->heavy_share : 1 - scenario->heavy_share);

    while (left_node_s > 0) {
        size_t app = heavy ? random_int(rng, 0, HEAVY_APPS - 1)
                           : random_int(rng, HEAVY_APPS, (int)workload->app_count - 1);
        int copies = heavy ? random_int(rng, scenario->least_campaign, scenario->most_campaign) : 1;
        struct cluster_job job = {.nodes = workload->apps[app].key.nodes};

        job.submit_s = FIRST_SUBMIT_S + floor(uniform(rng, 0, span_s));
        job.runtime_s = random_log_uniform(rng, SHORTEST_RUN_S, LONGEST_RUN_S);
        job.limit_s = 2 * job.runtime_s;
        for (; copies > 0 && left_node_s > 0; copies--) {
            if (workload_add_job(workload, job, app) < 0)
                return -1;
            left_node_s -= job.nodes * job.runtime_s;
        }
    }
    return 0;
}

static struct scenario shape_of(struct scenario scenario, enum workload_part part)
{
    if (part == WORKLOAD_WARM_UP) {
        scenario.days = WORKLOAD_WARM_UP_DAYS;
        scenario.least_campaign = scenario.most_campaign = 1;
    } else if (part == WORKLOAD_WARM_UP_CAMPAIGNS) {
        scenario.days = 4 * WORKLOAD_WARM_UP_DAYS;
    }
    return scenario;
}

struct workload *workload_generate(const struct scenario *scenario, uint64_t seed,
                                   enum workload_part part, struct error *err)
{
    struct workload *workload = workload_create(scenario);
    gsl_rng *for_apps = random_stream(seed, STREAM_APPS);
    gsl_rng *for_jobs =
        random_stream(seed, part == WORKLOAD_MEASURED ? STREAM_JOBS : STREAM_WARM_UP);
    struct scenario shape = shape_of(*scenario, part);

    if (workload && for_apps && for_jobs && add_apps(workload, for_apps) == 0 &&
        add_jobs(workload, &shape, true, for_jobs) == 0 &&
        add_jobs(workload, &shape, false, for_jobs) == 0) {
        workload_finish(workload);
    } else {
        error_format(err, "out of memory");
        workload_destroy(workload);
        workload = NULL;
    }
    gsl_rng_free(for_apps);
    gsl_rng_free(for_jobs);
    return workload;
}

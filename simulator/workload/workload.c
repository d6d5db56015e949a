/* A workload, as the generator and the trace reader build it. */
#include "simulator/workload/workload.h"

#include <gsl/gsl_randist.h>
#include <stdlib.h>

#include "common/array.h"
#include "common/text.h"

struct workload *workload_create(const struct scenario *scenario)
{
    struct workload *workload = calloc(1, sizeof *workload);

    if (!workload)
        return NULL;
    workload->filesystem = (struct cluster_filesystem){
        "scratch", scenario->osts, WORKLOAD_OST_BYTES_PER_S,
        scenario->background * WORKLOAD_OST_BYTES_PER_S, WORKLOAD_MDT_OPS_PER_S};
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
    snapshot_destroy(workload->snapshot);
    free(workload->past);
    workload_destroy(workload->warm_up);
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

void workload_make_heavy(struct pattern *app, const struct workload *workload, gsl_rng *rng)
{
    int footprint = 8 << random_int(rng, 0, 2);

    TEXT_COPY(app->filesystem, workload->filesystem.name);
    app->footprint = footprint < workload->filesystem.osts ? footprint : workload->filesystem.osts;
    app->period_s = random_log_uniform(rng, 150, 900);
    app->burst_bytes_per_s = app->footprint * gsl_ran_flat(rng, 150e6, 400e6);
    app->burst_bytes = app->burst_bytes_per_s * app->period_s * gsl_ran_flat(rng, 0.05, 0.2);
}

bool workload_is_heavy(const struct pattern *app)
{
    return app->footprint > 0 || app->metadata_ops_per_s > 0;
}

void workload_tell_truth(struct workload *workload, bool told)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++)
        workload->jobs[i].known = told ? workload->jobs[i].truth : NULL;
}

void workload_finish(struct workload *workload)
{
    for (size_t i = 0; i < workload->cluster.job_count; i++) {
        struct pattern *app = &workload->apps[workload->app_of[i]];

        app->runs++;
        app->runtime_s += (workload->jobs[i].runtime_s - app->runtime_s) / app->runs;
        workload->jobs[i].user = app->key.user;
        workload->jobs[i].name = app->key.name;
        workload->jobs[i].truth = workload_is_heavy(app) ? app : NULL;
    }
    workload->cluster.jobs = workload->jobs;
    workload_tell_truth(workload, true);
}

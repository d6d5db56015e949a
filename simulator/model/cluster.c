/* The simulated cluster's clock: it goes from one event to the next until every job has ended. */
#include "simulator/model/cluster.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "loadtable/view.h"
#include "simulator/model/backfill.h"
#include "simulator/model/jobs.h"
#include "simulator/model/summary.h"

#define PASS_S 30.0
/* The counters are read this often; less often where many OSTs would make that slow. */
#define SAMPLE_S 5.0
#define LONGEST_SAMPLE_S 60.0
#define OSTS_PER_SAMPLE_S 64
/* While no job is there, all but the last of this time is skipped. It is longer than any table. */
#define IDLE_KEPT_S 86400.0
#define LONGEST_S (20 * 366 * 86400.0)

const char *const cluster_policy_names[] = {"none", "busy", "licences", "aid", "default", NULL};

/* From loose to tight, ended by 0. The tightest delay nearly every job that meets another. */
static const double *const settings_tried[CLUSTER_POLICIES] = {
    [CLUSTER_BUSY] = (const double[]){0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.005, 0},
    [CLUSTER_LICENCES] = (const double[]){128, 64, 32, 24, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0},
    [CLUSTER_AID] = (const double[]){2, 1.5, 1.3, 1.2, 1.15, 1.1, 1.05, 1.02, 1.005, 0},
};

/* The events that come by the clock. */
struct timers {
    double pass_s;
    double sampled_s;
    double sample_length_s; /* INFINITY if nobody reads the counters */
    double *bytes;
};

static int check(const struct cluster_workload *workload, struct error *err)
{
    double first_s = INFINITY, last_s = -INFINITY;

    if (workload->nodes == 0)
        return error_set(err, "the simulated cluster has no nodes");
    for (size_t i = 0; i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        if (filesystem->osts < 1 || filesystem->osts > LOAD_MAX_OSTS ||
            !(filesystem->ost_bytes_per_s >= 1) || !isfinite(filesystem->ost_bytes_per_s) ||
            !(filesystem->background_bytes_per_s >= 0) ||
            !isfinite(filesystem->background_bytes_per_s))
            return error_set(err, "file system %s needs 1 to %d OSTs, with a capacity",
                             filesystem->name, LOAD_MAX_OSTS);
    }
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];

        if (!isfinite(job->submit_s) || !(job->runtime_s >= 0 && job->runtime_s < LONGEST_S))
            return error_set(err, "job %" PRIu32 " has no sensible submit time or run time",
                             job->id);
        first_s = fmin(first_s, job->submit_s);
        last_s = fmax(last_s, job->submit_s);
    }
    return last_s - first_s > LONGEST_S ? error_set(err, "the jobs span over 20 years") : 0;
}

static int by_submission(const void *a, const void *b)
{
    const struct sim_job *left = *(struct sim_job *const *)a, *right = *(struct sim_job *const *)b;

    if (left->submit_s != right->submit_s)
        return left->submit_s < right->submit_s ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

static void sort_arrivals(struct sim_state *cluster)
{
    const struct cluster_workload *workload = cluster->workload;
    double first_s = INFINITY;

    for (size_t i = 0; i < workload->job_count; i++)
        first_s = fmin(first_s, workload->jobs[i].submit_s);
    cluster->origin_s = floor(first_s) - CLUSTER_START_S - PASS_S;
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];

        cluster->runs[i] = (struct sim_job){
            .job = job,
            .index = i,
            .nodes = (uint32_t)fmax(1, fmin(job->nodes, workload->nodes)),
            .submit_s = job->submit_s - cluster->origin_s,
            .limit_s = job->limit_s > 0 ? fmin(job->limit_s, LONGEST_S) : job->runtime_s};
        cluster->arrivals[i] = &cluster->runs[i];
    }
    qsort(cluster->arrivals, workload->job_count, sizeof(struct sim_job *), by_submission);
}

static struct storage *create_storage(struct sim_state *cluster)
{
    const struct cluster_workload *workload = cluster->workload;
    struct storage *storage;

    for (size_t i = 0; i < workload->filesystem_count; i++)
        cluster->ost_count += (size_t)workload->filesystems[i].osts;
    storage = storage_create(cluster->ost_count);
    for (size_t i = 0, target = 0; storage && i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        for (int ost = 0; ost < filesystem->osts; ost++)
            storage_set_target(storage, target++, filesystem->ost_bytes_per_s,
                               filesystem->background_bytes_per_s, cluster->now_s);
    }
    return storage;
}

static int cluster_init(struct sim_state *cluster)
{
    size_t room = cluster->workload->job_count + 1;

    cluster->now_s = CLUSTER_START_S;
    cluster->next_wake_s = INFINITY;
    cluster->free_nodes = cluster->workload->nodes;
    cluster->storage = create_storage(cluster);
    cluster->admission = admission_create(cluster->workload, cluster->options);
    cluster->runs = calloc(room, sizeof *cluster->runs);
    cluster->arrivals = calloc(3 * room, sizeof(struct sim_job *));
    if (!cluster->storage || !cluster->admission || !cluster->runs || !cluster->arrivals)
        return -1;
    cluster->queue = cluster->arrivals + room;
    cluster->running = cluster->queue + room;
    sort_arrivals(cluster);
    return 0;
}

static void cluster_clear(struct sim_state *cluster)
{
    for (size_t i = 0; i < cluster->running_count; i++)
        run_release(cluster->running[i]);
    storage_destroy(cluster->storage);
    admission_destroy(cluster->admission);
    free(cluster->runs);
    free(cluster->arrivals);
}

static void end_run(struct sim_state *cluster, struct sim_job *run)
{
    run->outcome.end_s = cluster->now_s;
    cluster->free_nodes += run->nodes;
    admission_ended(cluster->admission, run->index, cluster->now_s);
    run_release(run);
}

/* 1 if a job ended, else 0; -1 when memory runs out. */
static int wake_runs(struct sim_state *cluster)
{
    size_t before = cluster->running_count;
    struct transfer *done;
    bool failed = false;

    while ((done = storage_take_done(cluster->storage, cluster->now_s)))
        run_end_burst(cluster, done->owner);
    if (cluster->next_wake_s > cluster->now_s)
        return 0;
    cluster->next_wake_s = INFINITY;
    cluster->running_count = 0;
    for (size_t i = 0; i < before; i++) {
        struct sim_job *run = cluster->running[i];

        if (run->wake_s <= cluster->now_s && run->left_s <= 0) {
            end_run(cluster, run);
            continue;
        }
        if (run->wake_s <= cluster->now_s)
            failed |= run_begin_burst(cluster, run) < 0;
        else if (run->wake_s < cluster->next_wake_s)
            cluster->next_wake_s = run->wake_s;
        cluster->running[cluster->running_count++] = run;
    }
    return failed ? -1 : cluster->running_count < before;
}

static int sample(struct sim_state *cluster, struct timers *timers, struct error *err)
{
    const struct cluster_options *options = cluster->options;
    double start_s = timers->sampled_s;

    timers->sampled_s = cluster->now_s;
    for (size_t i = 0; i < cluster->ost_count; i++) {
        double moved[2] = {0};

        storage_take_moved(cluster->storage, i, cluster->now_s, moved);
        timers->bytes[i] = moved[0] + moved[1];
    }
    admission_sample(cluster->admission, start_s, cluster->now_s, timers->bytes);
    if (!options->on_traffic)
        return 0;
    return options->on_traffic(options->traffic_arg, cluster->origin_s + start_s,
                               cluster->origin_s + cluster->now_s, timers->bytes, err);
}

static int pass(struct sim_state *cluster, struct error *err)
{
    while (cluster->arrived < cluster->workload->job_count &&
           cluster->arrivals[cluster->arrived]->submit_s <= cluster->now_s)
        cluster->queue[cluster->queued++] = cluster->arrivals[cluster->arrived++];
    return cluster_schedule(cluster) < 0 ? error_no_memory(err) : 0;
}

static void skip_idle_time(struct sim_state *cluster, struct timers *timers)
{
    double idle_s = cluster->arrivals[cluster->arrived]->submit_s - cluster->now_s;
    double skipped_s = IDLE_KEPT_S * (floor(idle_s / IDLE_KEPT_S) - 1);

    if (skipped_s <= 0)
        return;
    cluster->now_s += skipped_s;
    timers->pass_s += skipped_s;
    timers->sampled_s += skipped_s;
    for (size_t i = 0; i < cluster->ost_count; i++)
        storage_take_moved(cluster->storage, i, cluster->now_s, (double[2]){0});
}

static int step(struct sim_state *cluster, struct timers *timers, struct error *err)
{
    double sample_s = timers->sampled_s + timers->sample_length_s;
    double timed_s = fmin(cluster->next_wake_s, fmin(timers->pass_s, sample_s));
    int ended;

    cluster->now_s = fmin(timed_s, storage_next_s(cluster->storage));
    if (cluster->now_s >= sample_s && sample(cluster, timers, err) < 0)
        return -1;
    if ((ended = wake_runs(cluster)) < 0)
        return error_no_memory(err);
    if (cluster->now_s >= timers->pass_s)
        timers->pass_s += PASS_S;
    else if (!ended)
        return 0;
    return pass(cluster, err);
}

static int simulate(struct sim_state *cluster, struct error *err)
{
    size_t osts = cluster->ost_count;
    struct timers timers = {cluster->now_s + PASS_S, cluster->now_s, INFINITY,
                            calloc(osts + 1, sizeof(double))};
    int rc = timers.bytes ? 0 : error_no_memory(err);

    if (cluster->options->on_traffic || admission_reads_load(cluster->admission))
        timers.sample_length_s =
            fmin(LONGEST_SAMPLE_S, SAMPLE_S * fmax(1, ceil((double)osts / OSTS_PER_SAMPLE_S)));
    while (rc == 0) {
        if (cluster->queued + cluster->running_count == 0) {
            if (cluster->arrived == cluster->workload->job_count)
                break;
            skip_idle_time(cluster, &timers);
        }
        rc = step(cluster, &timers, err);
    }
    free(timers.bytes);
    return rc;
}

static int report(const struct sim_state *cluster, struct cluster_outcome *outcomes,
                  struct cluster_summary *summary, struct error *err)
{
    for (size_t i = 0; outcomes && i < cluster->workload->job_count; i++) {
        outcomes[i] = cluster->runs[i].outcome;
        outcomes[i].start_s += cluster->origin_s;
        outcomes[i].end_s += cluster->origin_s;
    }
    if (cluster_summarize(cluster->runs, cluster->workload->job_count, summary) < 0)
        return error_no_memory(err);
    summary->setting = admission_setting(cluster->admission);
    return 0;
}

int cluster_run(const struct cluster_workload *workload, const struct cluster_options *options,
                struct cluster_outcome *outcomes, struct cluster_summary *summary,
                struct error *err)
{
    struct sim_state cluster = {.workload = workload, .options = options};
    int rc = check(workload, err);

    if (rc == 0 && cluster_init(&cluster) < 0)
        rc = error_no_memory(err);
    if (rc == 0)
        rc = simulate(&cluster, err);
    if (rc == 0)
        rc = report(&cluster, outcomes, summary, err);
    cluster_clear(&cluster);
    return rc;
}

int cluster_run_best(const struct cluster_workload *workload, const struct cluster_options *options,
                     struct cluster_outcome *outcomes, struct cluster_summary *summary,
                     struct error *err)
{
    const double *settings = settings_tried[options->policy];
    struct cluster_options best = *options, trial = *options;
    struct cluster_summary lowest = {.mean_io_slowdown = INFINITY};

    trial.on_traffic = NULL;
    for (; settings && *settings > 0; settings++) {
        trial.setting = *settings;
        if (cluster_run(workload, &trial, NULL, summary, err) < 0)
            return -1;
        if (summary->mean_io_slowdown < lowest.mean_io_slowdown) {
            lowest = *summary;
            best.setting = *settings;
        }
    }
    *summary = lowest;
    if (lowest.jobs > 0 && !outcomes && !options->on_traffic)
        return 0;
    return cluster_run(workload, &best, outcomes, summary, err);
}

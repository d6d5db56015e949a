/* The simulated cluster's clock: it goes from one event to the next until every job has ended. */
#include "simulator/model/cluster.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "loadtable/view.h"
#include "simulator/model/admission.h"
#include "simulator/model/backfill.h"
#include "simulator/model/jobs.h"
#include "simulator/model/summary.h"

#define PASS_S 30.0
/* The counters are read this often; less often where many OSTs would make that slow. */
#define SAMPLE_S 5.0
#define LONGEST_SAMPLE_S 60.0
#define OSTS_PER_SAMPLE_S 64
/* The policy busy reads only a mean over many minutes. */
#define BUSY_SAMPLE_S 30.0
/* The clock ticks from this long, and the load table's span, before a job arrives. */
#define LEAD_S 3600.0
#define PROGRESS_JOBS 1024

const char *const cluster_policy_names[] = {"none", "busy", "licences", "aid", "default", NULL};

/* From loose to tight, ended by 0. The tightest delay nearly every job that meets another. */
static const double *const settings_tried[CLUSTER_POLICIES] = {
    [CLUSTER_BUSY] = (const double[]){0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.005, 0},
    [CLUSTER_LICENCES] = (const double[]){128, 64, 32, 24, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0},
    [CLUSTER_AID] = (const double[]){2, 1.5, 1.3, 1.2, 1.15, 1.1, 1.05, 1.02, 1.005, 0},
};

/* The events that come by the clock. */
struct timers {
    double pass_s, sample_s; /* the next of each */
    double sampled_s;
    double sample_length_s; /* INFINITY if nobody reads the counters */
    double *moved;          /* by target */
};

uint32_t cluster_group_of(const char *label)
{
    char *end;
    unsigned long array = strtoul(label, &end, 10);

    return *end == '_' || *end == '+' ? (uint32_t)array | UINT32_C(1) << 31 : 0;
}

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

        if (!isfinite(job->submit_s) ||
            !(job->runtime_s >= 0 && job->runtime_s < CLUSTER_LONGEST_S))
            return error_set(err, "job %" PRIu32 " has no sensible submit time or run time",
                             job->id);
        first_s = fmin(first_s, job->submit_s);
        last_s = fmax(last_s, job->submit_s);
    }
    return last_s - first_s > CLUSTER_LONGEST_S ? error_set(err, "the jobs span over 20 years") : 0;
}

static int by_submission(const void *a, const void *b)
{
    const struct sim_job *left = *(struct sim_job *const *)a, *right = *(struct sim_job *const *)b;

    if (left->submit_s != right->submit_s)
        return left->submit_s < right->submit_s ? -1 : 1;
    return left < right ? -1 : 1;
}

static void sort_arrivals(struct sim_state *cluster)
{
    const struct cluster_workload *workload = cluster->workload;
    double first_s = INFINITY;
    bool sorted = true;

    for (size_t i = 0; i < workload->job_count; i++)
        first_s = fmin(first_s, workload->jobs[i].submit_s);
    cluster->origin_s = floor(first_s) - CLUSTER_START_S - PASS_S;
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];

        cluster->jobs[i] = (struct sim_job){
            .job = job,
            .nodes = (uint32_t)fmax(1, fmin(job->nodes, workload->nodes)),
            .submit_s = job->submit_s - cluster->origin_s,
            .limit_s = job->limit_s > 0 ? fmin(job->limit_s, CLUSTER_LONGEST_S) : job->runtime_s};
        cluster->arrivals[i] = &cluster->jobs[i];
        sorted = sorted && (i == 0 || job[-1].submit_s <= job->submit_s);
    }
    if (!sorted)
        qsort(cluster->arrivals, workload->job_count, sizeof(struct sim_job *), by_submission);
}

static struct storage *create_storage(struct sim_state *cluster)
{
    const struct cluster_workload *workload = cluster->workload;
    struct storage *storage;

    for (size_t i = 0; i < workload->filesystem_count; i++)
        cluster->ost_count += (size_t)workload->filesystems[i].osts;
    storage = storage_create(cluster->ost_count + workload->filesystem_count);
    for (size_t i = 0, target = 0; storage && i < workload->filesystem_count; i++) {
        const struct cluster_filesystem *filesystem = &workload->filesystems[i];

        for (int ost = 0; ost < filesystem->osts; ost++)
            storage_set_target(storage, target++, filesystem->ost_bytes_per_s,
                               filesystem->background_bytes_per_s, cluster->now_s);
        storage_set_target(storage, cluster->ost_count + i, filesystem->metadata_ops_per_s, 0,
                           cluster->now_s);
    }
    return storage;
}

static int cluster_init(struct sim_state *cluster)
{
    size_t room = cluster->workload->job_count + 1;

    cluster->now_s = CLUSTER_START_S;
    cluster->free_nodes = cluster->workload->nodes;
    cluster->queue_end = &cluster->queue;
    cluster->storage = create_storage(cluster);
    cluster->jobs = calloc(room, sizeof *cluster->jobs);
    cluster->arrivals = calloc(room, sizeof(struct sim_job *));
    if (!cluster->storage || !cluster->jobs || !cluster->arrivals)
        return -1;
    sort_arrivals(cluster);
    return (cluster->admission = admission_create(cluster)) ? 0 : -1;
}

static void cluster_clear(struct sim_state *cluster)
{
    for (size_t i = 0; cluster->ended < cluster->arrived && i < cluster->arrived; i++)
        free(cluster->arrivals[i]->progress);
    storage_destroy(cluster->storage);
    admission_destroy(cluster->admission);
    idmap_clear(&cluster->arrays);
    free(cluster->by_wake.entries);
    free(cluster->by_limit.entries);
    free(cluster->jobs);
    free(cluster->arrivals);
}

static void report_progress(const struct sim_state *cluster)
{
    const struct cluster_options *options = cluster->options;
    char stage[64];

    if (cluster->ended % PROGRESS_JOBS != 0)
        return;
    snprintf(stage, sizeof stage, "simulating the policy %s",
             cluster_policy_names[options->policy]);
    progress_tell(&options->progress, stage, cluster->ended, cluster->workload->job_count);
}

/* Fails only when memory runs out. */
static int wake_jobs(struct sim_state *cluster)
{
    struct transfer *done;

    while ((done = storage_take_done(cluster->storage, cluster->now_s)))
        if (sim_job_end_burst(cluster, done->owner) < 0)
            return -1;
    while (heap_min(&cluster->by_wake) <= cluster->now_s) {
        struct sim_job *job = heap_first(&cluster->by_wake);
        int ended = sim_job_wake(cluster, job);

        if (ended < 0)
            return -1;
        if (ended) {
            admission_ended(cluster->admission, job);
            report_progress(cluster);
        }
    }
    return 0;
}

/* Returns 1 if a delayed job may now go. */
static int sample(struct sim_state *cluster, struct timers *timers, struct error *err)
{
    const struct cluster_options *options = cluster->options;
    double start_s = timers->sampled_s;

    timers->sampled_s = cluster->now_s;
    timers->sample_s += timers->sample_length_s;
    for (size_t i = 0; i < cluster->ost_count + cluster->workload->filesystem_count; i++) {
        double moved[2] = {0};

        storage_take_moved(cluster->storage, i, cluster->now_s, moved);
        timers->moved[i] = moved[0] + moved[1];
    }
    if (options->on_traffic &&
        options->on_traffic(options->traffic_arg, cluster->origin_s + start_s,
                            cluster->origin_s + cluster->now_s, timers->moved, err) < 0)
        return -1;
    return admission_sample(cluster->admission, start_s, timers->moved);
}

static double next_arrival_s(const struct sim_state *cluster)
{
    return cluster->arrived < cluster->workload->job_count
               ? cluster->arrivals[cluster->arrived]->submit_s
               : INFINITY;
}

/* Fails only when memory runs out. */
static int pass(struct sim_state *cluster, bool quick)
{
    while (next_arrival_s(cluster) <= cluster->now_s)
        if (backfill_enqueue(cluster, cluster->arrivals[cluster->arrived++]) < 0)
            return -1;
    if (quick && !cluster->queue)
        return 0;
    return admission_review(cluster->admission) < 0 ? -1 : backfill_schedule(cluster, quick);
}

/* With nothing to decide, only the jobs' own events take time, however long the jobs run. */
static void skip_ticks(const struct sim_state *cluster, struct timers *timers)
{
    double until_s = next_arrival_s(cluster) - LEAD_S - admission_load_span_s(cluster->admission);

    if (cluster->queue || until_s <= timers->pass_s ||
        (cluster->options->on_traffic && cluster->ended < cluster->arrived))
        return;
    timers->pass_s += PASS_S * floor((until_s - timers->pass_s) / PASS_S);
    timers->sample_s = fmax(timers->sample_s, timers->pass_s);
}

static int step(struct sim_state *cluster, struct timers *timers, struct error *err)
{
    size_t ended = cluster->ended;
    int may_go = 0;
    bool due;

    cluster->now_s = fmin(fmin(heap_min(&cluster->by_wake), storage_next_s(cluster->storage)),
                          fmin(timers->pass_s, timers->sample_s));
    if (cluster->now_s >= timers->sample_s && (may_go = sample(cluster, timers, err)) < 0)
        return -1;
    if ((due = cluster->now_s >= timers->pass_s))
        timers->pass_s += PASS_S;
    if (wake_jobs(cluster) < 0 ||
        ((due || may_go || cluster->ended > ended) && pass(cluster, !due) < 0))
        return error_no_memory(err);
    if (due)
        skip_ticks(cluster, timers);
    return 0;
}

static double sample_length_s(const struct sim_state *cluster)
{
    double length_s = fmin(
        LONGEST_SAMPLE_S, SAMPLE_S * fmax(1, ceil((double)cluster->ost_count / OSTS_PER_SAMPLE_S)));

    length_s = fmax(length_s, cluster->options->sample_s);
    if (cluster->options->on_traffic)
        return length_s;
    if (admission_load_span_s(cluster->admission) == 0)
        return INFINITY;
    return cluster->options->policy == CLUSTER_BUSY ? fmax(length_s, BUSY_SAMPLE_S) : length_s;
}

static int simulate(struct sim_state *cluster, struct error *err)
{
    size_t targets = cluster->ost_count + cluster->workload->filesystem_count;
    double length_s = sample_length_s(cluster);
    struct timers timers = {cluster->now_s + PASS_S, cluster->now_s + length_s, cluster->now_s,
                            length_s, calloc(targets + 1, sizeof(double))};
    int rc = timers.moved ? 0 : error_no_memory(err);

    while (rc == 0 && cluster->ended < cluster->workload->job_count)
        rc = step(cluster, &timers, err);
    free(timers.moved);
    return rc;
}

static int report(const struct sim_state *cluster, struct cluster_outcome *outcomes,
                  struct cluster_summary *summary, struct error *err)
{
    for (size_t i = 0; outcomes && i < cluster->workload->job_count; i++) {
        outcomes[i] = cluster->jobs[i].outcome;
        outcomes[i].start_s += cluster->origin_s;
        outcomes[i].end_s += cluster->origin_s;
    }
    if (cluster_summarize(cluster->jobs, cluster->workload->job_count, summary) < 0)
        return error_no_memory(err);
    summary->contended_s = storage_contended_s(cluster->storage, cluster->now_s);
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

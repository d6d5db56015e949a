/* The simulated cluster's clock: it goes from one event to the next until every job has ended. */
#include "simulator/model/cluster.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "loadtable/view.h"
#include "simulator/model/cluster_model.h"
#include "simulator/model/summary.h"

#define PASS_S 30.0
/* The counters are read this often; less often where many OSTs would make that slow. */
#define SAMPLE_S 5.0
#define LONGEST_SAMPLE_S 60.0
#define OSTS_PER_SAMPLE_S 64
/* While no job is there, all but the last of this time is skipped. It is longer than any table. */
#define REMEMBERED_S 86400.0
#define LONGEST_S (20 * 366 * 86400.0)

const char *const cluster_policy_names[] = {"none", "busy", "licences", "aid", "default", NULL};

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
    const struct run *left = *(struct run *const *)a, *right = *(struct run *const *)b;

    if (left->submit_s != right->submit_s)
        return left->submit_s < right->submit_s ? -1 : 1;
    return left->index < right->index ? -1 : 1;
}

static void line_up(struct cluster *cluster)
{
    const struct cluster_workload *workload = cluster->workload;
    double first_s = INFINITY;

    for (size_t i = 0; i < workload->job_count; i++)
        first_s = fmin(first_s, workload->jobs[i].submit_s);
    cluster->origin_s = floor(first_s) - CLUSTER_DAWN_S - PASS_S;
    for (size_t i = 0; i < workload->job_count; i++) {
        const struct cluster_job *job = &workload->jobs[i];

        cluster->runs[i] = (struct run){
            .job = job,
            .index = i,
            .nodes = (uint32_t)fmax(1, fmin(job->nodes, workload->nodes)),
            .submit_s = job->submit_s - cluster->origin_s,
            .limit_s = job->limit_s > 0 ? fmin(job->limit_s, LONGEST_S) : job->runtime_s};
        cluster->arrivals[i] = &cluster->runs[i];
    }
    qsort(cluster->arrivals, workload->job_count, sizeof(struct run *), by_submission);
}

static int cluster_init(struct cluster *cluster)
{
    size_t room = cluster->workload->job_count + 1;

    cluster->now_s = CLUSTER_DAWN_S;
    cluster->next_wake_s = INFINITY;
    cluster->free_nodes = cluster->workload->nodes;
    cluster->storage = cluster_storage_create(cluster->workload);
    cluster->keeper = admission_create(cluster->workload, cluster->options);
    cluster->runs = calloc(room, sizeof *cluster->runs);
    cluster->arrivals = calloc(3 * room, sizeof(struct run *));
    if (!cluster->storage || !cluster->keeper || !cluster->runs || !cluster->arrivals)
        return -1;
    cluster->queue = cluster->arrivals + room;
    cluster->running = cluster->queue + room;
    line_up(cluster);
    return 0;
}

static void cluster_clear(struct cluster *cluster)
{
    for (size_t i = 0; i < cluster->running_count; i++)
        run_release(cluster->running[i]);
    cluster_storage_destroy(cluster->storage);
    admission_destroy(cluster->keeper);
    free(cluster->runs);
    free(cluster->arrivals);
}

static void end_run(struct cluster *cluster, struct run *run)
{
    run->outcome.end_s = cluster->now_s;
    cluster->free_nodes += run->nodes;
    admission_ended(cluster->keeper, run->index, cluster->now_s);
    run_release(run);
}

/* True if a job ended. */
static bool wake_runs(struct cluster *cluster)
{
    size_t before = cluster->running_count;
    struct burst *done;

    while ((done = cluster_storage_take_done(cluster->storage)))
        run_end_burst(cluster, &cluster->runs[done->job]);
    if (cluster->next_wake_s > cluster->now_s)
        return false;
    cluster->next_wake_s = INFINITY;
    cluster->running_count = 0;
    for (size_t i = 0; i < before; i++) {
        struct run *run = cluster->running[i];

        if (run->wake_s <= cluster->now_s && run->left_s <= 0) {
            end_run(cluster, run);
            continue;
        }
        if (run->wake_s <= cluster->now_s)
            run_begin_burst(cluster, run);
        else if (run->wake_s < cluster->next_wake_s)
            cluster->next_wake_s = run->wake_s;
        cluster->running[cluster->running_count++] = run;
    }
    return cluster->running_count < before;
}

static int sample(struct cluster *cluster, struct timers *timers, struct error *err)
{
    const struct cluster_options *options = cluster->options;
    double start_s = timers->sampled_s;

    timers->sampled_s = cluster->now_s;
    cluster_storage_read(cluster->storage, timers->bytes);
    admission_sample(cluster->keeper, start_s, cluster->now_s, timers->bytes);
    if (!options->on_traffic)
        return 0;
    return options->on_traffic(options->traffic_arg, cluster->origin_s + start_s,
                               cluster->origin_s + cluster->now_s, timers->bytes, err);
}

static int pass(struct cluster *cluster, struct error *err)
{
    while (cluster->arrived < cluster->workload->job_count &&
           cluster->arrivals[cluster->arrived]->submit_s <= cluster->now_s)
        cluster->queue[cluster->queued++] = cluster->arrivals[cluster->arrived++];
    return cluster_schedule(cluster) < 0 ? error_no_memory(err) : 0;
}

static void skip_idle_time(struct cluster *cluster, struct timers *timers)
{
    double idle_s = cluster->arrivals[cluster->arrived]->submit_s - cluster->now_s;
    double skipped_s = REMEMBERED_S * (floor(idle_s / REMEMBERED_S) - 1);

    if (skipped_s <= 0)
        return;
    cluster->now_s += skipped_s;
    timers->pass_s += skipped_s;
    timers->sampled_s += skipped_s;
}

static int step(struct cluster *cluster, struct timers *timers, struct error *err)
{
    double sample_s = timers->sampled_s + timers->sample_length_s;
    double timed_s = fmin(cluster->next_wake_s, fmin(timers->pass_s, sample_s));
    double stripe_s = cluster_storage_next_s(cluster->storage);
    bool stripe_first = stripe_s < timed_s - cluster->now_s, ended;

    cluster_storage_advance(cluster->storage, stripe_first ? stripe_s : timed_s - cluster->now_s);
    cluster->now_s = stripe_first ? fmin(cluster->now_s + stripe_s, timed_s) : timed_s;
    if (cluster->now_s >= sample_s && sample(cluster, timers, err) < 0)
        return -1;
    ended = wake_runs(cluster);
    if (cluster->now_s >= timers->pass_s)
        timers->pass_s += PASS_S;
    else if (!ended)
        return 0;
    return pass(cluster, err);
}

static int simulate(struct cluster *cluster, struct error *err)
{
    size_t osts = cluster_storage_osts(cluster->storage);
    struct timers timers = {cluster->now_s + PASS_S, cluster->now_s, INFINITY,
                            calloc(osts + 1, sizeof(double))};
    int rc = timers.bytes ? 0 : error_no_memory(err);

    if (cluster->options->on_traffic || admission_reads_load(cluster->keeper))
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

static int report(const struct cluster *cluster, struct cluster_outcome *outcomes,
                  struct cluster_summary *summary, struct error *err)
{
    for (size_t i = 0; outcomes && i < cluster->workload->job_count; i++) {
        outcomes[i] = cluster->runs[i].outcome;
        outcomes[i].start_s += cluster->origin_s;
        outcomes[i].end_s += cluster->origin_s;
    }
    if (cluster_summarize(cluster->runs, cluster->workload->job_count, summary) < 0)
        return error_no_memory(err);
    summary->setting = admission_setting(cluster->keeper);
    return 0;
}

int cluster_run(const struct cluster_workload *workload, const struct cluster_options *options,
                struct cluster_outcome *outcomes, struct cluster_summary *summary,
                struct error *err)
{
    struct cluster cluster = {.workload = workload, .options = options};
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

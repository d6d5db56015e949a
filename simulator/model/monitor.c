/* The simulated iogated. */
#include "simulator/model/monitor.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/text.h"
#include "loadtable/histogram.h"
#include "simulator/model/jobs.h"

#define METADATA_WINDOW_S 30.0
#define JOB_STATS_INTERVAL_S 30.0
/* iogated asks sstat once a minute, and Slurm's own poll is up to 30 s older than that. */
#define SSTAT_INTERVAL_S 90.0
#define ROW_KEPT_S 120.0 /* after its job's end */

struct monitored_ost {
    struct histogram *histogram;
    double added_s; /* the histogram has the time until then, and the OST was idle since */
};

/* A job's counters at the last collection, and its means so far. */
struct monitored_job {
    const struct sim_job *job;
    uint32_t id;
    int filesystem, osts;
    double collected_s, measured_s;
    double totals[2], rates[2], means[2]; /* bytes, and metadata operations */
};

struct monitor {
    const struct sim_state *cluster;
    enum cluster_source source;
    struct load_view view;
    size_t row_capacity;
    struct monitored_ost *osts;
    struct monitored_job *jobs; /* by id */
    size_t job_count, job_capacity;
    double sampled_s, published_s, collected_s;
};

static int add_filesystem(struct monitor *monitor, const struct cluster_filesystem *filesystem,
                          const struct load_settings *shape)
{
    struct load_view *view = &monitor->view;
    struct load_filesystem *row = &view->filesystems[view->filesystem_count++];

    TEXT_COPY(row->name, filesystem->name);
    row->metadata_known = filesystem->metadata_ops_per_s > 0;
    row->metadata_capacity_ops_per_s = filesystem->metadata_ops_per_s;
    row->metadata_capacity_origin = CAPACITY_CONFIGURED;
    for (int index = 0; index < filesystem->osts; index++) {
        struct load_ost *ost = &view->osts[view->count];
        struct monitored_ost *monitored = &monitor->osts[view->count++];
        struct target_name target;

        target_of_ost(&target, filesystem->name, index);
        TEXT_COPY(ost->filesystem, filesystem->name);
        TEXT_COPY(ost->name, target.name);
        monitored->added_s = monitor->cluster->now_s;
        if (!(monitored->histogram = histogram_create(shape, filesystem->ost_bytes_per_s)))
            return -1;
    }
    return 0;
}

struct monitor *monitor_create(const struct sim_state *cluster, const struct load_settings *shape,
                               enum cluster_source source)
{
    const struct cluster_workload *workload = cluster->workload;
    struct monitor *monitor = calloc(1, sizeof *monitor);
    bool failed;

    if (!monitor)
        return NULL;
    monitor->cluster = cluster;
    monitor->source = source;
    monitor->osts = calloc(cluster->ost_count + 1, sizeof *monitor->osts);
    monitor->view = (struct load_view){
        .span_s = shape->window_s * shape->windows,
        .bands = shape->bands,
        .recent_s = histogram_recent_s(shape),
        .stale_after_s = shape->stale_after_s,
        .osts = calloc(cluster->ost_count + 1, sizeof(struct load_ost)),
        .filesystems = calloc(workload->filesystem_count + 1, sizeof(struct load_filesystem))};
    failed = !monitor->osts || !monitor->view.osts || !monitor->view.filesystems;
    for (size_t i = 0; !failed && i < workload->filesystem_count; i++)
        failed = add_filesystem(monitor, &workload->filesystems[i], shape) < 0;
    if (!failed)
        return monitor;
    monitor_destroy(monitor);
    return NULL;
}

void monitor_destroy(struct monitor *monitor)
{
    if (!monitor)
        return;
    for (size_t i = 0; i < monitor->view.count; i++)
        free(monitor->osts[i].histogram);
    free(monitor->osts);
    free(monitor->jobs);
    free(monitor->view.osts);
    free(monitor->view.filesystems);
    free(monitor->view.jobs);
    free(monitor);
}

int monitor_add_job(struct monitor *monitor, const struct sim_job *job)
{
    size_t slot = monitor->job_count;

    if (monitor->source == CLUSTER_COUNTERS || job->job->unmeasured ||
        (monitor->source == CLUSTER_JOB_STATS && job->progress->io.filesystem < 0))
        return 0;
    if (ARRAY_RESERVE(monitor->jobs, monitor->job_capacity, slot + 1) < 0 ||
        ARRAY_RESERVE(monitor->view.jobs, monitor->row_capacity, slot + 1) < 0)
        return -1;
    for (monitor->job_count++; slot > 0 && monitor->jobs[slot - 1].id > job->job->id; slot--)
        monitor->jobs[slot] = monitor->jobs[slot - 1];
    monitor->jobs[slot] =
        (struct monitored_job){job, job->job->id, job->progress->io.filesystem,
                               job->progress->io.osts, .collected_s = monitor->cluster->now_s};
    return 0;
}

/* job_stats know a job from its first I/O. sstat knows it from its start, sees no metadata, and
 * counts bytes that never reach the storage. */
static void collect_job(const struct monitor *monitor, struct monitored_job *monitored)
{
    const struct sim_job *job = monitored->job;
    double now_s = monitor->cluster->now_s, elapsed_s = now_s - monitored->collected_s;
    double totals[2], weight;

    sim_job_moved(monitor->cluster, job, &totals[0], &totals[1]);
    if (monitor->source == CLUSTER_SACCT && job->job->local_bytes > 0)
        totals[0] +=
            job->job->local_bytes * fmin(1, (now_s - job->outcome.start_s) / job->job->runtime_s);
    if (monitor->source == CLUSTER_SACCT)
        totals[1] = 0;
    monitored->collected_s = now_s;
    if (elapsed_s <= 0 || (monitor->source == CLUSTER_JOB_STATS && totals[0] + totals[1] <= 0))
        return;
    monitored->measured_s += elapsed_s;
    weight =
        expm1(-elapsed_s / LOAD_JOB_DECAY_S) / expm1(-monitored->measured_s / LOAD_JOB_DECAY_S);
    for (int i = 0; i < 2; i++) {
        monitored->rates[i] = fmax(0, totals[i] - monitored->totals[i]) / elapsed_s;
        monitored->means[i] += weight * (monitored->rates[i] - monitored->means[i]);
        monitored->totals[i] = totals[i];
    }
}

static void add_row(struct monitor *monitor, const struct monitored_job *job)
{
    struct load_job *row = &monitor->view.jobs[monitor->view.job_count++];

    *row = (struct load_job){.job_id = job->id,
                             .source = LOAD_SOURCE_SSTAT,
                             .measured_s = job->measured_s,
                             .mean_bytes_per_s = job->means[0],
                             .mean_metadata_ops_per_s = job->means[1],
                             .bytes_per_s = job->rates[0],
                             .metadata_ops_per_s = job->rates[1]};
    if (monitor->source == CLUSTER_JOB_STATS) {
        row->source = LOAD_SOURCE_JOB_STATS;
        row->osts = job->osts;
        memcpy(row->filesystem, monitor->view.filesystems[job->filesystem].name,
               sizeof row->filesystem);
    }
}

static void collect_jobs(struct monitor *monitor)
{
    double now_s = monitor->collected_s = monitor->cluster->now_s;
    size_t kept = monitor->view.job_count = 0;

    for (size_t i = 0; i < monitor->job_count; i++) {
        struct monitored_job *monitored = &monitor->jobs[i];
        const struct sim_job *job = monitored->job;

        if (!job->progress && now_s - job->outcome.end_s > ROW_KEPT_S)
            continue;
        if (job->progress || monitor->source == CLUSTER_JOB_STATS)
            collect_job(monitor, monitored);
        if (monitored->measured_s > 0)
            add_row(monitor, monitored);
        monitor->jobs[kept++] = *monitored;
    }
    monitor->job_count = kept;
    for (size_t i = 0; monitor->source == CLUSTER_JOB_STATS && i < monitor->view.filesystem_count;
         i++) {
        struct load_filesystem *row = &monitor->view.filesystems[i];

        row->ost_job_stats_s = now_s;
        row->mdt_job_stats_s = row->metadata_known ? now_s : 0;
    }
}

/* Most samples are idle, and a stretch of them is added as one. */
static void add_interval(struct monitored_ost *ost, double until_s, double bytes)
{
    if (until_s > ost->added_s)
        histogram_add(ost->histogram, ost->added_s, until_s, 0, bytes);
    ost->added_s = until_s;
}

void monitor_sample(struct monitor *monitor, double start_s, const double *moved)
{
    double end_s = monitor->sampled_s = monitor->cluster->now_s;

    for (size_t i = 0; i < monitor->view.count; i++) {
        if (moved[i] == 0)
            continue;
        add_interval(&monitor->osts[i], start_s, 0);
        add_interval(&monitor->osts[i], end_s, moved[i]);
    }
    for (size_t i = 0; i < monitor->view.filesystem_count; i++) {
        double *rate = &monitor->view.filesystems[i].metadata_ops_per_s;

        *rate -= expm1((start_s - end_s) / METADATA_WINDOW_S) *
                 (moved[monitor->view.count + i] / (end_s - start_s) - *rate);
    }
    if (end_s - monitor->collected_s >=
        (monitor->source == CLUSTER_SACCT ? SSTAT_INTERVAL_S : JOB_STATS_INTERVAL_S))
        collect_jobs(monitor);
    for (size_t i = 0; i < monitor->view.filesystem_count; i++)
        monitor->view.filesystems[i].job_stats_age_s = end_s - monitor->collected_s;
}

/* The OSTs are summed up only when somebody looks, which gives the same as doing it always. */
const struct load_view *monitor_view(struct monitor *monitor, bool *changed)
{
    *changed = monitor->published_s != monitor->sampled_s;
    monitor->published_s = monitor->sampled_s;
    for (size_t i = 0; *changed && i < monitor->view.count; i++) {
        add_interval(&monitor->osts[i], monitor->sampled_s, 0);
        histogram_summarize(monitor->osts[i].histogram, monitor->sampled_s, &monitor->view.osts[i]);
    }
    return &monitor->view;
}

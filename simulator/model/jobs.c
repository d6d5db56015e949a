/* A simulated job: it computes, waits for a burst, and computes again. */
#include "simulator/model/jobs.h"

#include <math.h>
#include <stdlib.h>

#define JITTER 0.015 /* of the period: one standard deviation */
/* A steady flow is played as bursts of this length, with nothing between them. */
#define STEADY_BURST_S 300.0
/* Shorter periods are played at this one, with the same share of I/O. */
#define SHORTEST_PERIOD_S 1.0

/* What is assumed of a job of which only the bytes are known: the middle of what the scenarios
 * draw. The last two are shares of a target's capacity. */
#define ASSUMED_PERIOD_S 600.0
#define ASSUMED_IO_SHARE 0.125
#define ASSUMED_OST_SHARE 0.55
#define LEAST_TARGET_SHARE 0.1
#define MAX_ASSUMED_BURSTS 32
#define LIGHT_BURSTS 2

/* Alone, a job gets no more from a target than it has, and its bursts are longer for that. */
static struct io_phases phases_of_pattern(const struct cluster_workload *workload,
                                          const struct pattern *truth)
{
    struct io_phases io = {cluster_filesystem_index(workload, truth->filesystem),
                           .first_burst_s = truth->first_burst_s};

    if (io.filesystem < 0)
        return io;

    const struct cluster_filesystem *filesystem = &workload->filesystems[io.filesystem];
    double width = fmax(1, fmin(truth->footprint, filesystem->osts));
    double mean = pattern_mean_bytes_per_s(truth) / width;
    double input = truth->startup_read_bytes / truth->startup_read_s / width;

    io.burst_s = io.period_s =
        truth->steady ? STEADY_BURST_S : fmax(truth->period_s, SHORTEST_PERIOD_S);
    if (mean * width >= 1) {
        io.osts = (int)width;
        io.ost_bytes_per_s =
            fmin(filesystem->ost_bytes_per_s, fmax(mean, truth->burst_bytes_per_s / width));
        io.burst_s *= fmin(1, mean / io.ost_bytes_per_s);
    }
    if (io.osts && isfinite(input) && input > 0) {
        io.input_s = truth->startup_read_s;
        io.input_ost_bytes_per_s = fmin(filesystem->ost_bytes_per_s, input);
    }
    if (truth->metadata_ops_per_s > 0)
        io.metadata_ops_per_s = fmin(filesystem->metadata_ops_per_s,
                                     truth->metadata_ops_per_s * io.period_s / io.burst_s);
    if (io.osts == 0 && io.metadata_ops_per_s == 0)
        io.filesystem = -1;
    return io;
}

static void assume_bursts(struct io_phases *io, const struct cluster_filesystem *filesystem,
                          const struct cluster_job *job)
{
    double mean = job->bytes / job->runtime_s, capacity = filesystem->ost_bytes_per_s;
    double peak = fmax(mean / ASSUMED_IO_SHARE, LEAST_TARGET_SHARE * capacity);

    io->osts = (int)fmin(ceil(peak / ASSUMED_OST_SHARE / capacity), filesystem->osts);
    io->ost_bytes_per_s = fmin(capacity, peak / io->osts);
    io->burst_s = io->period_s * fmin(1, mean / io->osts / io->ost_bytes_per_s);
}

/* Less than a second of one target is not worth an event. */
static struct io_phases phases_of_totals(const struct cluster_workload *workload,
                                         const struct cluster_job *job)
{
    struct io_phases io = {.filesystem = cluster_job_filesystem(workload, job)};

    if (io.filesystem < 0 || job->runtime_s <= 0)
        return (struct io_phases){.filesystem = -1};

    const struct cluster_filesystem *filesystem = &workload->filesystems[io.filesystem];
    double mdt_s =
        filesystem->metadata_ops_per_s > 0 ? job->metadata_ops / filesystem->metadata_ops_per_s : 0;
    double bursts = fmin(ceil(job->runtime_s / ASSUMED_PERIOD_S),
                         job->heavy ? MAX_ASSUMED_BURSTS : LIGHT_BURSTS);

    io.period_s = job->runtime_s / bursts;
    if (job->bytes >= filesystem->ost_bytes_per_s)
        assume_bursts(&io, filesystem, job);
    if (mdt_s >= 1) {
        double burst_s = fmin(io.period_s, fmax(io.burst_s, mdt_s / LEAST_TARGET_SHARE / bursts));

        io.ost_bytes_per_s *= io.burst_s / burst_s;
        io.burst_s = burst_s;
        io.metadata_ops_per_s = filesystem->metadata_ops_per_s * fmin(1, mdt_s / bursts / burst_s);
    }
    /* In the middle of each period, so that the job's end cuts none short. */
    io.first_burst_s = (io.period_s - io.burst_s) / 2;
    io.filesystem = io.burst_s > 0 ? io.filesystem : -1;
    return io;
}

/* Each job has its own generator (SplitMix64), so every policy meets the same random numbers. */
static double next_uniform(struct job_progress *progress)
{
    uint64_t bits = progress->random_state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return ((double)((bits ^ (bits >> 31)) >> 11) + 0.5) * 0x1p-53;
}

static double next_normal(struct job_progress *progress)
{
    double radius = sqrt(-2 * log(next_uniform(progress)));

    return radius * cos(2 * M_PI * next_uniform(progress));
}

/* Log-normal, with a mean of 1. */
static double irregular_factor(const struct sim_job *job)
{
    double sigma = job->job->irregularity;

    return sigma > 0 ? exp(sigma * (next_normal(job->progress) - sigma / 2)) : 1;
}

/* Every set of OSTs is as likely as any other (Knuth's selection sampling). */
static void choose_targets(const struct sim_state *cluster, struct job_progress *progress)
{
    const struct cluster_filesystem *filesystems = cluster->workload->filesystems;
    const struct io_phases *io = &progress->io;
    int count = filesystems[io->filesystem].osts, first = 0, *width = &progress->burst.width;

    for (int i = 0; i < io->filesystem; i++)
        first += filesystems[i].osts;
    if (io->osts == 1)
        progress->stripes[(*width)++].target = first + (int)(next_uniform(progress) * count);
    for (int i = 0; *width < io->osts; i++) {
        if (next_uniform(progress) * (count - i) <= io->osts - *width)
            progress->stripes[(*width)++].target = first + i;
    }
    if (io->metadata_ops_per_s > 0)
        progress->stripes[(*width)++] = (struct stripe){(int)cluster->ost_count + io->filesystem,
                                                        .wanted_per_s = io->metadata_ops_per_s};
}

static int compute(struct sim_state *cluster, struct job_progress *progress, double length_s)
{
    length_s = fmax(0, fmin(length_s, progress->left_s));
    progress->left_s -= length_s;
    return heap_set(&cluster->by_wake, &progress->wake, cluster->now_s + length_s);
}

static int compute_between_bursts(struct sim_state *cluster, struct sim_job *job)
{
    struct job_progress *progress = job->progress;
    double pause_s = progress->io.period_s - progress->io.burst_s;

    if (pause_s > 0) {
        pause_s *= irregular_factor(job);
        pause_s += JITTER * progress->io.period_s * next_normal(progress);
    }
    return compute(cluster, progress, pause_s);
}

static int compute_first(struct sim_state *cluster, struct sim_job *job)
{
    const struct io_phases *io = &job->progress->io;

    return io->first_burst_s > 0 ? compute(cluster, job->progress, io->first_burst_s - io->input_s)
                                 : compute_between_bursts(cluster, job);
}

static int do_io(struct sim_state *cluster, struct sim_job *job, double length_s,
                 double ost_bytes_per_s)
{
    struct job_progress *progress = job->progress;

    length_s = fmin(length_s, progress->left_s);
    progress->left_s -= length_s;
    progress->burst_began_s = cluster->now_s;
    job->outcome.ideal_io_s += length_s;
    job->outcome.bytes += length_s * ost_bytes_per_s * progress->io.osts;
    job->outcome.metadata_ops += length_s * progress->io.metadata_ops_per_s;
    for (int i = 0; i < progress->io.osts; i++)
        progress->stripes[i].wanted_per_s = ost_bytes_per_s;
    return storage_begin(cluster->storage, &progress->burst, length_s, cluster->now_s);
}

int sim_job_start(struct sim_state *cluster, struct sim_job *job)
{
    struct io_phases io = job->job->truth ? phases_of_pattern(cluster->workload, job->job->truth)
                                          : phases_of_totals(cluster->workload, job->job);
    struct job_progress *progress =
        calloc(1, sizeof *progress + ((size_t)io.osts + 1) * sizeof *progress->stripes);

    if (!(job->progress = progress))
        return -1;
    progress->io = io;
    progress->random_state = (cluster->options->seed << 32) ^ job->job->id;
    progress->left_s = job->job->runtime_s;
    progress->wake.owner = progress->limit.owner = progress->burst.owner = job;
    progress->burst.stripes = progress->stripes;
    job->outcome.start_s = cluster->now_s;
    cluster->free_nodes -= job->nodes;
    if (heap_set(&cluster->by_limit, &progress->limit, cluster->now_s + job->limit_s) < 0)
        return -1;
    if (io.filesystem < 0)
        return compute(cluster, progress, progress->left_s);
    choose_targets(cluster, progress);
    progress->burst.reads = io.input_s > 0;
    return progress->burst.reads ? do_io(cluster, job, io.input_s, io.input_ost_bytes_per_s)
                                 : compute_first(cluster, job);
}

int sim_job_wake(struct sim_state *cluster, struct sim_job *job)
{
    struct job_progress *progress = job->progress;

    heap_remove(&cluster->by_wake, &progress->wake);
    if (progress->left_s > 0)
        return do_io(cluster, job, progress->io.burst_s * irregular_factor(job),
                     progress->io.ost_bytes_per_s);
    heap_remove(&cluster->by_limit, &progress->limit);
    cluster->free_nodes += job->nodes;
    cluster->ended++;
    job->outcome.end_s = cluster->now_s;
    job->progress = NULL;
    free(progress);
    return 1;
}

int sim_job_end_burst(struct sim_state *cluster, struct sim_job *job)
{
    bool was_input = job->progress->burst.reads;

    job->outcome.io_s += cluster->now_s - job->progress->burst_began_s;
    job->progress->burst.reads = false;
    return was_input ? compute_first(cluster, job) : compute_between_bursts(cluster, job);
}

void sim_job_moved(const struct sim_state *cluster, const struct sim_job *job, double *bytes,
                   double *metadata_ops)
{
    const struct job_progress *progress = job->progress;

    *bytes = job->outcome.bytes;
    *metadata_ops = job->outcome.metadata_ops;
    for (int i = 0; progress && progress->burst.unfinished && i < progress->burst.width; i++)
        *(i < progress->io.osts ? bytes : metadata_ops) -=
            storage_left(cluster->storage, &progress->stripes[i], cluster->now_s);
}

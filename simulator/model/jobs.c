/* A simulated job: it computes, waits for a burst, and computes again. */
#include "simulator/model/jobs.h"

#include <math.h>
#include <stdlib.h>

#define JITTER 0.015 /* of the period: one standard deviation */
/* A steady flow is played as bursts of this length, with nothing between them. */
#define STEADY_BURST_S 300.0
/* Shorter periods are played at this one, with the same share of I/O. */
#define SHORTEST_PERIOD_S 1.0

/* Each job has its own generator (SplitMix64), so every policy meets the same random numbers. */
static double next_uniform(struct sim_job *run)
{
    uint64_t bits = run->random_state += UINT64_C(0x9e3779b97f4a7c15);

    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return ((double)((bits ^ (bits >> 31)) >> 11) + 0.5) * 0x1p-53;
}

static double jitter_s(struct sim_job *run)
{
    double radius = sqrt(-2 * log(next_uniform(run)));

    return JITTER * run->period_s * radius * cos(2 * M_PI * next_uniform(run));
}

/* Every set of OSTs is as likely as any other (Knuth's selection sampling). */
static int choose_osts(const struct sim_state *cluster, struct sim_job *run, int filesystem)
{
    const struct cluster_filesystem *filesystems = cluster->workload->filesystems;
    int count = filesystems[filesystem].osts, first = 0;
    int width = (int)fmax(1, fmin(run->job->truth->footprint, count));
    struct transfer *burst = &run->burst;

    for (int i = 0; i < filesystem; i++)
        first += filesystems[i].osts;
    burst->owner = run;
    if (!(burst->stripes = calloc((size_t)width, sizeof *burst->stripes)))
        return -1;
    for (int i = 0; burst->width < width; i++) {
        if (next_uniform(run) * (count - i) <= width - burst->width)
            burst->stripes[burst->width++].target = first + i;
    }
    return 0;
}

static void compute(struct sim_state *cluster, struct sim_job *run, double length_s)
{
    length_s = fmax(0, fmin(length_s, run->left_s));
    run->left_s -= length_s;
    run->wake_s = cluster->now_s + length_s;
    cluster->next_wake_s = fmin(cluster->next_wake_s, run->wake_s);
}

static void compute_between_bursts(struct sim_state *cluster, struct sim_job *run)
{
    double pause_s = run->period_s - run->burst_s;

    compute(cluster, run, pause_s > 0 ? pause_s + jitter_s(run) : 0);
}

static void compute_first(struct sim_state *cluster, struct sim_job *run, double spent_s)
{
    if (run->job->truth->first_burst_s > 0)
        compute(cluster, run, run->job->truth->first_burst_s - spent_s);
    else
        compute_between_bursts(cluster, run);
}

static int do_io(struct sim_state *cluster, struct sim_job *run, double length_s,
                 double ost_bytes_per_s)
{
    length_s = fmin(length_s, run->left_s);
    run->left_s -= length_s;
    run->outcome.ideal_io_s += length_s;
    run->wake_s = INFINITY;
    run->burst_began_s = cluster->now_s;
    for (int i = 0; i < run->burst.width; i++)
        run->burst.stripes[i].wanted_per_s = ost_bytes_per_s;
    return storage_begin(cluster->storage, &run->burst, length_s, cluster->now_s);
}

/* Alone, a job gets no more from an OST than it has, and its bursts are longer for that. */
static int begin_pattern(struct sim_state *cluster, struct sim_job *run,
                         double capacity_bytes_per_s)
{
    const struct pattern *truth = run->job->truth;
    double width = run->burst.width, mean = pattern_mean_bytes_per_s(truth) / width;
    double input_bytes_per_s = truth->startup_read_bytes / truth->startup_read_s / width;

    run->period_s = truth->steady ? STEADY_BURST_S : fmax(truth->period_s, SHORTEST_PERIOD_S);
    run->ost_bytes_per_s = fmin(capacity_bytes_per_s, fmax(mean, truth->burst_bytes_per_s / width));
    run->burst_s = run->period_s * fmin(1, mean / run->ost_bytes_per_s);
    run->burst.reads = isfinite(input_bytes_per_s) && input_bytes_per_s > 0;
    if (run->burst.reads)
        return do_io(cluster, run, truth->startup_read_s,
                     fmin(capacity_bytes_per_s, input_bytes_per_s));
    compute_first(cluster, run, 0);
    return 0;
}

int run_start(struct sim_state *cluster, struct sim_job *run)
{
    int filesystem = cluster_filesystem_of(cluster->workload, run->job->truth);

    run->outcome.start_s = cluster->now_s;
    run->left_s = run->job->runtime_s;
    run->random_state = (cluster->options->seed << 32) ^ run->job->id;
    if (filesystem < 0 || pattern_mean_bytes_per_s(run->job->truth) < 1) {
        compute(cluster, run, run->left_s);
        return 0;
    }
    if (choose_osts(cluster, run, filesystem) < 0)
        return -1;
    return begin_pattern(cluster, run, cluster->workload->filesystems[filesystem].ost_bytes_per_s);
}

int run_begin_burst(struct sim_state *cluster, struct sim_job *run)
{
    return do_io(cluster, run, run->burst_s, run->ost_bytes_per_s);
}

void run_end_burst(struct sim_state *cluster, struct sim_job *run)
{
    run->outcome.io_s += cluster->now_s - run->burst_began_s;
    if (run->burst.reads)
        compute_first(cluster, run, run->job->truth->startup_read_s);
    else
        compute_between_bursts(cluster, run);
    run->burst.reads = false;
}

void run_release(struct sim_job *run)
{
    free(run->burst.stripes);
    run->burst = (struct transfer){0};
}

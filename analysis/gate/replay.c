/* Simulates a site's history under the policies, and checks the result against what was measured.
 */
#include "analysis/gate/replay.h"

#include <math.h>
#include <stdlib.h>

/* Whatever the history says, simulated jobs must be able to finish. */
#define MAX_BACKGROUND_SHARE 0.8
/* More OSTs than this would only take longer, where their number is a guess. */
#define MAX_ASSUMED_OSTS 32
#define MOST_SAMPLES 250000
#define LONGEST_SAMPLE_S 30.0

/* Two slowdowns disagree beyond this factor. So do their excesses over 1, from which the gain
 * comes, beyond theirs, unless they are as close as the timing of runs is exact. */
#define MAX_DISAGREEMENT 1.3
#define MAX_EXCESS_DISAGREEMENT 2.0
#define TIMING_ERROR 0.1
/* Oversubscribed OSTs deliver as little as two thirds of their capacity. */
#define BUSY_SHARE 0.5
#define MAX_UNEXPLAINED_SHARE 0.5

bool replay_runs_policy(const struct replay_options *options, int policy)
{
    return policy == CLUSTER_NONE || options->policy == REPLAY_ALL_POLICIES ||
           policy == options->policy;
}

/* A capacity that is given scales every file system alike. */
static void size_filesystems(const struct replay_workload *workload, double capacity_bytes_per_s,
                             struct cluster_filesystem *filesystems)
{
    for (size_t i = 0; i < workload->cluster.filesystem_count; i++) {
        struct cluster_filesystem *sized = &filesystems[i];

        *sized = workload->cluster.filesystems[i];
        if (workload->has_counters) {
            sized->ost_bytes_per_s *= capacity_bytes_per_s / workload->capacity_bytes_per_s;
        } else {
            sized->osts =
                (int)fmin(ceil(capacity_bytes_per_s / sized->ost_bytes_per_s), MAX_ASSUMED_OSTS);
            sized->ost_bytes_per_s = capacity_bytes_per_s / sized->osts;
        }
        sized->background_bytes_per_s =
            fmin(sized->background_bytes_per_s, MAX_BACKGROUND_SHARE * sized->ost_bytes_per_s);
    }
}

/* The two simple policies have no configuration, and get the setting that turns out best. That
 * takes a dozen runs, so only the heavy jobs take part in them. */
static int choose_setting(const struct cluster_workload *cluster, struct cluster_options *options,
                          struct error *err)
{
    struct cluster_workload heavy = *cluster;
    struct cluster_job *jobs = calloc(cluster->job_count, sizeof *jobs);
    struct cluster_summary summary = {0};
    int status;

    heavy.jobs = jobs;
    heavy.job_count = 0;
    for (size_t i = 0; jobs && i < cluster->job_count; i++)
        if (cluster->jobs[i].truth || cluster->jobs[i].heavy)
            jobs[heavy.job_count++] = cluster->jobs[i];
    status = jobs ? cluster_run_best(&heavy, options, NULL, &summary, err) : error_no_memory(err);
    options->setting = summary.setting;
    free(jobs);
    return status;
}

/* Reading the simulated counters is most of the work, so a long history is read less often. */
static double sample_length_s(const struct replay_workload *workload)
{
    double span_s =
        workload->recorded[workload->cluster.job_count - 1].start_s - workload->recorded->start_s;

    return fmin(LONGEST_SAMPLE_S, 5 * floor(span_s / MOST_SAMPLES / 5));
}

static int run_policy(const struct replay_workload *workload,
                      const struct cluster_workload *cluster, const struct replay_options *given,
                      enum cluster_policy policy, struct replay_figures *figures, struct error *err)
{
    struct cluster_options options = {.policy = policy,
                                      .control = given->control,
                                      .seed = given->seed,
                                      .sample_s = sample_length_s(workload),
                                      .progress = workload->selection.progress};
    struct cluster_summary *summary = &figures->policies[policy];

    if (((policy == CLUSTER_BUSY || policy == CLUSTER_LICENCES) &&
         choose_setting(cluster, &options, err) < 0) ||
        cluster_run(cluster, &options, policy == CLUSTER_NONE ? given->ungated : given->outcomes,
                    summary, err) < 0)
        return -1;
    summary->mean_turnaround_s += workload->mean_queued_s;
    figures->saved_node_hours[policy] =
        figures->policies[CLUSTER_NONE].stalled_node_hours - summary->stalled_node_hours;
    return 0;
}

static void sum_traffic(const struct replay_workload *workload,
                        const struct cluster_filesystem *filesystems,
                        struct replay_figures *figures)
{
    double unexplained_bytes = 0, known_s = 0;

    for (size_t i = 0; i < workload->cluster.filesystem_count; i++) {
        const struct recorded_filesystem *recorded = &workload->recorded_filesystems[i];
        double capacity = filesystems[i].osts * filesystems[i].ost_bytes_per_s;

        figures->capacity_assumed |= recorded->capacity_assumed;
        figures->served_bytes += recorded->totals.served_bytes;
        known_s += recorded->totals.known_s;
        unexplained_bytes += recorded->totals.unexplained_bytes;
        figures->unexplained_busy_s +=
            traffic_balance_unexplained_s(&recorded->balance, BUSY_SHARE * capacity);
    }
    figures->unexplained_share =
        known_s > 0 ? unexplained_bytes / fmax(1, figures->served_bytes) : NAN;
}

static enum replay_check check(const struct replay_figures *figures)
{
    double simulated = figures->policies[CLUSTER_NONE].mean_io_slowdown;
    double measured = figures->measured_slowdown;
    double low = fmin(simulated, measured), high = fmax(simulated, measured);

    if (figures->unexplained_busy_s > 0)
        return REPLAY_UNEXPLAINED;
    if (high > MAX_DISAGREEMENT * low)
        return REPLAY_DISAGREES;
    if (high - 1 > MAX_EXCESS_DISAGREEMENT * (low - 1) && high - low > TIMING_ERROR)
        return simulated < measured ? REPLAY_UNDERSTATES : REPLAY_OVERSTATES;
    if (figures->unexplained_share > MAX_UNEXPLAINED_SHARE)
        return REPLAY_UNEXPLAINED;
    return isnan(measured) ? REPLAY_UNCHECKED : REPLAY_AGREES;
}

static double mean_slowdown(const struct slowdowns *slowdowns)
{
    double sum = 0;

    for (size_t i = 0; i < slowdowns->count; i++)
        sum += slowdowns->runs[i].bursts > 0 ? slowdowns->runs[i].slowdown : 0;
    return slowdowns->measured > 0 ? sum / (double)slowdowns->measured : NAN;
}

int replay_run(const struct replay_workload *workload, const struct replay_options *options,
               struct replay_figures *figures, struct error *err)
{
    struct cluster_workload cluster = workload->cluster;
    struct cluster_filesystem *filesystems = calloc(cluster.filesystem_count, sizeof *filesystems);
    bool given = options->capacity_bytes_per_s > 0;
    int status = 0;

    *figures =
        (struct replay_figures){.capacity_bytes_per_s = given ? options->capacity_bytes_per_s
                                                              : workload->capacity_bytes_per_s,
                                .measured_slowdown = mean_slowdown(&workload->slowdowns)};
    if (!(cluster.filesystems = filesystems))
        return error_no_memory(err);
    size_filesystems(workload, figures->capacity_bytes_per_s, filesystems);
    for (int policy = 0; status == 0 && policy < CLUSTER_POLICIES; policy++)
        if (replay_runs_policy(options, policy))
            status = run_policy(workload, &cluster, options, policy, figures, err);
    sum_traffic(workload, filesystems, figures);
    figures->capacity_assumed &= !given;
    figures->check = check(figures);
    free(filesystems);
    return status;
}

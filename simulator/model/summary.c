/* The figures of a simulation, and the search for the setting that gives a baseline its best. */
#include "simulator/model/summary.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#define HOUR_S 3600.0

/* From loose to tight, ended by 0. The tightest delay nearly every job that meets another. */
static const double *const settings_tried[CLUSTER_POLICIES] = {
    [CLUSTER_BUSY] = (const double[]){0.6, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.02, 0.005, 0},
    [CLUSTER_LICENCES] = (const double[]){128, 64, 32, 24, 16, 12, 10, 8, 6, 5, 4, 3, 2, 1, 0},
    [CLUSTER_AID] = (const double[]){2, 1.5, 1.3, 1.2, 1.15, 1.1, 1.05, 1.02, 1.005, 0},
};

static void add_run(const struct run *run, struct cluster_summary *summary, double *slowdowns)
{
    const struct cluster_outcome *outcome = &run->outcome;
    double turnaround_s = outcome->end_s - run->submit_s;

    summary->mean_turnaround_s += turnaround_s;
    if (outcome->ideal_io_s > 0) {
        slowdowns[summary->heavy_jobs++] = fmax(1, outcome->io_s / outcome->ideal_io_s);
        summary->heavy_turnaround_s += turnaround_s;
        summary->stalled_node_hours +=
            run->nodes * fmax(0, outcome->io_s - outcome->ideal_io_s) / HOUR_S;
    }
    summary->delayed_jobs += run->first_refused_s > 0;
    summary->delayed_node_hours += run->nodes * outcome->delay_s / HOUR_S;
    summary->mean_delay_s += outcome->delay_s;
    summary->longest_delay_s = fmax(summary->longest_delay_s, outcome->delay_s);
}

int cluster_summarize(const struct run *runs, size_t count, struct cluster_summary *summary)
{
    double *slowdowns = calloc(count + 1, sizeof *slowdowns);

    if (!slowdowns)
        return -1;
    *summary = (struct cluster_summary){.jobs = count, .mean_io_slowdown = 1, .p95_io_slowdown = 1};
    for (size_t i = 0; i < count; i++)
        add_run(&runs[i], summary, slowdowns);
    summary->mean_turnaround_s /= fmax(1, (double)count);
    summary->heavy_turnaround_s /= fmax(1, (double)summary->heavy_jobs);
    summary->mean_delay_s /= fmax(1, (double)summary->delayed_jobs);
    if (summary->heavy_jobs > 0) {
        gsl_sort(slowdowns, 1, summary->heavy_jobs);
        summary->mean_io_slowdown = gsl_stats_mean(slowdowns, 1, summary->heavy_jobs);
        summary->p95_io_slowdown =
            gsl_stats_quantile_from_sorted_data(slowdowns, 1, summary->heavy_jobs, 0.95);
    }
    free(slowdowns);
    return 0;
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

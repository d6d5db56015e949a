/* The figures of a simulation. */
#include "simulator/model/summary.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <stdlib.h>

#define HOUR_S 3600.0

static void add_run(const struct sim_job *run, struct cluster_summary *summary, double *slowdowns)
{
    const struct cluster_outcome *outcome = &run->outcome;
    double turnaround_s = outcome->end_s - run->submit_s;
    bool is_heavy = run->job->truth || run->job->heavy;

    summary->mean_turnaround_s += turnaround_s;
    if (is_heavy && outcome->ideal_io_s > 0) {
        slowdowns[summary->heavy_jobs++] = fmax(1, outcome->io_s / outcome->ideal_io_s);
        summary->heavy_turnaround_s += turnaround_s;
    } else if (!is_heavy && run->first_refused_s > 0) {
        summary->delayed_light_jobs++;
        summary->longest_light_delay_s = fmax(summary->longest_light_delay_s, outcome->delay_s);
    }
    summary->stalled_node_hours +=
        run->nodes * fmax(0, outcome->io_s - outcome->ideal_io_s) / HOUR_S;
    summary->delayed_jobs += run->first_refused_s > 0;
    summary->delayed_node_hours += run->nodes * outcome->delay_s / HOUR_S;
    summary->mean_delay_s += outcome->delay_s;
    summary->longest_delay_s = fmax(summary->longest_delay_s, outcome->delay_s);
}

int cluster_summarize(const struct sim_job *runs, size_t count, struct cluster_summary *summary)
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

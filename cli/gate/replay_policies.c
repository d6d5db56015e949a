/* iogate replay: the history under each policy, as the simulator estimates it. */
#include <math.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "analysis/report/phrases.h"
#include "cli/gate/replay.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ost_list.h"

#define BASIS "estimate"

struct replay {
    const struct replay_request *request;
    struct replay_workload workload;
    struct replay_options options;
    struct replay_figures figures;
};

static const char *const policy_columns[] = {
    "policy",
    "basis",
    "+setting",
    "+jobs",
    "+heavy_jobs",
    "delayed_jobs",
    "mean_delay_s",
    "+longest_delay_s",
    "mean_io_slowdown",
    "+p95_io_slowdown",
    "mean_turnaround_s",
    "+stalled_node_hours",
    "+delayed_node_hours",
    "saved_node_hours",
    "+unexplained_share",
    "+capacity_bytes_per_s",
    NULL,
};

static const char *const job_columns[] = {
    "id",    "+label",  "user",    "name",  "nodes",       "+policy",
    "basis", "arrival", "delay_s", "cause", "io_slowdown", "ungated_io_slowdown",
    NULL,
};

static void list_policy(struct listing *listing, const struct replay *replay, int policy)
{
    const struct cluster_summary *summary = &replay->figures.policies[policy];

    listing_text(listing, cluster_policy_names[policy]);
    listing_text(listing, BASIS);
    listing_real(listing, summary->setting);
    listing_count(listing, summary->jobs);
    listing_count(listing, summary->heavy_jobs);
    listing_count(listing, summary->delayed_jobs);
    listing_seconds(listing, summary->mean_delay_s);
    listing_seconds(listing, summary->longest_delay_s);
    listing_real(listing, summary->mean_io_slowdown);
    listing_real(listing, summary->p95_io_slowdown);
    listing_seconds(listing, summary->mean_turnaround_s);
    listing_real(listing, summary->stalled_node_hours);
    listing_real(listing, summary->delayed_node_hours);
    listing_real(listing, replay->figures.saved_node_hours[policy]);
    listing_real(listing, replay->figures.unexplained_share);
    listing_rate(listing, replay->figures.capacity_bytes_per_s);
}

static double slowdown_of(const struct cluster_outcome *outcome)
{
    return outcome->ideal_io_s > 0 ? outcome->io_s / outcome->ideal_io_s : NAN;
}

static void list_job(struct listing *listing, const struct replay *replay, size_t index)
{
    const struct cluster_job *job = &replay->workload.cluster.jobs[index];
    const struct recorded_job *detail = &replay->workload.recorded[index];
    const struct cluster_outcome *outcome = &replay->options.outcomes[index];

    listing_text(listing, detail->id);
    listing_text(listing, detail->label);
    listing_text(listing, job->user);
    listing_text(listing, job->name);
    listing_count(listing, job->nodes);
    listing_text(listing, cluster_policy_names[replay->options.policy]);
    listing_text(listing, BASIS);
    listing_time(listing, job->submit_s);
    listing_seconds(listing, outcome->delay_s);
    listing_text(listing, decision_cause_names[outcome->cause]);
    listing_real(listing, slowdown_of(outcome));
    listing_real(listing, slowdown_of(&replay->options.ungated[index]));
}

/* The delay runs to the last refusal, so it is 0 for a job that was refused once. */
static bool has_waited(const struct cluster_outcome *outcome)
{
    return outcome->delay_s > 0 || outcome->cause != CAUSE_WITHIN_LIMIT;
}

static int print(const struct cli *cli, const struct replay *replay, struct error *err)
{
    bool by_job = replay->request->by_job;
    struct listing *listing = listing_create(cli->format, by_job ? job_columns : policy_columns);

    for (int policy = 0; !by_job && policy < CLUSTER_POLICIES; policy++)
        if (replay_runs_policy(&replay->options, policy))
            list_policy(listing, replay, policy);
    for (size_t i = 0; by_job && i < replay->workload.cluster.job_count; i++)
        if (has_waited(&replay->options.outcomes[i]))
            list_job(listing, replay, i);
    return listing_finish(listing, err);
}

static void warn_of_wide_jobs(const struct cluster_workload *workload)
{
    size_t count = 0;

    for (size_t i = 0; i < workload->job_count; i++)
        count += workload->jobs[i].nodes > workload->nodes;
    if (count > 0)
        diag_warning("--nodes %u is too few for %zu of the jobs; each gets the whole cluster",
                     workload->nodes, count);
}

static void note_inputs(const struct replay_workload *workload,
                        const struct replay_figures *figures)
{
    if (workload->skipped_jobs > 0)
        diag_warning("left out %zu job%s whose times cannot be right, such as %s",
                     workload->skipped_jobs, text_plural(workload->skipped_jobs),
                     TEXT_ESCAPED(workload->skipped_id));
    if (figures->capacity_assumed && workload->has_counters)
        diag_warning(CAPACITY_WARNING);
    else if (figures->capacity_assumed)
        diag_warning(
            "with no counters from the servers, the file system is only assumed to deliver "
            "%s, and the result depends on it; give --capacity",
            units_rate(figures->capacity_bytes_per_s).text);
    diag_note("these are estimates, from a simulation of %zu jobs on %u nodes",
              workload->cluster.job_count, workload->cluster.nodes);
    if (workload->byte_jobs > 0)
        diag_note(
            "of %zu of them only the bytes are known; they are taken to come in bursts, for an "
            "eighth of the time",
            workload->byte_jobs);
    if (isnan(figures->unexplained_share))
        diag_note("without the servers' counters, it is unknown how much traffic is unexplained");
    else
        diag_note("%.0f%% of the %s that the OSTs served is unexplained: no job's pattern or bytes "
                  "account for it",
                  100 * figures->unexplained_share, units_bytes(figures->served_bytes).text);
}

static void note_check(const struct slowdowns *slowdowns, const struct replay_figures *figures)
{
    const struct cluster_summary *ungated = &figures->policies[CLUSTER_NONE];
    static const char *const warnings[] = {
        [REPLAY_UNEXPLAINED] =
            "the simulation lacks the bursts of most of the traffic, so distrust "
            "the estimates; import job_stats or sacct's steps, and mine again",
        [REPLAY_DISAGREES] = "those disagree, so distrust the estimates; check load.ost_capacity, "
                             "and the patterns in 'iogate apps'",
        [REPLAY_UNDERSTATES] =
            "the simulation shows under half of the measured excess, so the gain "
            "may be larger; it lacks the bursts of jobs that are not known as heavy",
        [REPLAY_OVERSTATES] = "the simulation shows over twice the measured excess, so the gain is "
                              "likely to be smaller; check load.ost_capacity",
    };

    if (slowdowns->measured > 0 && figures->check != REPLAY_UNEXPLAINED)
        diag_note(
            "as a check: with no gate the simulated I/O slowdown is %.2f, and the one measured "
            "in %zu of the %zu heavy runs is %.2f",
            figures->policies[CLUSTER_NONE].mean_io_slowdown, slowdowns->measured, slowdowns->count,
            figures->measured_slowdown);
    if (ungated->heavy_jobs == 0 && !phrase_amount_vanishes(ungated->stalled_node_hours))
        diag_warning("the slowdown is that of heavy jobs, and there is none; light jobs stalled "
                     "each other for %s",
                     phrase_node_hours(ungated->stalled_node_hours).text);
    if (figures->unexplained_busy_s > 0)
        diag_warning(
            "for %s unexplained traffic kept the OSTs busy, and the simulation does not show "
            "it, so distrust the estimates; import job_stats or sacct's steps, or pin its "
            "application",
            units_duration(figures->unexplained_busy_s).text);
    else if (warnings[figures->check])
        diag_warning("%s", warnings[figures->check]);
}

static int simulate(const struct cli *cli, struct kb *kb, struct replay *replay, struct error *err)
{
    struct replay_options *options = &replay->options;
    struct control *control;
    int status;

    if (replay_workload_read(&replay->workload, kb, cli->config.settings,
                             &replay->request->selection, err) < 0)
        return -1;
    if (replay->request->by_job) {
        options->ungated = calloc(replay->workload.cluster.job_count, sizeof *options->ungated);
        options->outcomes = calloc(replay->workload.cluster.job_count, sizeof *options->outcomes);
        if (!options->ungated || !options->outcomes)
            return error_no_memory(err);
    }
    options->control = control = control_edit_preview(&cli->config, err);
    status = control ? replay_run(&replay->workload, options, &replay->figures, err) : -1;
    free(control);
    return status;
}

int replay_policies(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                    struct error *err)
{
    struct replay replay = {.request = request, .options = request->options};
    int status = simulate(cli, kb, &replay, err);

    progress_clear(request->progress);
    if (status == 0)
        status = print(cli, &replay, err);
    if (status == 0) {
        if (request->by_job && replay.figures.policies[request->options.policy].delayed_jobs == 0)
            diag_note("no job would have waited");
        warn_of_wide_jobs(&replay.workload.cluster);
        note_inputs(&replay.workload, &replay.figures);
        note_check(&replay.workload.slowdowns, &replay.figures);
    }
    free(replay.options.outcomes);
    free(replay.options.ungated);
    replay_workload_release(&replay.workload);
    return status;
}

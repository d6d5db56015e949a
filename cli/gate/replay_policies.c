/* iogate replay: the history under each policy, as the simulator estimates it. */
#include <math.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "cli/gate/replay.h"
#include "common/diag.h"
#include "knowledgebase/ost_list.h"

#define BASIS "estimate"
/* Two slowdowns disagree beyond this factor. So do their excesses over 1, from which the gain
 * comes, beyond theirs, unless they are as close as the timing of runs is exact. */
#define MAX_DISAGREEMENT 1.3
#define MAX_EXCESS_DISAGREEMENT 2.0
#define TIMING_ERROR 0.1

struct replay {
    const struct replay_request *request;
    struct replay_workload history;
    struct control *control;
    struct cluster_outcome *ungated, *outcomes;
    struct cluster_summary summaries[CLUSTER_POLICIES];
};

static const char *const policy_columns[] = {
    "policy",
    "basis",
    "+setting",
    "+jobs",
    "+heavy_jobs",
    "delayed_jobs",
    "mean_delay_s",
    "longest_delay_s",
    "mean_io_slowdown",
    "+p95_io_slowdown",
    "mean_turnaround_s",
    "+stalled_node_hours",
    "+delayed_node_hours",
    "saved_node_hours",
    NULL,
};

static const char *const job_columns[] = {
    "id",    "+label",  "user",    "name",  "nodes",       "+policy",
    "basis", "arrival", "delay_s", "cause", "io_slowdown", "ungated_io_slowdown",
    NULL,
};

/* The gate's rules run as the site has configured them. The two simple ones have no configuration,
 * and get their best setting in hindsight. */
static int simulate(struct replay *replay, enum cluster_policy policy, struct error *err)
{
    struct cluster_options options = {
        .policy = policy, .control = replay->control, .seed = replay->request->seed};
    bool simple = policy == CLUSTER_BUSY || policy == CLUSTER_LICENCES;

    return (simple ? cluster_run_best : cluster_run)(&replay->history.workload, &options,
                                                     policy == CLUSTER_NONE ? replay->ungated
                                                                            : replay->outcomes,
                                                     &replay->summaries[policy], err);
}

static bool is_wanted(const struct replay *replay, int policy)
{
    return policy == CLUSTER_NONE || replay->request->policy < 0 ||
           policy == replay->request->policy;
}

static void list_policy(struct listing *listing, const struct replay *replay, int policy)
{
    const struct cluster_summary *summary = &replay->summaries[policy];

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
    listing_seconds(listing, summary->mean_turnaround_s + replay->history.mean_queued_s);
    listing_real(listing, summary->stalled_node_hours);
    listing_real(listing, summary->delayed_node_hours);
    listing_real(listing,
                 replay->summaries[CLUSTER_NONE].stalled_node_hours - summary->stalled_node_hours);
}

static double slowdown_of(const struct cluster_outcome *outcome)
{
    return outcome->ideal_io_s > 0 ? outcome->io_s / outcome->ideal_io_s : NAN;
}

static void list_job(struct listing *listing, const struct replay *replay, size_t index)
{
    const struct cluster_job *job = &replay->history.workload.jobs[index];
    const struct history_job *detail = &replay->history.details[index];
    const struct cluster_outcome *outcome = &replay->outcomes[index];

    listing_text(listing, detail->id);
    listing_text(listing, detail->label);
    listing_text(listing, detail->user);
    listing_text(listing, detail->name);
    listing_count(listing, job->nodes);
    listing_text(listing, cluster_policy_names[replay->request->policy]);
    listing_text(listing, BASIS);
    listing_time(listing, job->submit_s);
    listing_seconds(listing, outcome->delay_s);
    listing_text(listing, decision_cause_names[outcome->cause]);
    listing_real(listing, slowdown_of(outcome));
    listing_real(listing, slowdown_of(&replay->ungated[index]));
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
        if (is_wanted(replay, policy))
            list_policy(listing, replay, policy);
    for (size_t i = 0; by_job && i < replay->history.workload.job_count; i++)
        if (has_waited(&replay->outcomes[i]))
            list_job(listing, replay, i);
    return listing_finish(listing, err);
}

static void warn_of_disagreement(double simulated, double measured)
{
    double low = fmin(simulated, measured), high = fmax(simulated, measured);

    if (high > MAX_DISAGREEMENT * low)
        diag_warning("those disagree, so distrust the estimates; check load.ost_capacity, and the "
                     "patterns in 'iogate apps'");
    else if (high - 1 > MAX_EXCESS_DISAGREEMENT * (low - 1) && high - low > TIMING_ERROR)
        diag_warning(simulated < measured
                         ? "the simulation shows under half of the measured excess, so the gain "
                           "may be larger; it lacks the bursts of jobs that are not known as heavy"
                         : "the simulation shows over twice the measured excess, so the gain is "
                           "likely to be smaller; check load.ost_capacity");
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

/* How far to trust the estimate: without a gate, it should come out as the history did. */
static void note_basis(const struct replay *replay)
{
    const struct slowdowns *slowdowns = &replay->history.slowdowns;
    double simulated = replay->summaries[CLUSTER_NONE].mean_io_slowdown, measured, sum = 0;

    if (slowdowns->capacity_assumed)
        diag_warning(CAPACITY_WARNING);
    diag_note("these are estimates, from a simulation of %zu jobs on %u nodes",
              replay->history.workload.job_count, replay->history.workload.nodes);
    for (size_t i = 0; i < slowdowns->count; i++)
        sum += slowdowns->runs[i].bursts > 0 ? slowdowns->runs[i].slowdown : 0;
    if (slowdowns->measured == 0)
        return;
    measured = sum / (double)slowdowns->measured;
    diag_note("as a check: with no gate the simulated I/O slowdown is %.2f, and the one measured "
              "in %zu of the %zu heavy runs is %.2f",
              simulated, slowdowns->measured, slowdowns->count, measured);
    warn_of_disagreement(simulated, measured);
}

static int simulate_and_print(const struct cli *cli, struct replay *replay, struct error *err)
{
    size_t count = replay->history.workload.job_count;

    if (!(replay->control = control_edit_preview(&cli->config, err)))
        return -1;
    /* They name today's jobs. */
    replay->control->release_count = 0;
    replay->control->release_all_s = 0;
    replay->ungated = calloc(count, sizeof *replay->ungated);
    replay->outcomes = calloc(count, sizeof *replay->outcomes);
    if (!replay->ungated || !replay->outcomes)
        return error_no_memory(err);
    for (int policy = 0; policy < CLUSTER_POLICIES; policy++)
        if (is_wanted(replay, policy) && simulate(replay, policy, err) < 0)
            return -1;
    if (print(cli, replay, err) < 0)
        return -1;
    if (replay->request->by_job && replay->summaries[replay->request->policy].delayed_jobs == 0)
        diag_note("no job would have waited");
    warn_of_wide_jobs(&replay->history.workload);
    note_basis(replay);
    return 0;
}

int replay_policies(const struct cli *cli, struct kb *kb, const struct replay_request *request,
                    struct error *err)
{
    struct replay replay = {.request = request};
    int status = history_read(&replay.history, kb, cli->config.settings, &request->history, err);

    if (status == 0)
        status = simulate_and_print(cli, &replay, err);
    free(replay.outcomes);
    free(replay.ungated);
    free(replay.control);
    history_release(&replay.history);
    return status;
}

/* Puts the backtest and the replay together, and judges. */
#include "analysis/gate/assessment.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "knowledgebase/summary.h"

#define HOUR_S 3600.0
/* How far off a guessed capacity is taken to be, either way. */
#define CAPACITY_DOUBT 2.0
/* As in the gate: even with a queue, some nodes stay idle while a job waits. */
#define QUEUED_IDLE_COST 0.05
#define SCHEDULING_LAG_S 120 /* a shorter wait does not show that nodes were scarce */

const char *const verdict_names[] = {"no-data", "unexplained", "no", "depends", "yes", NULL};

static double bytes_of(const struct cluster_job *job)
{
    return job->truth ? pattern_mean_bytes_per_s(job->truth) * job->runtime_s : job->bytes;
}

static int sum_users(struct assessment *assessment, const struct cluster_workload *cluster,
                     struct error *err)
{
    int status = 0;

    for (const struct cluster_job *job = cluster->jobs;
         status == 0 && job < cluster->jobs + cluster->job_count; job++)
        status = top_users_add(&assessment->by_bytes, job->user, job->name, bytes_of(job), err);
    top_users_finish(&assessment->by_bytes);
    return status;
}

static void describe_jobs(struct assessment *assessment, const struct replay_workload *workload)
{
    assessment->jobs = workload->cluster.job_count;
    assessment->jobs_with_io = workload->pattern_jobs + workload->byte_jobs;
    assessment->has_counters = workload->has_counters;
    assessment->from_s = workload->recorded->start_s;
    assessment->to_s = 0;
    for (size_t i = 0; i < assessment->jobs; i++) {
        const struct recorded_job *run = &workload->recorded[i];

        assessment->to_s = fmax(assessment->to_s, run->end_s);
        assessment->node_hours +=
            workload->cluster.jobs[i].nodes * (run->end_s - run->start_s) / HOUR_S;
    }
}

/* The share of the time in which some job waited to start. The simulation has no such queue, since
 * its jobs arrive when they really started. */
static double queued_share(const struct replay_workload *workload)
{
    const struct recorded_job *first = workload->recorded,
                              *last = first + workload->cluster.job_count - 1;
    double counted_from_s = last->start_s, queued_s = 0;

    for (size_t i = workload->cluster.job_count; i-- > 0;) {
        double from_s = fmax(first->start_s, first[i].start_s - first[i].queued_s);

        if (first[i].queued_s < SCHEDULING_LAG_S || from_s >= counted_from_s)
            continue;
        queued_s += fmin(first[i].start_s, counted_from_s) - from_s;
        counted_from_s = from_s;
    }
    return queued_s / fmax(1, last->start_s - first->start_s);
}

/* An application is known once `min_runs` of its runs have ended, one after the other. */
static double mined_in_time(const struct slowdowns *slowdowns, int min_runs)
{
    double bytes = 0, known_bytes = 0, busy_until_s = 0;
    int runs = 0;

    for (const struct measured_run *run = slowdowns->runs; run < slowdowns->runs + slowdowns->count;
         run++) {
        double moved = pattern_mean_bytes_per_s(run->pattern) * (run->end_s - run->start_s);

        if (run == slowdowns->runs || run->pattern != run[-1].pattern)
            busy_until_s = runs = 0;
        runs += run->start_s >= busy_until_s;
        busy_until_s = fmax(busy_until_s, run->end_s);
        bytes += moved;
        known_bytes += runs > min_runs ? moved : 0;
    }
    return known_bytes / bytes;
}

static int judge_foresight(struct assessment *assessment, struct kb *kb,
                           const struct settings *settings, const struct slowdowns *slowdowns,
                           struct error *err)
{
    struct backtest backtest;

    if (backtest_run(kb, settings, NULL, NULL, &backtest, err) < 0)
        return -1;
    assessment->known_by_mining = backtest.all.heavy_bytes == 0 && slowdowns->count > 0;
    assessment->known_share = assessment->known_by_mining
                                  ? mined_in_time(slowdowns, settings->miner.min_runs)
                                  : backtest.all.flagged_heavy_bytes / backtest.all.heavy_bytes;
    assessment->innocent_share =
        (double)backtest.all.flagged_innocent_jobs / (double)backtest.all.innocent_jobs;
    return 0;
}

static struct gain gain_of(const struct replay_figures *figures, double idle_cost)
{
    const struct cluster_summary *open = &figures->policies[CLUSTER_NONE],
                                 *gated = &figures->policies[CLUSTER_DEFAULT];
    struct gain gain = {
        .capacity_bytes_per_s = figures->capacity_bytes_per_s,
        .contended_s = open->contended_s,
        .stalled_node_hours = open->stalled_node_hours,
        .slowdown = open->mean_io_slowdown,
        .gated_slowdown = gated->mean_io_slowdown,
        .saved_node_hours = figures->saved_node_hours[CLUSTER_DEFAULT],
        .delayed_jobs = gated->delayed_jobs,
        .mean_delay_s = gated->mean_delay_s,
        .waited_node_hours = gated->delayed_node_hours,
        .turnaround_change = gated->mean_turnaround_s / open->mean_turnaround_s - 1,
    };

    gain.idled_node_hours = idle_cost * gain.waited_node_hours;
    gain.net_node_hours = gain.saved_node_hours - gain.idled_node_hours;
    return gain;
}

struct simulation {
    struct replay_workload workload; /* a shallow copy */
    struct replay_options options;
    struct replay_figures figures;
    pthread_t thread;
    bool has_thread;
    int status;
    struct error err;
};

static void *simulate_one(void *arg)
{
    struct simulation *run = arg;

    run->status = replay_run(&run->workload, &run->options, &run->figures, &run->err);
    return NULL;
}

/* Returns how many there are to try. */
static size_t choose_capacities(const struct replay_workload *workload, double given,
                                double *capacities)
{
    double likely = workload->capacity_bytes_per_s;

    capacities[0] = given;
    if (given > 0 ||
        !workload->recorded_filesystems[workload->cluster.main_filesystem].capacity_assumed)
        return 1;
    capacities[0] =
        fmin(likely, fmax(likely / CAPACITY_DOUBT, workload->least_capacity_bytes_per_s));
    capacities[1] = likely;
    capacities[2] = likely * CAPACITY_DOUBT;
    return ASSESSMENT_CAPACITIES;
}

/* The gate is simulated with the site's settings, enforcing for every job and basis. The lowest
 * capacity takes longest, so it tells the progress, and the others run beside it. */
static int simulate(struct assessment *assessment, const struct replay_workload *workload,
                    const struct assessment_request *request, struct error *err)
{
    struct simulation runs[ASSESSMENT_CAPACITIES] = {0};
    double capacities[ASSESSMENT_CAPACITIES];
    size_t count = choose_capacities(workload, request->capacity_bytes_per_s, capacities);
    struct control *control = control_create();
    int status = 0;

    if (!control)
        return error_no_memory(err);
    control->settings = *request->settings;
    control->settings.policy.idle_cost = assessment->idle_cost;
    control->settings.policy.enforce = (struct enforce_settings){0};
    for (size_t i = count; i-- > 0;) {
        runs[i].workload = *workload;
        runs[i].options =
            (struct replay_options){control, CLUSTER_DEFAULT, capacities[i], .seed = 1};
        if (i > 0)
            runs[i].workload.selection.progress = (struct progress_callback){0};
        if (!(runs[i].has_thread =
                  i > 0 && pthread_create(&runs[i].thread, NULL, simulate_one, &runs[i]) == 0))
            simulate_one(&runs[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (runs[i].has_thread)
            pthread_join(runs[i].thread, NULL);
        if (runs[i].status < 0)
            status = error_set(err, "%s", runs[i].err.text);
        assessment->gains[i] = gain_of(&runs[i].figures, assessment->idle_cost);
    }
    assessment->gain_count = count;
    assessment->unexplained_share = runs[count / 2].figures.unexplained_share;
    assessment->unexplained_busy_s = runs[count / 2].figures.unexplained_busy_s;
    assessment->measured_slowdown = runs[count / 2].figures.measured_slowdown;
    assessment->check = runs[count / 2].figures.check;
    free(control);
    return status;
}

static enum verdict judge(const struct assessment *assessment)
{
    bool misfits = assessment_misfits(assessment);
    bool understates = assessment->measured_slowdown > assessment_gain(assessment)->slowdown;
    size_t paying = 0;

    for (size_t i = 0; i < assessment->gain_count; i++)
        paying +=
            assessment->gains[i].net_node_hours >= ASSESSMENT_LEAST_GAIN * assessment->node_hours;
    if (paying == assessment->gain_count)
        return misfits && !understates ? VERDICT_UNEXPLAINED : VERDICT_YES;
    if (assessment->check == REPLAY_UNEXPLAINED || (paying == 0 && misfits && understates))
        return VERDICT_UNEXPLAINED;
    return paying > 0 ? VERDICT_DEPENDS : VERDICT_NO;
}

static int describe_history(struct assessment *assessment, struct kb *kb, struct error *err)
{
    struct kb_summary has;

    if (kb_summary(kb, &has, err) < 0)
        return -1;
    *assessment = (struct assessment){
        .jobs = has.jobs,
        .from_s = (double)has.first_job_s,
        .to_s = (double)has.last_job_s,
        .has_counters = has.targets > 0,
        .known_share = NAN,
        .innocent_share = NAN,
        .unexplained_share = has.targets > 0 ? 1 : NAN,
        .measured_slowdown = NAN,
    };
    return 0;
}

int assessment_make(struct assessment *assessment, struct kb *kb,
                    const struct assessment_request *request, struct error *err)
{
    const struct replay_selection selection = {request->from_s, request->to_s,
                                               .progress = request->progress};
    struct replay_workload workload;
    int status;

    if (describe_history(assessment, kb, err) < 0)
        return -1;
    status = replay_workload_read(&workload, kb, request->settings, &selection, err);
    if (status == 0) {
        describe_jobs(assessment, &workload);
        assessment->idle_cost = request->settings->policy.idle_cost;
        if (isnan(assessment->idle_cost))
            assessment->idle_cost = 1 - (1 - QUEUED_IDLE_COST) * queued_share(&workload);
        progress_tell(&request->progress, "forecasting each job", 0, 1);
        if (sum_users(assessment, &workload.cluster, err) < 0 ||
            judge_foresight(assessment, kb, request->settings, &workload.slowdowns, err) < 0 ||
            simulate(assessment, &workload, request, err) < 0)
            status = -1;
        else
            assessment->verdict = judge(assessment);
    } else if (workload.lacks_io) {
        status = 0;
    }
    replay_workload_release(&workload);
    return status;
}

const struct gain *assessment_gain(const struct assessment *assessment)
{
    return &assessment->gains[assessment->gain_count / 2];
}

bool assessment_is_short(const struct assessment *assessment)
{
    return assessment->jobs < ASSESSMENT_LEAST_JOBS ||
           assessment->to_s - assessment->from_s < ASSESSMENT_LEAST_SPAN_S;
}

bool assessment_misfits(const struct assessment *assessment)
{
    return assessment->check == REPLAY_DISAGREES || assessment->check == REPLAY_UNDERSTATES ||
           assessment->check == REPLAY_OVERSTATES;
}

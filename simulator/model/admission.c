/* The policies of the simulated cluster. The gate is told what a real site could tell it, and as
 * late: never a job's true I/O, unless the workload sets `known`. */
#include "simulator/model/admission.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "policy/campaign_key.h"
#include "policy/gate.h"
#include "policy/match.h"
#include "simulator/model/monitor.h"

#define USUAL_BUSY_LOAD 0.5
#define USUAL_LICENCES 4
/* From a job's end until the forecast knows of it: the most that iogated allows itself. */
#define HISTORY_LAG_S 300.0
/* The plugin's thread gives the gate the load every few seconds, which takes time for each running
 * job. Here that is done as often only while there is something to decide, and the jobs are few. */
#define DECIDING_JOBS_PER_S 50.0
#define LONGEST_DECIDING_S 120.0
#define IDLE_JOBS_PER_S 4.0
#define SHORTEST_IDLE_S 30.0
#define LONGEST_IDLE_S 1800.0
#define QUEUE_SCAN 100 /* records */

struct admission {
    struct sim_state *cluster;
    enum cluster_policy policy;
    double setting;
    struct control *control;
    struct gate *gate; /* NULL for a baseline */
    struct monitor *monitor;
    struct io_history *history;         /* NULL where no job is measured */
    struct sim_job *ended, **ended_end; /* not yet in the history, oldest first */
    int *running;                       /* a baseline's jobs, by file system */
    double reviewed_s;
    size_t waiting; /* records of the queue that were refused */
};

static double setting_for(const struct cluster_options *options, const struct control *control)
{
    if (options->policy == CLUSTER_NONE || options->policy == CLUSTER_DEFAULT)
        return NAN;
    if (options->setting > 0)
        return options->setting;
    if (options->policy == CLUSTER_AID)
        return control->settings.policy.aid.impact_factor;
    return options->policy == CLUSTER_BUSY ? USUAL_BUSY_LOAD : USUAL_LICENCES;
}

static int add_to_history(struct admission *admission, const struct cluster_job *job,
                          const struct cluster_outcome *outcome, double origin_s)
{
    const struct cluster_workload *workload = admission->cluster->workload;
    int filesystem = cluster_job_filesystem(workload, job);
    bool exact = workload->source == CLUSTER_JOB_STATS;
    struct ended_job ended = {.user = job->user,
                              .name = job->name,
                              .nodes = job->nodes,
                              .start_s = origin_s + outcome->start_s,
                              .end_s = origin_s + outcome->end_s,
                              .write_bytes = outcome->bytes + (exact ? 0 : job->local_bytes),
                              .metadata_ops = exact ? outcome->metadata_ops : NAN};

    if (!job->user || !job->name || job->unmeasured)
        return 0;
    /* What was too little to be played counts all the same. */
    ended.write_bytes += outcome->bytes == 0 ? job->bytes : 0;
    ended.metadata_ops += outcome->metadata_ops == 0 ? job->metadata_ops : 0;
    if (exact && filesystem >= 0)
        ended.filesystem = workload->filesystems[filesystem].name;
    return io_history_add(admission->history, &ended);
}

static int create_gate(struct admission *admission)
{
    const struct cluster_workload *workload = admission->cluster->workload;
    struct settings *settings = &admission->control->settings;

    settings->policy.rule = admission->policy == CLUSTER_AID ? POLICY_AID : POLICY_DEFAULT;
    if (admission->policy == CLUSTER_AID)
        settings->policy.aid.impact_factor = admission->setting;
    if (!(admission->gate = gate_create()))
        return -1;
    gate_set_control(admission->gate, admission->control);
    if (workload->source == CLUSTER_COUNTERS)
        return 0;
    if (!(admission->history = io_history_create(&settings->names)))
        return -1;
    for (size_t i = 0; i < workload->past_count; i++)
        if (add_to_history(admission, workload->past[i].job, &workload->past[i].outcome, 0) < 0)
            return -1;
    return 0;
}

static int configure(struct admission *admission)
{
    const struct cluster_options *options = admission->cluster->options;
    struct control *control = admission->control;

    if (options->control)
        *control = *options->control;
    control->mode = MODE_ENFORCE;
    control->new_bases_advised = false;
    control->release_all_s = 0;
    control->release_count = 0;
    admission->setting = setting_for(options, control);
    if (options->policy == CLUSTER_NONE || options->policy == CLUSTER_LICENCES)
        return 0;
    admission->monitor =
        monitor_create(admission->cluster, &control->settings.load,
                       options->policy == CLUSTER_DEFAULT ? admission->cluster->workload->source
                                                          : CLUSTER_COUNTERS);
    if (!admission->monitor)
        return -1;
    return options->policy == CLUSTER_BUSY ? 0 : create_gate(admission);
}

struct admission *admission_create(struct sim_state *cluster)
{
    struct admission *admission = calloc(1, sizeof *admission);

    if (!admission)
        return NULL;
    admission->cluster = cluster;
    admission->policy = cluster->options->policy;
    admission->ended_end = &admission->ended;
    admission->control = control_create();
    admission->running = calloc(cluster->workload->filesystem_count + 1, sizeof(int));
    if (admission->control && admission->running && configure(admission) == 0)
        return admission;
    admission_destroy(admission);
    return NULL;
}

void admission_destroy(struct admission *admission)
{
    if (!admission)
        return;
    monitor_destroy(admission->monitor);
    io_history_destroy(admission->history);
    gate_destroy(admission->gate);
    free(admission->running);
    free(admission->control);
    free(admission);
}

double admission_setting(const struct admission *admission)
{
    return admission->setting;
}

double admission_load_span_s(const struct admission *admission)
{
    const struct load_settings *shape = &admission->control->settings.load;

    return admission->monitor ? shape->window_s * shape->windows : 0;
}

/* True if a delayed job may now go. `deciding`: a job waits, or is about to be asked about. */
static bool review(struct admission *admission, bool deciding)
{
    const struct sim_state *cluster = admission->cluster;
    double jobs = (double)cluster->by_limit.count;
    double interval_s = deciding
                            ? fmin(jobs / DECIDING_JOBS_PER_S, LONGEST_DECIDING_S)
                            : fmax(SHORTEST_IDLE_S, fmin(jobs / IDLE_JOBS_PER_S, LONGEST_IDLE_S));
    const struct load_view *view;
    bool changed;

    if ((!deciding && admission->policy != CLUSTER_DEFAULT) ||
        cluster->now_s < admission->reviewed_s + interval_s)
        return false;
    view = monitor_view(admission->monitor, &changed);
    if (!changed)
        return false;
    admission->reviewed_s = cluster->now_s;
    gate_set_load(admission->gate, view, NULL);
    return gate_review(admission->gate, cluster->now_s);
}

/* The plugin's thread has Slurm schedule as soon as a delayed job may go. */
bool admission_sample(struct admission *admission, double start_s, const double *moved)
{
    if (admission->monitor)
        monitor_sample(admission->monitor, start_s, moved);
    return admission->policy == CLUSTER_DEFAULT && review(admission, admission->waiting > 0);
}

int admission_review(struct admission *admission)
{
    const struct sim_state *cluster = admission->cluster;
    struct sim_job *job;

    while ((job = admission->ended) && job->outcome.end_s + HISTORY_LAG_S <= cluster->now_s) {
        if (!(admission->ended = job->next))
            admission->ended_end = &admission->ended;
        if (add_to_history(admission, job->job, &job->outcome, cluster->origin_s) < 0)
            return -1;
    }
    if (admission->gate)
        review(admission, admission->waiting > 0);
    return 0;
}

static struct gate_job describe(const struct admission *admission, const struct sim_job *sim,
                                struct pattern *demand)
{
    const struct cluster_job *job = sim->job;
    const struct settings *settings = &admission->control->settings;
    const struct pending_array *array =
        job->group_id ? idmap_find(&admission->cluster->arrays, job->group_id) : NULL;
    bool named = job->user && job->name;

    if (job->known)
        *demand = *job->known;
    else if (named)
        match_demand(&(struct match_sources){settings, admission->cluster->workload->snapshot,
                                             admission->history, false},
                     &(struct match_job){job->user, job->name, .nodes = {job->nodes, job->nodes}},
                     demand);
    else
        *demand = (struct pattern){.basis = BASIS_NONE, .steady = true};
    return (struct gate_job){
        .id = job->id,
        .group_id = job->group_id ? job->group_id : job->id,
        .campaign = named ? campaign_key(job->user, job->name, job->nodes, job->group_id) : 0,
        .pattern = demand,
        .limit_s = job->limit_s,
        .nodes = job->nodes,
        .tasks = array ? array->tasks : 1,
        .is_task = array,
        .task_id = job->id,
        .user = job->user,
        .qos = job->qos,
        .partition = job->partition,
        .account = job->account,
        .reservation = job->reservation,
        .drained = sim->drained};
}

static bool is_same(const char *a, const char *b)
{
    return a == b || (a && b && strcmp(a, b) == 0);
}

/* What other users' jobs wait for that the gate has not refused. */
static uint32_t queued_nodes(const struct sim_state *cluster, const struct sim_job *asking)
{
    const struct sim_job *other = cluster->queue;
    double nodes = 0;

    for (int i = 0; other && i < QUEUE_SCAN; i++, other = other->next) {
        const struct cluster_job *job = other->job;
        const struct pending_array *array;

        if (other == asking || other->first_refused_s > 0 ||
            (job->user && is_same(job->user, asking->job->user)) ||
            !is_same(job->partition, asking->job->partition))
            continue;
        array = job->group_id ? idmap_find(&cluster->arrays, job->group_id) : NULL;
        nodes += (double)other->nodes * (array ? array->tasks : 1);
    }
    return (uint32_t)fmin(nodes, UINT32_MAX);
}

static bool gate_admits(struct admission *admission, const struct sim_job *sim, int *cause)
{
    double now_s = admission->cluster->now_s;
    struct pattern demand;
    struct gate_job job = describe(admission, sim, &demand);
    struct decision decision;

    if (!gate_weighs(admission->gate, &job, now_s))
        return true;
    job.queued_nodes = queued_nodes(admission->cluster, sim);
    review(admission, true);
    gate_ask(admission->gate, &job, now_s, &decision);
    gate_note(admission->gate, &job, now_s, &decision);
    *cause = decision.cause;
    return !decision_blocks_start(&decision);
}

static double filesystem_load(struct admission *admission, int index)
{
    const struct cluster_filesystem *filesystems = admission->cluster->workload->filesystems;
    bool changed;
    const struct load_ost *osts = monitor_view(admission->monitor, &changed)->osts;
    double bytes_per_s = 0;

    for (int i = 0; i < index; i++)
        osts += filesystems[i].osts;
    for (int i = 0; i < filesystems[index].osts; i++)
        bytes_per_s += osts[i].mean_bytes_per_s;
    return bytes_per_s / filesystems[index].osts / filesystems[index].ost_bytes_per_s;
}

/* The file system for which a baseline counts the job, or -1. It has no forecast: it knows the
 * mined applications, and the owner of a job that is heavy by its bytes is taken to own up. */
static int baseline_filesystem(const struct admission *admission, const struct cluster_job *job)
{
    const struct cluster_workload *workload = admission->cluster->workload;
    const struct pattern *pattern = job->known;

    if (admission->policy == CLUSTER_NONE)
        return -1;
    if (!pattern && workload->snapshot && job->user && job->name)
        pattern = snapshot_match(workload->snapshot, job->user, job->name, job->nodes);
    if (pattern)
        return cluster_filesystem_index(workload, pattern->filesystem);
    return job->heavy ? cluster_job_filesystem(workload, job) : -1;
}

/* A baseline has the maximum delay, and nothing else of the gate. */
static bool baseline_admits(struct admission *admission, struct sim_job *job)
{
    double waited_s = admission->cluster->now_s - job->first_refused_s;
    int filesystem = job->baseline_filesystem = baseline_filesystem(admission, job->job);

    if (filesystem < 0 ||
        (job->first_refused_s > 0 && waited_s >= admission->control->settings.policy.max_delay_s))
        return true;
    if (admission->policy == CLUSTER_LICENCES)
        return admission->running[filesystem] < admission->setting;
    return filesystem_load(admission, filesystem) <= admission->setting;
}

bool admission_admits(struct admission *admission, struct sim_job *job, int *cause)
{
    *cause = CAUSE_BUSY;
    if (admission->gate ? gate_admits(admission, job, cause) : baseline_admits(admission, job))
        return true;
    admission->waiting += !job->waits;
    job->waits = true;
    return false;
}

void admission_reserved(struct admission *admission, struct sim_job *job, double start_s)
{
    const struct sim_state *cluster = admission->cluster;
    struct pattern demand;
    struct gate_job wide;

    if (!admission->gate ||
        job->nodes <= admission->control->settings.policy.wide_share * cluster->workload->nodes)
        return;
    job->drained = true;
    wide = describe(admission, job, &demand);
    if (gate_weighs(admission->gate, &wide, cluster->now_s))
        gate_expect(admission->gate, &wide, start_s, cluster->now_s);
}

int admission_started(struct admission *admission, const struct sim_job *job)
{
    struct pattern demand;
    struct gate_job started;

    admission->waiting -= job->waits;
    if (!admission->gate) {
        if (job->baseline_filesystem >= 0)
            admission->running[job->baseline_filesystem]++;
        return 0;
    }
    started = describe(admission, job, &demand);
    gate_started(admission->gate, &started, admission->cluster->now_s, job->next_task);
    return monitor_add_job(admission->monitor, job);
}

void admission_ended(struct admission *admission, struct sim_job *job)
{
    if (admission->gate)
        gate_ended(admission->gate, job->job->id, admission->cluster->now_s);
    else if (job->baseline_filesystem >= 0)
        admission->running[job->baseline_filesystem]--;
    if (!admission->history)
        return;
    job->next = NULL;
    *admission->ended_end = job;
    admission->ended_end = &job->next;
}

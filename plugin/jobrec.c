/* Reads Slurm's job records in the gate's terms. */
#include "plugin/jobrec.h"

#include <stdio.h>

#include "common/text.h"
#include "plugin/options.h"
#include "plugin/queued_nodes.h"
#include "policy/campaign_key.h"
#include "statefiles/explain.h"

static int add_component(void *job, void *arg)
{
    struct components *components = arg;

    if (components->count < JOBREC_MAX_COMPONENTS)
        components->jobs[components->count++] = job;
    return 0;
}

void jobrec_components(job_record_t *job, struct components *components)
{
    job_record_t *leader = job->het_job_id ? find_job_record(job->het_job_id) : NULL;

    components->count = 0;
    if (leader && leader->het_job_list)
        list_for_each(leader->het_job_list, add_component, components);
    if (components->count == 0)
        add_component(job, components);
}

uint32_t jobrec_group_id(const job_record_t *job)
{
    if (job->het_job_id)
        return job->het_job_id;
    return job->array_job_id ? job->array_job_id : job->job_id;
}

bool jobrec_is_eligible(const job_record_t *job, double now_s)
{
    return job && IS_JOB_PENDING(job) && job->details && job->priority != 0 &&
           job->details->begin_time <= now_s && job->state_reason != WAIT_DEPENDENCY &&
           job->state_reason != WAIT_DEP_INVALID;
}

bool jobrec_holds_nodes(const job_record_t *job)
{
    return job && (IS_JOB_RUNNING(job) || IS_JOB_SUSPENDED(job));
}

static uint32_t given_or(uint32_t count, uint32_t otherwise)
{
    return count != 0 && count != NO_VAL ? count : otherwise;
}

static uint32_t divide_up(uint32_t count, uint16_t each)
{
    return each != 0 && each != NO_VAL16 ? (count - 1) / each + 1 : 1;
}

/* Without a node count, a job gets at most one node for each task, unless --gpus needs more. */
struct node_range jobrec_estimate_nodes(const struct node_request *request)
{
    uint32_t cpus = given_or(request->min_cpus, 1);
    uint32_t cpus_per_task =
        given_or(request->cpus_per_task == NO_VAL16 ? 0 : request->cpus_per_task, 1);
    uint32_t tasks = given_or(request->tasks, divide_up(cpus, cpus_per_task));
    uint32_t least = given_or(request->min_nodes, 1);

    if (given_or(request->max_nodes, 0))
        return (struct node_range){least, request->max_nodes};
    least = MAX(least, divide_up(given_or(request->tasks, 1), request->tasks_per_node));
    return (struct node_range){least, request->tres_per_job ? UINT32_MAX : MAX(least, tasks)};
}

struct node_range jobrec_requested_nodes(const job_record_t *job)
{
    if (!job->details)
        return (struct node_range){0, 0};
    return jobrec_estimate_nodes(&NODE_REQUEST(job->details, job->tres_per_job));
}

struct node_range jobrec_planned_nodes(const job_record_t *job)
{
    __auto_type hosts = slurm_hostlist_create(job->sched_nodes);
    uint32_t count = hosts ? slurm_hostlist_count(hosts) : 0;

    if (hosts)
        slurm_hostlist_destroy(hosts);
    return (struct node_range){count, count};
}

struct node_range jobrec_allocated_nodes(const job_record_t *job)
{
    uint32_t count = job->job_resrcs ? job->job_resrcs->nhosts : job->total_nodes;

    return (struct node_range){count, count};
}

bool jobrec_recognise(const struct gate_state *state, const job_record_t *job,
                      struct node_range nodes, struct pattern *pattern)
{
    struct options options = options_of_job(job);
    struct match_job match = options_match_job(&options, nodes);
    struct declaration declaration;
    struct pattern declared;

    if (!state->control) {
        *pattern = (struct pattern){.basis = BASIS_NONE, .steady = true};
        return false;
    }
    if (options.pattern && tag_parse_pattern(&declaration, options.pattern, NULL) == 0) {
        declared_pattern(&declared, &declaration, nodes.least, &state->limits);
        match.declared = &declared;
    }
    return uid_index_match(state->uid_index, state->control, job->user_id, match, pattern);
}

uint32_t jobrec_likely_nodes(struct node_range allowed, const struct pattern *pattern)
{
    return pattern->key.nodes > allowed.least ? pattern->key.nodes : allowed.least;
}

bool jobrec_is_wide(const struct gate_state *state, const job_record_t *job, uint32_t nodes)
{
    return nodes > 1 && job->part_ptr &&
           nodes > state->policy.wide_share * job->part_ptr->total_nodes;
}

static double limit_s(const job_record_t *job)
{
    uint32_t minutes = job->time_limit;

    if (minutes == NO_VAL && job->part_ptr) {
        minutes = job->part_ptr->default_time;
        minutes = minutes == NO_VAL ? job->part_ptr->max_time : minutes;
    }
    return minutes == NO_VAL || minutes == INFINITE ? 0 : 60.0 * minutes;
}

/* Backfill wipes sched_nodes as it begins a pass, so its last plan is kept in `planned`. */
static bool was_drained_for(const struct gate_state *state, const job_record_t *job, uint32_t nodes)
{
    return jobrec_is_wide(state, job, nodes) &&
           (job->state_reason == WAIT_RESOURCES || job->sched_nodes ||
            idmap_find(&state->planned, jobrec_group_id(job)));
}

static const char *component_exemption(const struct gate_state *state, const job_record_t *job)
{
    double latest_end_s = state->now_s + state->policy.max_delay_s + limit_s(job);

    if (job->resv_name && job->resv_ptr && !(job->bit_flags & JOB_MAGNETIC) &&
        job->resv_ptr->end_time < latest_end_s)
        return "its reservation could end first";
    if (job->details && job->details->preempt_start_time >= job->details->submit_time &&
        job->details->preempt_start_time)
        return "other jobs were preempted for it";
    return NULL;
}

/* One component's exemption or deadline applies to the whole heterogeneous job. */
static void add_component_limits(const struct gate_state *state, job_record_t *job,
                                 struct gate_job *described)
{
    struct components components;

    jobrec_components(job, &components);
    for (size_t i = 0; i < components.count; i++) {
        time_t deadline = components.jobs[i]->deadline;

        if (!described->exemption)
            described->exemption = component_exemption(state, components.jobs[i]);
        if (deadline && deadline != NO_VAL &&
            (described->deadline_s == 0 || (double)deadline < described->deadline_s))
            described->deadline_s = (double)deadline;
    }
}

static assoc_mgr_lock_t qos_lock = {.qos = READ_LOCK};

uint32_t jobrec_qos_flags(const job_record_t *job)
{
    uint32_t flags;

    assoc_mgr_lock(&qos_lock);
    flags = job->qos_ptr ? job->qos_ptr->flags : 0;
    assoc_mgr_unlock(&qos_lock);
    return flags;
}

static const char *qos_name(struct gate_state *state, const job_record_t *job)
{
    char *name = NULL;

    if (!job->qos_ptr)
        return NULL;
    assoc_mgr_lock(&qos_lock);
    if (job->qos_ptr &&
        (name = idmap_obtain(&state->qos_names, job->qos_ptr->id, SETTINGS_NAME_SIZE)))
        text_copy(name, SETTINGS_NAME_SIZE, job->qos_ptr->name);
    assoc_mgr_unlock(&qos_lock);
    return name;
}

/* By the size that was asked for, which stays the same when the job starts. And by the uid,
 * since the pattern has the user's name only once the snapshot or the history does. */
static uint64_t campaign_of(const job_record_t *job, const struct pattern *pattern)
{
    if (job->het_job_id)
        return 0;
    return job->user_id ^ campaign_key("uid", pattern->key.name, jobrec_requested_nodes(job).least,
                                       job->array_job_id);
}

bool jobrec_weighs(const struct gate_state *state, const job_record_t *job,
                   const struct pattern *pattern, uint32_t nodes)
{
    struct gate_job outline = {.id = job->job_id,
                               .group_id = jobrec_group_id(job),
                               .campaign = campaign_of(job, pattern),
                               .pattern = pattern,
                               .limit_s = limit_s(job),
                               .nodes = nodes};

    return state->uid_index && gate_weighs(state->gate, &outline, state->now_s);
}

static void add_tasks(const job_record_t *job, struct gate_job *described)
{
    bitstr_t *pending =
        job->array_recs && IS_JOB_PENDING(job) ? job->array_recs->task_id_bitmap : NULL;

    described->is_task = pending || job->array_task_id != NO_VAL;
    described->tasks = pending ? job->array_recs->task_cnt : 1;
    if (described->is_task)
        described->task_id = pending ? (uint32_t)bit_ffs(pending) : job->array_task_id;
}

struct gate_job jobrec_describe(struct gate_state *state, job_record_t *job,
                                const struct pattern *pattern, uint32_t nodes)
{
    struct gate_job described = {
        .id = job->job_id,
        .group_id = jobrec_group_id(job),
        .campaign = campaign_of(job, pattern),
        .pattern = pattern,
        .limit_s = limit_s(job),
        .first_delayed_s = explain_comment_first_delayed_s(job->system_comment),
        .nodes = nodes,
        .queued_nodes = queued_nodes_beside(&state->queued, job),
        .user = state->user,
        .qos = qos_name(state, job),
        .partition = job->part_ptr ? job->part_ptr->name : NULL,
        .account = job->account,
        .reservation = job->resv_ptr ? job->resv_ptr->name : NULL,
        .interactive = !job->batch_flag,
        .drained = was_drained_for(state, job, nodes),
        .declared = pattern->basis == BASIS_DECLARED,
    };

    snprintf(state->user, sizeof state->user, "%u", job->user_id);
    add_tasks(job, &described);
    add_component_limits(state, job, &described);
    return described;
}

/* Reads Slurm's job records in the gate's terms. */
#include "plugin/jobrec.h"

#include <stdio.h>

#include "plugin/options.h"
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

struct node_range jobrec_requested_nodes(const job_record_t *job)
{
    if (!job->details)
        return (struct node_range){0, 0};
    return (struct node_range){job->details->min_nodes,
                               job->details->max_nodes ? job->details->max_nodes : UINT32_MAX};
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
    const struct pattern *mined = options_match(state->uid_index, job->user_id, &options, nodes);
    struct declaration declaration;
    char user[16];

    if (mined) {
        *pattern = *mined;
        return true;
    }
    if (!options.pattern || !state->uid_index ||
        tag_parse_pattern(&declaration, options.pattern, NULL) < 0)
        return false;
    declared_pattern(pattern, &declaration, nodes.least, &state->limits);
    snprintf(user, sizeof user, "%u", job->user_id);
    appkey_make(&pattern->key, user, options.app ? options.app : options.name, nodes.least);
    return true;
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

struct gate_job jobrec_describe(const struct gate_state *state, job_record_t *job,
                                const struct pattern *pattern, uint32_t nodes)
{
    struct gate_job described = {
        .id = job->job_id,
        .group_id = jobrec_group_id(job),
        .pattern = pattern,
        .limit_s = limit_s(job),
        .first_delayed_s = explain_comment_first_delayed_s(job->system_comment),
        .nodes = nodes,
        .qos = job->qos_ptr ? job->qos_ptr->name : NULL,
        .partition = job->part_ptr ? job->part_ptr->name : NULL,
        .account = job->account,
        .reservation = job->resv_ptr ? job->resv_ptr->name : NULL,
        .interactive = !job->batch_flag,
        .drained = was_drained_for(state, job, nodes),
        .declared = pattern->basis == BASIS_DECLARED,
    };

    add_component_limits(state, job, &described);
    return described;
}

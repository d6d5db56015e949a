/* Reads Slurm's job records in the gate's terms. */
#include "plugin/jobrec.h"

#include "exchange/explain.h"

static int add_part(void *job, void *arg)
{
    struct parts *parts = arg;

    if (parts->count < JOBREC_MAX_PARTS)
        parts->jobs[parts->count++] = job;
    return 0;
}

void jobrec_parts(job_record_t *job, struct parts *parts)
{
    job_record_t *leader = job->het_job_id ? find_job_record(job->het_job_id) : NULL;

    parts->count = 0;
    if (leader && leader->het_job_list)
        list_for_each(leader->het_job_list, add_part, parts);
    if (parts->count == 0)
        add_part(job, parts);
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

const struct pattern *jobrec_pattern(const struct books *books, const job_record_t *job,
                                     struct node_range nodes)
{
    return catalog_find(books->catalog, job->user_id, job->name, nodes);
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

/* A delayed job reserves nothing, so a delay would give away the nodes that were kept idle for it.
 */
static bool was_drained_for(const job_record_t *job, uint32_t nodes, double wide_share)
{
    return (job->state_reason == WAIT_RESOURCES || job->sched_nodes) && nodes > 1 &&
           job->part_ptr && nodes > wide_share * job->part_ptr->total_nodes;
}

static const char *part_exemption(const struct books *books, const job_record_t *job)
{
    double latest_end_s = books->now_s + books->policy.max_delay_s + limit_s(job);

    if (job->deadline && job->deadline != NO_VAL)
        return "it has a deadline";
    if (job->resv_name && job->resv_ptr && !(job->bit_flags & JOB_MAGNETIC) &&
        job->resv_ptr->end_time < latest_end_s)
        return "its reservation could end first";
    if (job->details && job->details->preempt_start_time >= job->details->submit_time &&
        job->details->preempt_start_time)
        return "other jobs were preempted for it";
    return NULL;
}

static const char *exemption(const struct books *books, job_record_t *job, uint32_t nodes)
{
    struct parts parts;
    const char *why = NULL;

    jobrec_parts(job, &parts);
    for (size_t i = 0; i < parts.count && !why; i++)
        why = part_exemption(books, parts.jobs[i]);
    if (!why && was_drained_for(job, nodes, books->policy.wide_share))
        why = "it is wide, and nodes were kept idle for it";
    return why;
}

struct gate_job jobrec_describe(const struct books *books, job_record_t *job,
                                const struct pattern *pattern)
{
    return (struct gate_job){
        .id = job->job_id,
        .group_id = jobrec_group_id(job),
        .pattern = pattern,
        .limit_s = limit_s(job),
        .first_delayed_s = explain_comment_first_delayed_s(job->system_comment),
        .exemption = exemption(books, job, pattern->key.nodes),
    };
}

/* What the gate keeps of a pending job. */
#include "policy/pending.h"

#include "common/text.h"

void pending_set_job(struct pending *pending, const struct gate_job *job)
{
    pending->job = (struct gate_job){.id = job->id,
                                     .group_id = job->group_id,
                                     .limit_s = job->limit_s,
                                     .nodes = job->nodes,
                                     .interactive = job->interactive,
                                     .declared = job->declared,
                                     .deadline_s = job->deadline_s};
    TEXT_COPY(pending->names.qos, job->qos);
    TEXT_COPY(pending->names.partition, job->partition);
    TEXT_COPY(pending->names.account, job->account);
    TEXT_COPY(pending->names.reservation, job->reservation);
}

struct gate_job pending_job(const struct pending *pending, const struct pattern *pattern)
{
    struct gate_job job = pending->job;

    job.pattern = pattern;
    job.qos = pending->names.qos;
    job.partition = pending->names.partition;
    job.account = pending->names.account;
    job.reservation = pending->names.reservation;
    return job;
}

/* What the gate keeps of pending jobs. */
#include "policy/pending.h"

#include "common/text.h"

static uint32_t tasks_of(const struct gate_job *job)
{
    return job->tasks ? job->tasks : 1;
}

static void keep_job(struct pending *pending, const struct gate_job *job)
{
    struct gate_job *kept = &pending->job;

    pending->forecast = *job->pattern;
    TEXT_COPY(pending->names.user, job->user);
    TEXT_COPY(pending->names.qos, job->qos);
    TEXT_COPY(pending->names.partition, job->partition);
    TEXT_COPY(pending->names.account, job->account);
    TEXT_COPY(pending->names.reservation, job->reservation);
    *kept = *job;
    kept->pattern = NULL;
    kept->user = kept->qos = kept->partition = kept->account = kept->reservation = NULL;
    /* These held at that moment only. */
    kept->exemption = NULL;
    kept->drained = false;
    kept->first_delayed_s = 0;
}

struct pending *pending_put(struct pending_set *set, const struct gate_job *job)
{
    struct pending *pending = idmap_find(&set->jobs, job->group_id);
    uint64_t key = job_campaign(job);
    struct pending_campaign *campaign;

    if (pending && pending->campaign->key != key) /* it was renamed or resized */
        pending_remove(set, job->group_id);
    if (!(campaign = idmap_obtain(&set->campaigns, key, sizeof *campaign)))
        return NULL;
    if (!(pending = idmap_obtain(&set->jobs, job->group_id, sizeof *pending))) {
        if (campaign->records == 0)
            idmap_remove(&set->campaigns, key);
        return NULL;
    }
    campaign->key = key;
    campaign->user = charge_owner(job->user);
    campaign->records += !pending->campaign;
    campaign->jobs += tasks_of(job) - (pending->campaign ? tasks_of(&pending->job) : 0);
    pending->campaign = campaign;
    keep_job(pending, job);
    return pending;
}

void pending_remove(struct pending_set *set, uint32_t group_id)
{
    struct pending *pending = idmap_find(&set->jobs, group_id);
    struct pending_campaign *campaign = pending ? pending->campaign : NULL;

    if (!campaign)
        return;
    campaign->jobs -= tasks_of(&pending->job);
    if (campaign->first == pending)
        campaign->first = NULL;
    if (--campaign->records == 0)
        idmap_remove(&set->campaigns, campaign->key);
    idmap_remove(&set->jobs, group_id);
}

struct gate_job pending_job(const struct pending *pending)
{
    struct gate_job job = pending->job;

    job.pattern = &pending->forecast;
    job.user = pending->names.user;
    job.qos = pending->names.qos;
    job.partition = pending->names.partition;
    job.account = pending->names.account;
    job.reservation = pending->names.reservation;
    return job;
}

void pending_offer_first(struct pending *pending)
{
    const struct pending *first = pending->campaign->first;
    int lead =
        first ? decision_blocks_start(&pending->decision) - decision_blocks_start(&first->decision)
              : 1;

    if (lead > 0 || (lead == 0 && pending->job.group_id < first->job.group_id))
        pending->campaign->first = pending;
}

void pending_recount(struct pending_set *set)
{
    for (size_t i = 0; i < set->jobs.count; i++)
        pending_offer_first(set->jobs.entries[i].object);
}

static void shift(double *time_s, double step_s)
{
    *time_s += *time_s > 0 ? step_s : 0;
}

void pending_shift_clock(struct pending_set *set, double step_s)
{
    for (size_t i = 0; i < set->jobs.count; i++) {
        struct pending *pending = set->jobs.entries[i].object;
        struct decision *decision = &pending->decision;

        shift(&pending->passed_wait_s, step_s);
        shift(&decision->time_s, step_s);
        shift(&decision->first_delayed_s, step_s);
        shift(&decision->latest_release_s, step_s);
    }
    for (size_t i = 0; i < set->campaigns.count; i++) {
        struct pending_campaign *campaign = set->campaigns.entries[i].object;

        shift(&campaign->wait.first_s, step_s);
        shift(&campaign->wait.latest_s, step_s);
        shift(&campaign->wait.release_s, step_s);
        shift(&campaign->asked_s, step_s);
        shift(&campaign->no_data_s, step_s);
    }
}

void pending_clear(struct pending_set *set)
{
    idmap_clear(&set->jobs);
    idmap_clear(&set->campaigns);
}

/* Every job that runs, by campaign. */
#include "policy/campaigns.h"

#include <math.h>
#include <stdlib.h>

struct started_job *campaigns_start(struct campaigns *campaigns, const struct gate_job *job,
                                    double start_s)
{
    struct campaign *campaign =
        idmap_obtain(&campaigns->by_key, job_campaign(job), sizeof *campaign);
    struct started_job *started =
        campaign ? idmap_obtain(&campaigns->jobs, job->id, sizeof *started) : NULL;

    if (!started)
        return NULL;
    if (started->campaign) /* it ended, and was requeued */
        started->campaign->jobs--;
    *started = (struct started_job){.charge = charge_for(job, start_s), .campaign = campaign};
    if (campaign->first_start_s == 0 || start_s < campaign->first_start_s)
        campaign->first_start_s = start_s;
    campaign->running++;
    campaign->jobs++;
    campaign->is_array |= job->is_task;
    return started;
}

void campaigns_end(struct campaigns *campaigns, uint32_t id, double now_s)
{
    struct started_job *job = idmap_find(&campaigns->jobs, id);

    if (!job || job->charge.end_s > 0)
        return;
    job->charge.end_s = job->campaign->last_end_s = now_s;
    job->campaign->running--;
}

void campaigns_expire(struct campaigns *campaigns, const struct idmap *pending, double ended_s,
                      double idle_s, double now_s)
{
    for (size_t i = campaigns->jobs.count; i-- > 0;) {
        const struct started_job *job = campaigns->jobs.entries[i].object;

        if (job->charge.end_s > 0 && fabs(now_s - job->charge.end_s) > ended_s) {
            job->campaign->jobs--;
            idmap_remove(&campaigns->jobs, campaigns->jobs.entries[i].id);
        }
    }
    for (size_t i = campaigns->by_key.count; i-- > 0;) {
        const struct campaign *campaign = campaigns->by_key.entries[i].object;
        uint64_t key = campaigns->by_key.entries[i].id;

        if (campaign->jobs == 0 && fabs(now_s - campaign->last_end_s) > idle_s &&
            !idmap_find(pending, key)) {
            free(campaign->sums);
            idmap_remove(&campaigns->by_key, key);
        }
    }
}

void campaigns_shift_clock(struct campaigns *campaigns, double step_s)
{
    for (size_t i = 0; i < campaigns->jobs.count; i++)
        charge_shift_clock(&((struct started_job *)campaigns->jobs.entries[i].object)->charge,
                           step_s);
    for (size_t i = 0; i < campaigns->by_key.count; i++) {
        struct campaign *campaign = campaigns->by_key.entries[i].object;

        campaign->first_start_s += campaign->first_start_s > 0 ? step_s : 0;
        campaign->last_end_s += step_s;
    }
}

void campaigns_clear(struct campaigns *campaigns)
{
    for (size_t i = 0; i < campaigns->by_key.count; i++)
        free(((struct campaign *)campaigns->by_key.entries[i].object)->sums);
    idmap_clear(&campaigns->jobs);
    idmap_clear(&campaigns->by_key);
}

/* Follows jobs as they wait, start and end, and keeps their charges up to date. */
#include "policy/gate.h"

#include <math.h>
#include <stdlib.h>

#include "policy/demand.h"
#include "policy/exemptions.h"
#include "policy/gate_parts.h"

/* Beside those whose time is up, one review decides about this many campaigns, in turn. */
#define REVIEWED_CAMPAIGNS 200
/* Running jobs are measured this many times in the table's recent window. */
#define ROUNDS_PER_WINDOW 9

struct gate *gate_create(void)
{
    struct gate *gate = calloc(1, sizeof *gate);

    if (!gate || !(gate->control = control_create())) {
        free(gate);
        return NULL;
    }
    fs_loads_set(&gate->loads, NULL, NULL);
    return gate;
}

void gate_destroy(struct gate *gate)
{
    if (!gate)
        return;
    pending_clear(&gate->pending);
    campaigns_clear(&gate->campaigns);
    charges_clear(&gate->charges);
    fs_loads_clear(&gate->loads);
    free(gate->control);
    free(gate);
}

static const struct policy_settings *policy_of(const struct gate *gate)
{
    return &gate->control->settings.policy;
}

void gate_set_control(struct gate *gate, const struct control *control)
{
    /* In a new mode nobody waits yet, and every answer is logged again. */
    if (control->mode != gate->control->mode)
        pending_clear(&gate->pending);
    *gate->control = *control;
    fs_loads_drop_caches(&gate->loads);
}

void gate_set_load(struct gate *gate, const struct load_view *view, const char *problem)
{
    fs_loads_set(&gate->loads, view, problem);
}

void gate_shift_clock(struct gate *gate, double step_s)
{
    pending_shift_clock(&gate->pending, step_s);
    campaigns_shift_clock(&gate->campaigns, step_s);
    charges_shift_clock(&gate->charges, step_s);
    gate->measure.time_s += step_s;
    gate->fail_open.next_s += step_s;
    gate->last_surplus_s += step_s;
}

static double span_s(const struct gate *gate)
{
    return gate->control->settings.load.window_s * gate->control->settings.load.windows;
}

/* A declared demand stands in for the table only while that lags. From then on the job weighs on
 * others by what it really does. */
static void renew_charge(struct gate *gate, uint32_t id, const struct started_job *job,
                         double now_s)
{
    struct charge charge = job->charge;
    struct pattern *demand = &charge.pattern;
    bool counts;

    demand_of(demand, &job->charge.pattern, charge.limit_s, job->campaign, gate->control,
              &gate->loads);
    counts = demand_is_heavy(demand, job->campaign->running, &gate->control->settings,
                             fs_loads_named(&gate->loads, demand->filesystem)) &&
             (gate->control->mode != MODE_ENFORCE ||
              control_enforces_basis(gate->control, demand->basis)) &&
             !(demand->basis == BASIS_DECLARED && now_s - charge.start_s > span_s(gate));
    charges_set(&gate->charges, id, counts ? &charge : NULL);
}

/* A job that had a way of its own past the gate does not move its campaign. */
static bool moves_campaign(const struct gate *gate, const struct gate_job *job,
                           const struct pending_campaign *campaign, double start_s)
{
    struct decision unused = {.time_s = start_s};

    return exemptions_mode(gate->control, job) == MODE_ENFORCE &&
           !exemptions_apply(policy_of(gate), job, &unused) &&
           !exemptions_released(gate->control, job, campaign->wait.first_s, start_s);
}

/* Each start gives the campaign a new wait. An older job that stays behind, being heavier or on
 * another file system, keeps the old one, or it would wait for as long as such starts go on. */
static void keep_passed_wait(struct pending_campaign *campaign, struct pending *started)
{
    struct pending *first = campaign->first;

    started->passed_wait_s = 0;
    if (first && first->job.group_id < started->job.group_id && first->passed_wait_s == 0 &&
        decision_blocks_start(&first->decision))
        first->passed_wait_s = campaign->wait.first_s;
}

static void end_wait(struct gate *gate, const struct gate_job *job, double start_s,
                     bool more_pending)
{
    struct pending_campaign *campaign = idmap_find(&gate->pending.campaigns, job_campaign(job));
    struct pending *own = idmap_find(&gate->pending.jobs, job->group_id);

    if (campaign && own && moves_campaign(gate, job, campaign, start_s)) {
        keep_passed_wait(campaign, own);
        if (campaign->no_data_s > 0)
            fail_open_started(&gate->fail_open, &gate->pending, campaign->no_data_s,
                              policy_of(gate), start_s);
        wait_job_started(campaign, more_pending ? 0 : campaign->records - 1, policy_of(gate),
                         start_s);
    }
    if (!more_pending)
        pending_remove(&gate->pending, job->group_id);
}

void gate_expect(struct gate *gate, const struct gate_job *job, double start_s, double now_s)
{
    struct gate_job planned = *job;
    struct pattern demand;

    demand_of(&demand, job->pattern, job->limit_s,
              idmap_find(&gate->campaigns.by_key, job_campaign(job)), gate->control, &gate->loads);
    planned.pattern = &demand;
    if (!job->declared && control_enforces_basis(gate->control, demand.basis) &&
        demand_is_heavy(&demand, 1, &gate->control->settings, NULL))
        charges_plan(&gate->charges, &planned, start_s, now_s);
}

void gate_started(struct gate *gate, const struct gate_job *job, double start_s, bool more_pending)
{
    struct started_job *started = idmap_find(&gate->campaigns.jobs, job->id);

    if (started && started->charge.end_s == 0) {
        /* It may have been pinned or mined since it started. */
        if (!basis_is_forecast(job->pattern->basis) &&
            basis_is_forecast(started->charge.pattern.basis)) {
            started->charge.pattern = *job->pattern;
            renew_charge(gate, job->id, started, start_s);
        }
        return;
    }
    end_wait(gate, job, start_s, more_pending);
    charges_drop_plans(&gate->charges, job->group_id);
    if (!(started = campaigns_start(&gate->campaigns, job, start_s)))
        return;
    /* One that is found running after a restart is part of the load already. */
    if ((started->campaign->jobs == 1 || !started->campaign->sums) && gate->measure.time_s > 0 &&
        start_s >= gate->measure.time_s)
        measure_baseline(started->campaign, &gate->loads, &gate->measure);
    renew_charge(gate, job->id, started, start_s);
}

void gate_ended(struct gate *gate, uint32_t id, double now_s)
{
    campaigns_end(&gate->campaigns, id, now_s);
    charges_end(&gate->charges, id, now_s);
}

void gate_forget(struct gate *gate, uint32_t group_id)
{
    pending_remove(&gate->pending, group_id);
    charges_drop_plans(&gate->charges, group_id);
}

static void review_running(struct gate *gate, double now_s)
{
    double recent_s = gate->loads.view.recent_s;

    if (fabs(now_s - gate->measure.time_s) < recent_s / ROUNDS_PER_WINDOW)
        return;
    campaigns_expire(&gate->campaigns, &gate->pending.campaigns, 2 * recent_s, span_s(gate), now_s);
    measure_campaigns(&gate->measure, &gate->campaigns, &gate->loads, &gate->charges, now_s);
    for (size_t i = 0; i < gate->campaigns.jobs.count; i++) {
        const struct idmap_entry *entry = &gate->campaigns.jobs.entries[i];

        renew_charge(gate, (uint32_t)entry->id, entry->object, now_s);
    }
}

bool gate_review(struct gate *gate, double now_s)
{
    const struct idmap *campaigns = &gate->pending.campaigns;
    size_t first = gate->next_review, turns = REVIEWED_CAMPAIGNS, overdue = REVIEWED_CAMPAIGNS;
    bool any_may_go = false;

    charges_expire(&gate->charges, span_s(gate), now_s);
    review_running(gate, now_s);
    pending_recount(&gate->pending);
    delay_limits_apply(campaigns, policy_of(gate), now_s, &gate->last_surplus_s);
    for (size_t i = 0; i < campaigns->count; i++) {
        size_t place = (first + i) % campaigns->count;
        struct pending_campaign *campaign = campaigns->entries[place].object;

        if (!decision_blocks_start(&campaign->first->decision))
            continue;
        if (turns > 0) {
            turns--;
            gate->next_review = place + 1;
        } else if (overdue > 0 && now_s >= campaign->wait.release_s) {
            overdue--;
        } else {
            continue;
        }
        any_may_go |= gate_decide_again(gate, campaign, now_s);
    }
    return any_may_go;
}

void gate_each_pending(struct gate *gate, gate_visit_fn *visit, void *arg)
{
    const struct idmap *jobs = &gate->pending.jobs;

    pending_recount(&gate->pending);
    for (size_t i = 0; i < jobs->count;) {
        struct pending *pending = jobs->entries[i].object;

        pending_offer_first(pending); /* in case the first has just been forgotten */
        pending->decision.campaign_id = pending->campaign->first->job.group_id;
        pending->decision.campaign_jobs = (int)pending->campaign->jobs;
        if (visit(arg, &pending->decision))
            i++;
        else
            gate_forget(gate, pending->job.group_id);
    }
}

void gate_each_running(struct gate *gate, double now_s, gate_running_fn *visit, void *arg)
{
    for (size_t i = 0; i < gate->campaigns.jobs.count; i++) {
        const struct started_job *job = gate->campaigns.jobs.entries[i].object;
        uint32_t id = (uint32_t)gate->campaigns.jobs.entries[i].id;

        if (job->charge.end_s == 0 && !visit(arg, id))
            gate_ended(gate, id, now_s);
    }
}

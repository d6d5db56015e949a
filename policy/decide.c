/* Run or delay: asks the rule, and applies what overrides its answer. */
#include <math.h>

#include "common/text.h"
#include "policy/demand.h"
#include "policy/exemptions.h"
#include "policy/gate.h"
#include "policy/gate_parts.h"
#include "policy/rules/rule.h"
#include "policy/slow_start.h"

static const struct {
    const char *name;
    rule_fn *decide;
} rules[] = {
    [POLICY_AID] = {"aid", rule_aid},
    [POLICY_DEFAULT] = {"default", rule_default},
};

/* What follows from a job's campaign. */
struct standing {
    const struct campaign *campaign; /* NULL if none of it has run */
    int measured_by;
    bool heavy;
    double slow_start_s;
};

static const struct policy_settings *policy_of(const struct gate *gate)
{
    return &gate->control->settings.policy;
}

static struct standing standing_of(const struct gate *gate, const struct gate_job *job,
                                   double now_s, struct pattern *demand)
{
    const struct settings *settings = &gate->control->settings;
    const struct campaign *campaign = idmap_find(&gate->campaigns.by_key, job_campaign(job));
    struct standing standing = {.campaign = campaign};

    standing.measured_by =
        demand_of(demand, job->pattern, job->limit_s, campaign, gate->control, &gate->loads);
    standing.heavy = demand_is_heavy(demand, campaign ? campaign->running + 1 : 1, settings,
                                     fs_loads_named(&gate->loads, demand->filesystem));
    /* There is nothing to wait for if nothing can be measured. */
    if (!*gate->loads.problem && gate->loads.view.recent_s > 0 && demand_is_measured(settings))
        standing.slow_start_s = slow_start_wait_s(campaign, job, &settings->policy, now_s);
    return standing;
}

bool gate_weighs(struct gate *gate, const struct gate_job *job, double now_s)
{
    struct pattern demand;
    struct standing standing = standing_of(gate, job, now_s, &demand);

    return standing.heavy || standing.slow_start_s > 0 ||
           idmap_find(&gate->pending.jobs, job->group_id);
}

/* A time from before a restart counts only for a campaign that has no wait here. */
static struct wait wait_of(const struct gate *gate, const struct gate_job *job, int mode,
                           double now_s)
{
    const struct pending_campaign *campaign =
        idmap_find(&gate->pending.campaigns, job_campaign(job));
    struct wait wait = {0};

    if (mode != MODE_ENFORCE)
        return wait;
    if (campaign)
        wait = campaign->wait;
    else if (job->first_delayed_s > 0)
        wait = wait_begin(policy_of(gate), job->first_delayed_s);
    if (wait.first_s > 0)
        wait_clamp(&wait, policy_of(gate), now_s);
    return wait;
}

static void admit(struct decision *decision, int cause, const char *note)
{
    decision->delay = false;
    decision->cause = cause;
    if (note)
        TEXT_COPY(decision->note, note);
}

static void delay_for(struct decision *decision, int cause, double wait_s)
{
    if (decision->delay || !(wait_s > 0))
        return;
    decision->delay = true;
    decision->cause = cause;
    decision->due_in_s = wait_s;
}

static void ask_rule(struct gate *gate, struct gate_job job, struct decision *decision)
{
    const struct rule_input input = {
        .control = gate->control,
        .settings = &gate->control->settings,
        .fs = fs_loads_find(&gate->loads, decision),
        .charges = &gate->charges,
        .pending = &gate->pending.campaigns,
        .now_s = decision->time_s,
        .waited_s =
            decision->first_delayed_s > 0 ? decision->time_s - decision->first_delayed_s : 0,
    };

    job.pattern = &decision->pattern;
    if (!input.fs)
        admit(decision, CAUSE_NO_DATA, NULL);
    else if (rules[policy_of(gate)->rule].decide(&input, &job, decision) < 0)
        admit(decision, CAUSE_NO_DATA, "out of memory");
}

static void judge_storage(struct gate *gate, const struct gate_job *job,
                          const struct standing *standing, struct decision *decision)
{
    const struct pending_campaign *waiting =
        idmap_find(&gate->pending.campaigns, job_campaign(job));
    double now_s = decision->time_s;

    if (standing->heavy)
        ask_rule(gate, *job, decision);
    else
        admit(decision, CAUSE_LIGHT, NULL);
    if (decision->cause != CAUSE_NO_DATA)
        delay_for(decision, CAUSE_SLOW_START, standing->slow_start_s);
    else if (waiting && decision_enforced(decision) &&
             (waiting->wait.first_s > 0 || waiting->no_data_s > 0))
        delay_for(decision, CAUSE_SPACING,
                  fail_open_wait_s(&gate->fail_open,
                                   waiting->no_data_s > 0 ? waiting->no_data_s : now_s,
                                   policy_of(gate), now_s));
}

static void describe_campaign(const struct gate *gate, const struct gate_job *job,
                              const struct standing *standing, struct decision *decision)
{
    const struct pending *pending = idmap_find(&gate->pending.jobs, job->group_id);
    const struct pending_campaign *waiting =
        idmap_find(&gate->pending.campaigns, job_campaign(job));

    decision->campaign_jobs = (int)((waiting ? waiting->jobs : 0) + (pending      ? 0
                                                                     : job->tasks ? job->tasks
                                                                                  : 1));
    decision->campaign_jobs += decision->campaign_jobs == 0;
    decision->campaign_running = standing->campaign ? (int)standing->campaign->running : 0;
    TEXT_COPY(decision->measured_by, measured_by_names[standing->measured_by]);
}

static void admit_if_passed_too_long(const struct gate *gate, const struct gate_job *job,
                                     struct decision *decision)
{
    const struct pending *pending = idmap_find(&gate->pending.jobs, job->group_id);

    if (!pending || pending->passed_wait_s == 0 ||
        decision->time_s < pending->passed_wait_s + policy_of(gate)->max_delay_s)
        return;
    admit(decision, CAUSE_MAX_DELAY, NULL);
    decision->first_delayed_s = pending->passed_wait_s;
}

void gate_ask(struct gate *gate, const struct gate_job *job, double now_s,
              struct decision *decision)
{
    struct standing standing;
    struct wait wait;

    *decision = (struct decision){
        .time_s = now_s,
        .mode = exemptions_mode(gate->control, job),
        .job_id = job->id,
        .group_id = job->group_id,
        .is_task = job->is_task,
        .task_id = job->task_id,
        .load = NAN,
        .measured_load = NAN,
        .limit = NAN,
    };
    standing = standing_of(gate, job, now_s, &decision->pattern);
    if (decision_enforced(decision) &&
        !control_enforces_basis(gate->control, decision->pattern.basis))
        decision->mode = MODE_ADVISE;
    wait = wait_of(gate, job, decision->mode, now_s);
    decision->first_delayed_s = wait.first_s;
    decision->latest_release_s = wait.latest_s;
    describe_campaign(gate, job, &standing, decision);
    TEXT_COPY(decision->rule, rules[policy_of(gate)->rule].name);
    if (gate->control->mode == MODE_OFF)
        admit(decision, CAUSE_EXEMPT, "the mode is off");
    else
        judge_storage(gate, job, &standing, decision);
    if (!decision->delay)
        return;
    if (exemptions_apply(policy_of(gate), job, decision))
        admit(decision, CAUSE_EXEMPT, NULL);
    else if (exemptions_released(gate->control, job, wait.first_s, now_s))
        admit(decision, CAUSE_RELEASED, NULL);
    else if (wait.first_s > 0 && now_s >= wait.release_s)
        admit(decision, wait.cause, NULL);
    else
        admit_if_passed_too_long(gate, job, decision);
}

/* Keeps what other campaigns' decisions need to know of this one's. */
static void keep_decision(struct pending *pending, const struct decision *decision)
{
    struct pending_campaign *campaign = pending->campaign;
    int cause = decision->cause;

    pending->decision = *decision;
    pending_offer_first(pending);
    if (!decision_enforced(decision) || cause == CAUSE_EXEMPT || cause == CAUSE_RELEASED)
        return;
    if (cause != CAUSE_NO_DATA && cause != CAUSE_SPACING)
        campaign->no_data_s = 0;
    else if (campaign->no_data_s == 0 && campaign->wait.first_s > 0)
        campaign->no_data_s = decision->time_s;
    if (decision->delay) {
        campaign->waits_for[RESOURCE_BANDWIDTH] = cause == CAUSE_BUSY || cause == CAUSE_CONTENTION;
        campaign->waits_for[RESOURCE_METADATA] = cause == CAUSE_METADATA;
    }
}

bool gate_note(struct gate *gate, const struct gate_job *job, double now_s,
               struct decision *decision)
{
    struct wait wait = wait_of(gate, job, decision->mode, now_s);
    struct pending *pending = pending_put(&gate->pending, job);
    bool changed;

    if (!pending) { /* a wait that is not recorded would have no limit */
        admit(decision, CAUSE_NO_DATA, "out of memory");
        return false;
    }
    if (decision_blocks_start(decision) && wait.first_s == 0)
        wait = wait_begin(policy_of(gate), now_s);
    if (decision->cause != CAUSE_MAX_DELAY) /* that may be of an earlier wait than the campaign's */
        decision->first_delayed_s = wait.first_s;
    decision->latest_release_s = wait.latest_s;
    decision->campaign_jobs = (int)pending->campaign->jobs;
    /* A job may be advised in one of its partitions and still wait for another. */
    if (decision_enforced(decision))
        pending->campaign->wait = wait;
    pending->campaign->asked_s = now_s;
    keep_decision(pending, decision);
    /* A campaign's delay is logged once, under its first job. */
    if (decision_blocks_start(decision) && pending->campaign->first != pending)
        return false;
    changed = !pending->noted || pending->noted_delay != decision->delay ||
              pending->noted_cause != decision->cause;
    pending->noted = true;
    pending->noted_delay = decision->delay;
    pending->noted_cause = decision->cause;
    return changed;
}

bool gate_decide_again(struct gate *gate, struct pending_campaign *campaign, double now_s)
{
    struct gate_job job = pending_job(campaign->first);
    struct decision decision;

    wait_clamp(&campaign->wait, policy_of(gate), now_s);
    gate_ask(gate, &job, now_s, &decision);
    if (!decision_enforced(&decision)) /* the roll-out was taken back */
        campaign->wait = (struct wait){0};
    else if (decision.delay && campaign->wait.first_s == 0) /* the job before it has just started */
        campaign->wait = wait_begin(policy_of(gate), now_s);
    if (decision.delay) {
        decision.first_delayed_s = campaign->wait.first_s;
        decision.latest_release_s = campaign->wait.latest_s;
    }
    keep_decision(campaign->first, &decision);
    return !decision_blocks_start(&decision);
}

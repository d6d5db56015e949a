/* The default rule. A job waits if the metadata servers are in a storm, if its OSTs are busy, if
 * it would stall more node-hours than its wait idles, if a wide job needs the room, or if a short
 * wait takes its bursts off those of other jobs. Every limit gives way as the job waits. */
#include <math.h>
#include <stdio.h>

#include "common/text.h"
#include "policy/pool_load.h"
#include "policy/rules/stagger.h"

/* What has become of each limit by the maximum delay. Without this a campaign would wait it out
 * and go all together. */
#define LOAD_LIMIT_RELAXES 0.6 /* this share of the way to saturation */
#define IDLE_COST_GROWS 1.0    /* by this many times itself */
#define STORM_LIMIT_GROWS 1.0
/* The jobs of a backlog slow each other, so their work takes this much longer. */
#define BACKLOG_STRETCH 1.15
/* A gap is worth waiting for if it takes this much off the slowdown. */
#define STAGGER_GAIN 0.03

/* One job before the rule. */
struct evaluation {
    const struct situation *situation;
    const struct policy_settings *policy;
    const struct gate_job *job;
    const struct survey *survey;
    struct flow flow;
    struct stagger stagger;
    double nodes;
    double run_s;
    double slowness;
    double patience_used; /* from 0 to 1 */
    double other_load;    /* that no heavy job accounts for */
    /* By the steady part of that. It will be there after any wait, so it is no reason for one. */
    double least_slowdown;
    double overlap;     /* the share of its run for which the running jobs' load lasts */
    double first_end_s; /* from now until one of them is expected to end */
};

/* The traffic that the books cannot explain, shaped like the table's. Whose it is, nobody knows, so
 * its jobs are taken to be like this one. */
static struct contention unattributed_load(const struct evaluation *eval)
{
    const struct survey *survey = eval->survey;
    double load = fmax(0, survey->mean_load - survey->seen_load);
    double steady = fmin(load, fmax(0, survey->steady_load - survey->charged.steady));
    double bursty = load - steady;

    return (struct contention){steady, bursty, bursty * survey->burst_rate,
                               bursty * eval->flow.osts / (double)survey->osts,
                               bursty * eval->nodes};
}

/* `meetings` is one of struct stagger's. The running jobs count by `share`. */
static struct contention crowd_met(const struct evaluation *eval, double meetings, double share)
{
    struct contention crowd = unattributed_load(eval);

    crowd_add(&crowd, &eval->survey->charged, share);
    crowd_add(&crowd, &eval->stagger.peers, share * (meetings - 1));
    return crowd;
}

static double slowdown_in(const struct evaluation *eval, const struct contention *crowd)
{
    return crowd_slowdown(crowd, &eval->flow, eval->slowness);
}

static double stall_share(const struct evaluation *eval, double slowdown)
{
    return flow_stall_share(&eval->flow, eval->job->pattern,
                            eval->policy->client_buffer_bytes * eval->nodes, slowdown);
}

/* The node-hours that a wait would save, for each hour that the job runs in the crowd. The jobs
 * that it meets are held up for as long as it. */
static double stalled_nodes(const struct evaluation *eval, const struct contention *crowd,
                            double slowdown)
{
    return (eval->nodes + crowd_nodes(crowd, eval->nodes)) *
           fmax(0, stall_share(eval, slowdown) - stall_share(eval, eval->least_slowdown));
}

/* The node-hours that an hour's wait costs. */
static double idle_rate(const struct evaluation *eval)
{
    return eval->nodes * eval->policy->idle_cost * (1 + IDLE_COST_GROWS * eval->patience_used);
}

/* An hour's wait spares the job an hour in the crowd, but no wait spares it more than its run. So
 * this is the cost of each hour that is spared. Traffic of no known job has no known end: it is
 * taken to last as long again as it has been waited for. */
static double idled_nodes(const struct evaluation *eval)
{
    double wait_s = eval->survey->rival_count > 0 ? eval->first_end_s : eval->situation->waited_s;

    return idle_rate(eval) * fmax(1, wait_s / eval->run_s);
}

/* Judges the job beside the running and the `booked` jobs, at the best moment of its period. Its
 * slowdown is that of the whole run, but what a wait spares it is the crowd as it is now. */
static int weigh(const struct evaluation *eval, const struct contention *booked,
                 struct decision *decision)
{
    struct contention now = crowd_met(eval, eval->stagger.later, 1);
    struct contention over_run = crowd_met(eval, eval->stagger.later, eval->overlap);
    double heavy_load = crowd_load(&eval->survey->charged) + crowd_load(booked), slowdown_now;

    crowd_add(&now, booked, 1);
    crowd_add(&over_run, booked, 1);
    slowdown_now = slowdown_in(eval, &now);
    decision->load = eval->other_load + heavy_load * eval->slowness;
    decision->slowdown = eval->overlap < 1 ? slowdown_in(eval, &over_run) : slowdown_now;
    decision->stalled_nodes = stalled_nodes(eval, &now, slowdown_now);
    if (decision->load > decision->limit)
        return CAUSE_BUSY;
    decision->tolerated_slowdown = eval->policy->tolerated_slowdown * eval->least_slowdown;
    if (decision->slowdown > decision->tolerated_slowdown &&
        decision->stalled_nodes > decision->idled_nodes)
        return CAUSE_CONTENTION;
    return CAUSE_WITHIN_LIMIT;
}

/* Waiting helps only if there will be more room later. This spreads the work of the running jobs,
 * and of those that must start by the time this one has run, evenly over that time. Below that
 * level, a delay would only add to the pile at the maximum delay. */
static bool clears_backlog(const struct evaluation *eval, struct decision *decision)
{
    const struct survey *survey = eval->survey;
    const struct flow *flow = &eval->flow;
    double own = flow->rate * flow->duty * flow->osts / (double)survey->osts;
    double charged = crowd_load(&survey->charged), load_s = 0;
    double span_s = fmax(0, decision->latest_release_s - decision->time_s) + eval->run_s;

    if (decision->first_delayed_s == 0 || eval->other_load > decision->limit ||
        eval->other_load + charged + own > 1)
        return false;
    for (size_t i = 0; i < survey->rival_count; i++) {
        const struct rival *rival = &survey->rivals[i];

        load_s += crowd_load(&rival->crowd) * fmin(rival->left_s, span_s);
    }
    for (size_t i = 0; i < survey->waiter_count; i++) {
        if (survey->waiters[i].latest_s < decision->time_s + span_s)
            load_s += survey->waiters[i].load_s;
    }
    return charged > 0 && charged + own < BACKLOG_STRETCH * load_s / span_s;
}

/* The wider jobs that are due while this one would still run. */
static struct contention booked_crowd(const struct evaluation *eval, double *first_due_s)
{
    const struct situation *situation = eval->situation;
    struct contention booked = {0};

    for (size_t i = 0; i < situation->bookings->count; i++) {
        const struct booking *booking = situation->bookings->entries[i].object;
        double due_s = booking->charge.start_s - situation->now_s;
        struct contention crowd;

        if (booking->charge.group_id == eval->job->group_id ||
            booking->charge.nodes <= eval->nodes || due_s >= eval->run_s)
            continue;
        crowd = survey_crowd(eval->survey, situation->storage, &booking->charge);
        crowd_add(&booked, &crowd, 1);
        if (crowd_load(&crowd) > 0)
            *first_due_s = fmin(*first_due_s, fmax(0, due_s));
    }
    return booked;
}

static bool yields_to_drain(const struct evaluation *eval, struct decision *decision)
{
    double due_s = INFINITY;
    struct contention booked = booked_crowd(eval, &due_s);
    struct decision with_booked;

    if (isinf(due_s))
        return false;
    with_booked = *decision;
    if (weigh(eval, &booked, &with_booked) == CAUSE_WITHIN_LIMIT)
        return false;
    *decision = with_booked;
    decision->due_in_s = due_s;
    return true;
}

/* Jobs that read their input at once are staggered too. */
static bool waits_for_readers(const struct evaluation *eval, struct decision *decision)
{
    const struct survey *survey = eval->survey;
    double own = eval->flow.startup_rate * eval->flow.osts / (double)survey->osts;
    double demand = decision->load + survey->startup_load + own;

    if (own == 0 || survey->startup_load == 0 || demand <= eval->policy->tolerated_slowdown)
        return false;
    decision->slowdown = demand;
    decision->due_in_s = fmax(0, survey->startup_ends_s - eval->situation->now_s);
    return true;
}

/* The wait is short and the gain lasts for the run, so here the totals are compared. */
static bool waits_for_gap(const struct evaluation *eval, struct decision *decision)
{
    const struct stagger *stagger = &eval->stagger;
    struct contention now, in_gap;
    double slowdown, stalled;
    bool waits;

    if (stagger->wait_s == 0)
        return false;
    now = crowd_met(eval, stagger->now, 1);
    in_gap = crowd_met(eval, stagger->later, 1);
    slowdown = slowdown_in(eval, &now);
    stalled = stalled_nodes(eval, &now, slowdown);
    waits = slowdown - slowdown_in(eval, &in_gap) > STAGGER_GAIN &&
            (stalled - decision->stalled_nodes) * eval->run_s > idle_rate(eval) * stagger->wait_s;
    decision->slowdown = slowdown;
    decision->stalled_nodes = stalled;
    decision->due_in_s = waits ? stagger->wait_s : 0;
    return waits;
}

static bool waits_out_storm(const struct evaluation *eval, struct decision *decision)
{
    const struct load_condition *condition = &eval->survey->bottleneck->condition;
    double limit = 1 + STORM_LIMIT_GROWS * eval->patience_used;

    if (!condition->metadata_storm || !(condition->metadata_load >= limit))
        return false;
    decision->load = decision->measured_load = condition->metadata_load;
    decision->limit = limit;
    return true;
}

static int find_cause(const struct evaluation *eval, struct decision *decision)
{
    int cause = weigh(eval, &(struct contention){0}, decision);

    if (cause != CAUSE_WITHIN_LIMIT && !clears_backlog(eval, decision))
        return cause;
    if (waits_out_storm(eval, decision))
        return CAUSE_METADATA;
    if (yields_to_drain(eval, decision))
        return CAUSE_DRAIN;
    if (eval->policy->stagger &&
        (waits_for_readers(eval, decision) || waits_for_gap(eval, decision)))
        return CAUSE_STAGGER;
    return cause == CAUSE_WITHIN_LIMIT ? cause : CAUSE_BACKLOG;
}

static void state_facts(const struct evaluation *eval, struct decision *decision)
{
    const struct policy_settings *policy = eval->policy;
    const struct survey *survey = eval->survey;
    const struct load_condition *condition = &survey->bottleneck->condition;
    double used = eval->patience_used;

    decision->measured_load = survey_load(survey, &eval->flow);
    decision->limit = policy->load_limit + (1 - policy->load_limit) * LOAD_LIMIT_RELAXES * used;
    decision->idled_nodes = idled_nodes(eval);
    decision->tolerated_slowdown = policy->tolerated_slowdown;
    decision->running_jobs = (int)survey->rival_count;
    decision->waiting_jobs = (int)survey->waiter_count;
    decision->newborn_jobs = survey->newborn_jobs;
    decision->dying_jobs = survey->dying_jobs;
    decision->full_osts = (int)survey->full_osts;
    if (eval->slowness > 1 && (condition->slow || condition->straggler))
        TEXT_COPY(decision->slow_ost, survey->bottleneck->name);
}

/* A job that ends makes room, unless a waiting job or this array's next task takes its place. */
static void look_ahead(struct evaluation *eval)
{
    const struct survey *survey = eval->survey;
    uint32_t group_id = eval->job->group_id;
    double whole_s = crowd_load(&survey->charged) * eval->run_s, freed_s = 0;

    eval->first_end_s = INFINITY;
    for (size_t i = 0; i < survey->rival_count; i++) {
        const struct rival *rival = &survey->rivals[i];

        if (rival->left_s < eval->run_s && rival->group_id != group_id)
            freed_s += crowd_load(&rival->crowd) * (eval->run_s - rival->left_s);
        if (rival->left_s < eval->first_end_s)
            eval->first_end_s = rival->left_s;
    }
    for (size_t i = 0; i < survey->waiter_count && freed_s > 0; i++) {
        if (survey->waiters[i].group_id != group_id)
            freed_s -= survey->waiters[i].load_s;
    }
    eval->overlap = freed_s > 0 ? fmax(0, 1 - freed_s / whole_s) : 1;
}

static struct evaluation open_hearing(const struct situation *situation, const struct gate_job *job,
                                      const struct survey *survey)
{
    struct evaluation eval = {
        .situation = situation,
        .policy = &situation->settings->policy,
        .job = job,
        .survey = survey,
        .stagger = {.now = 1, .later = 1},
        .run_s = flow_run_s(job->pattern, job->limit_s),
        .flow = survey_flow(survey, job->pattern),
        .nodes = fmax(1, job->nodes ? job->nodes : job->pattern->key.nodes),
    };

    if (eval.policy->stagger)
        eval.stagger = stagger_find(survey, &eval.flow, situation->now_s);
    eval.slowness = survey_slowness(survey, &eval.flow);
    eval.patience_used = fmin(1, situation->waited_s / eval.policy->max_delay_s);
    eval.other_load = fmax(0, survey_load(survey, &eval.flow) - survey->seen_load * eval.slowness);
    eval.least_slowdown =
        slowdown_in(&eval, &(struct contention){.steady = unattributed_load(&eval).steady});
    look_ahead(&eval);
    return eval;
}

int rule_default(const struct situation *situation, const struct gate_job *job,
                 struct decision *decision)
{
    const struct survey *survey = survey_of(situation, job->pattern);
    struct evaluation eval;

    if (!survey)
        return -1;
    decision->osts = (int)survey->osts;
    decision->unknown_osts = (int)survey->unknown_osts;
    if (2 * survey->unknown_osts > survey->osts) {
        decision->cause = CAUSE_NO_DATA;
        snprintf(decision->note, sizeof decision->note,
                 "%zu of the %zu OSTs that it may get have no fresh counters", survey->unknown_osts,
                 survey->osts);
        return 0;
    }
    eval = open_hearing(situation, job, survey);
    state_facts(&eval, decision);
    decision->cause = find_cause(&eval, decision);
    decision->delay = decision->cause != CAUSE_WITHIN_LIMIT && decision->cause != CAUSE_BACKLOG;
    return 0;
}

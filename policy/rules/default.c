/* The default rule. A job waits if its OSTs or the metadata servers are busy, if it would stall
 * more node-hours than its wait idles, if its user has had its share, if a wide job needs the room,
 * or if a short wait takes its bursts off those of other jobs. The limits give way as the job
 * waits. */
#include <math.h>
#include <stdio.h>

#include "common/text.h"
#include "policy/demand.h"
#include "policy/match.h"
#include "policy/pending.h"
#include "policy/rules/metadata.h"
#include "policy/rules/shares.h"
#include "policy/rules/stagger.h"

/* What has become of each limit by the maximum delay. Without this a campaign would wait it out
 * and go all together. */
#define LOAD_LIMIT_RELAXES 0.6 /* this share of the way to saturation */
#define IDLE_COST_GROWS 1.0    /* by this many times itself */
/* The share of a waiting job's nodes that stay idle even though other jobs are queued for nodes. */
#define QUEUED_IDLE_COST 0.05
/* What each further waiting job of a campaign adds to that, for each one that runs. */
#define CAMPAIGN_IDLE_COST 2.0
/* Unattributed load that has paused for the whole recent window still counts up to this much. */
#define PAUSED_LOAD 0.1
/* The jobs of a backlog slow each other, so their work takes this much longer. */
#define BACKLOG_STRETCH 1.15
/* A gap is worth waiting for if it takes this much off the slowdown. */
#define STAGGER_GAIN 0.03

/* What the rule works out about one job. */
struct evaluation {
    const struct rule_input *input;
    const struct policy_settings *policy;
    const struct gate_job *job;
    const struct pool_load *pool;
    struct ost_demand demand;
    struct stagger stagger;
    double nodes;
    double run_s;
    double slowness;
    double idle_cost;
    bool heavy_alone;      /* else only its campaign is, which is held to the load limit alone */
    double sustained_load; /* less what one ordinary burst of a running job explains */
    double waited_share;   /* from 0 to 1 */
    double other_load;     /* that no heavy job accounts for */
    /* By the steady part of that. It will be there after any wait, so it is no reason for one. */
    double least_slowdown;
    double overlap;     /* the share of its run for which the running jobs' load lasts */
    double first_end_s; /* from now until one of them is expected to end */
};

/* The table's mean lags by minutes, so it counts only as far as the recent load bears it out. */
static double still_present(const struct pool_load *pool, double load)
{
    return fmax(0,
                isnan(pool->recent_load) ? load : fmin(load, fmax(pool->recent_load, PAUSED_LOAD)));
}

/* The traffic that no charge can explain, shaped like the table's. Whose it is, nobody knows, so
 * its jobs are taken to be like this one. */
static struct contention unattributed_load(const struct evaluation *eval)
{
    const struct pool_load *pool = eval->pool;
    double load = still_present(pool, pool->mean_load - pool->seen_load);
    double steady = fmin(load, fmax(0, pool->steady_load - pool->charged.steady));
    double bursty = load - steady;

    return (struct contention){steady, bursty, bursty * pool->burst_rate,
                               bursty * eval->demand.osts / (double)pool->osts,
                               bursty * eval->nodes};
}

/* `meetings` is one of struct stagger's. The running jobs count by `share`. */
static struct contention contention_met(const struct evaluation *eval, double meetings,
                                        double share)
{
    struct contention others = unattributed_load(eval);

    contention_add(&others, &eval->pool->charged, share);
    contention_add(&others, &eval->stagger.peers, share * (meetings - 1));
    return others;
}

static double slowdown_in(const struct evaluation *eval, const struct contention *others)
{
    return contention_slowdown(others, &eval->demand, eval->slowness);
}

static double stall_share(const struct evaluation *eval, double slowdown)
{
    return ost_demand_stall_share(&eval->demand, eval->job->pattern,
                                  eval->policy->client_buffer_bytes * eval->nodes, slowdown);
}

/* The node-hours that a wait would save, for each hour that the job runs in this contention. The
 * jobs that it meets are held up for as long as it. */
static double stalled_nodes(const struct evaluation *eval, const struct contention *others,
                            double slowdown)
{
    return (eval->nodes + contention_nodes(others, eval->nodes)) *
           fmax(0, stall_share(eval, slowdown) - stall_share(eval, eval->least_slowdown));
}

/* The node-hours that an hour's wait costs. */
static double idle_rate(const struct evaluation *eval)
{
    return eval->nodes * eval->idle_cost * (1 + IDLE_COST_GROWS * eval->waited_share);
}

/* An hour's wait spares the job an hour of contention, but no wait spares it more than its run. So
 * this is the cost of each hour that is spared. Traffic of no known job has no known end: it is
 * taken to last as long again as it has been waited for. */
static double idled_nodes(const struct evaluation *eval)
{
    double wait_s = eval->pool->running_count > 0 ? eval->first_end_s : eval->input->waited_s;

    return idle_rate(eval) * fmax(1, wait_s / eval->run_s);
}

/* Judges the job beside the running and the `planned` jobs, at the best moment of its period. Its
 * slowdown is that of the whole run, but what a wait spares it is the contention as it is now. */
static int weigh(const struct evaluation *eval, const struct contention *planned,
                 struct decision *decision)
{
    struct contention now = contention_met(eval, eval->stagger.later, 1);
    struct contention over_run = contention_met(eval, eval->stagger.later, eval->overlap);
    double heavy_load = contention_load(&eval->pool->charged) + contention_load(planned),
           slowdown_now;

    contention_add(&now, planned, 1);
    contention_add(&over_run, planned, 1);
    slowdown_now = slowdown_in(eval, &now);
    decision->load = fmax(eval->other_load + heavy_load * eval->slowness, eval->sustained_load);
    decision->slowdown = eval->overlap < 1 ? slowdown_in(eval, &over_run) : slowdown_now;
    decision->stalled_nodes = stalled_nodes(eval, &now, slowdown_now);
    if (decision->load > decision->limit)
        return CAUSE_BUSY;
    decision->tolerated_slowdown = eval->policy->tolerated_slowdown * eval->least_slowdown;
    if (eval->heavy_alone && decision->slowdown > decision->tolerated_slowdown &&
        decision->stalled_nodes > decision->idled_nodes)
        return CAUSE_CONTENTION;
    return CAUSE_WITHIN_LIMIT;
}

/* Waiting helps only if there will be more room later. This spreads the work of the running jobs,
 * and of those that must start by the time this one has run, evenly over that time. Below that
 * level, a delay would only add to the jobs that all start at the maximum delay. */
static bool clears_backlog(const struct evaluation *eval, struct decision *decision)
{
    const struct pool_load *pool = eval->pool;
    const struct ost_demand *demand = &eval->demand;
    double own = demand->rate * demand->duty * demand->osts / (double)pool->osts;
    double charged = contention_load(&pool->charged), load_s = 0;
    double span_s = fmax(0, decision->latest_release_s - decision->time_s) + eval->run_s;

    if (decision->first_delayed_s == 0 ||
        fmax(eval->other_load, eval->sustained_load) > decision->limit ||
        eval->other_load + charged + own > 1)
        return false;
    for (size_t i = 0; i < pool->running_count; i++) {
        const struct running_job *other = &pool->running[i];

        load_s += contention_load(&other->contention) * fmin(other->left_s, span_s);
    }
    for (int bin = 0; bin < RELEASE_BINS && bin * eval->policy->max_delay_s / RELEASE_BINS < span_s;
         bin++)
        load_s += pool->delayed.due_load_s[bin];
    return charged > 0 && charged + own < BACKLOG_STRETCH * load_s / span_s;
}

/* The wider jobs that are due while this one would still run. */
static struct contention planned_contention(const struct evaluation *eval, double *first_due_s)
{
    const struct rule_input *input = eval->input;
    struct contention planned = {0};

    for (size_t i = 0; i < input->charges->planned.count; i++) {
        const struct planned_job *plan = input->charges->planned.entries[i].object;
        double due_s = plan->charge.start_s - input->now_s;
        struct contention others;

        if (plan->charge.group_id == eval->job->group_id || plan->charge.nodes <= eval->nodes ||
            due_s >= eval->run_s)
            continue;
        others = pool_load_contention(eval->pool, input->fs, &plan->charge);
        contention_add(&planned, &others, 1);
        if (contention_load(&others) > 0)
            *first_due_s = fmin(*first_due_s, fmax(0, due_s));
    }
    return planned;
}

static bool yields_to_drain(const struct evaluation *eval, struct decision *decision)
{
    double due_s = INFINITY;
    struct contention planned = planned_contention(eval, &due_s);
    struct decision with_planned;

    if (isinf(due_s))
        return false;
    with_planned = *decision;
    if (weigh(eval, &planned, &with_planned) == CAUSE_WITHIN_LIMIT)
        return false;
    *decision = with_planned;
    decision->due_in_s = due_s;
    return true;
}

/* Jobs that read their input at once are staggered too. */
static bool waits_for_readers(const struct evaluation *eval, struct decision *decision)
{
    const struct pool_load *pool = eval->pool;
    double own = eval->demand.startup_rate * eval->demand.osts / (double)pool->osts;
    double demand = decision->load + pool->startup_load + own;

    if (own == 0 || pool->startup_load == 0 || demand <= eval->policy->tolerated_slowdown)
        return false;
    decision->slowdown = demand;
    decision->due_in_s = fmax(0, pool->startup_ends_s - eval->input->now_s);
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
    now = contention_met(eval, stagger->now, 1);
    in_gap = contention_met(eval, stagger->later, 1);
    slowdown = slowdown_in(eval, &now);
    stalled = stalled_nodes(eval, &now, slowdown);
    waits = slowdown - slowdown_in(eval, &in_gap) > STAGGER_GAIN &&
            (stalled - decision->stalled_nodes) * eval->run_s > idle_rate(eval) * stagger->wait_s;
    decision->slowdown = slowdown;
    decision->stalled_nodes = stalled;
    decision->due_in_s = waits ? stagger->wait_s : 0;
    return waits;
}

static bool uses(const struct evaluation *eval, const struct decision *decision, int resource)
{
    return demand_uses(eval->job->pattern, decision->campaign_running + 1, eval->input->settings,
                       eval->input->fs, resource);
}

/* CAUSE_WITHIN_LIMIT if the job's user and account may have more; -1 when memory runs out. */
static int check_shares(const struct evaluation *eval, struct decision *decision)
{
    const struct pool_load *whole = eval->pool;
    double own[RESOURCES] = {0};

    for (int resource = 0; resource < RESOURCES; resource++) {
        if (uses(eval, decision, resource))
            own[resource] = resource_rate(eval->job->pattern, resource) /
                            eval->input->fs->usage[resource].capacity;
    }
    if (eval->policy->cap_count > 0 && !whole->whole && !(whole = pool_load_find(eval->input, "")))
        return -1;
    if (shares_over_cap(whole, eval->policy, eval->job, own, decision))
        return CAUSE_SHARE_CAP;
    return shares_must_yield(eval->pool, eval->job, own, decision) ? CAUSE_FAIR_SHARE
                                                                   : CAUSE_WITHIN_LIMIT;
}

static int find_cause(const struct evaluation *eval, struct decision *decision)
{
    bool moves_bytes = uses(eval, decision, RESOURCE_BANDWIDTH);
    int cause = moves_bytes ? weigh(eval, &(struct contention){0}, decision) : CAUSE_WITHIN_LIMIT;
    int share;

    if (cause != CAUSE_WITHIN_LIMIT && !clears_backlog(eval, decision))
        return cause;
    if (uses(eval, decision, RESOURCE_METADATA) &&
        metadata_is_busy(eval->pool, eval->input->fs, decision->limit, decision))
        return CAUSE_METADATA;
    if (!moves_bytes)
        decision->load = decision->measured_load = decision->metadata_load;
    if ((share = check_shares(eval, decision)) != CAUSE_WITHIN_LIMIT || !moves_bytes)
        return share;
    if (yields_to_drain(eval, decision))
        return CAUSE_DRAIN;
    if (eval->policy->stagger &&
        (waits_for_readers(eval, decision) || waits_for_gap(eval, decision)))
        return CAUSE_STAGGER;
    return cause == CAUSE_WITHIN_LIMIT ? cause : CAUSE_BACKLOG;
}

static void fill_figures(const struct evaluation *eval, struct decision *decision)
{
    const struct policy_settings *policy = eval->policy;
    const struct pool_load *pool = eval->pool;
    const struct load_condition *condition = &pool->bottleneck->condition;
    double used = eval->waited_share;

    decision->measured_load =
        fmax(still_present(pool, pool_load_expected(pool, &eval->demand)), pool->sustained_load);
    decision->limit = policy->load_limit + (1 - policy->load_limit) * LOAD_LIMIT_RELAXES * used;
    decision->idled_nodes = idled_nodes(eval);
    decision->tolerated_slowdown = policy->tolerated_slowdown;
    decision->running_jobs = (int)pool->running_count;
    decision->waiting_jobs = (int)pool->delayed.campaigns;
    decision->idle_cost = eval->idle_cost;
    decision->starting_jobs = pool->starting_jobs;
    decision->ending_jobs = pool->ending_jobs;
    decision->full_osts = (int)pool->full_osts;
    if (eval->slowness > 1 && (condition->slow || condition->straggler))
        TEXT_COPY(decision->slow_ost, pool->bottleneck->name);
}

/* A job that ends makes room, unless a waiting job or this campaign's next one takes its place. */
static void look_ahead(struct evaluation *eval)
{
    const struct pool_load *pool = eval->pool;
    uint64_t campaign = job_campaign(eval->job);
    const struct pending_campaign *own = idmap_find(eval->input->pending, campaign);
    double waiting_s = pool->delayed.load_s;
    double whole_s = contention_load(&pool->charged) * eval->run_s, freed_s = 0;

    eval->first_end_s = INFINITY;
    for (size_t i = 0; i < pool->running_count; i++) {
        const struct running_job *other = &pool->running[i];

        if (other->left_s < eval->run_s && other->campaign != campaign)
            freed_s += contention_load(&other->contention) * (eval->run_s - other->left_s);
        if (other->left_s < eval->first_end_s)
            eval->first_end_s = other->left_s;
    }
    if (own && own->wait.first_s > 0)
        waiting_s -=
            pool_load_work_s(pool, eval->input->fs, eval->job->pattern, eval->job->limit_s);
    freed_s -= fmax(0, waiting_s);
    eval->overlap = freed_s > 0 ? fmax(0, 1 - freed_s / whole_s) : 1;
}

/* Nodes that a waiting job leaves are lost, unless other jobs are queued for them. And its wait
 * puts off every job of its campaign behind it, the more so the fewer of them run at once. */
static double idle_cost_of(const struct evaluation *eval, const struct decision *decision)
{
    double used_by_others = fmin(1, eval->job->queued_nodes / eval->nodes);
    double behind = (decision->campaign_jobs - 1) / fmax(1, decision->campaign_running);

    if (!isnan(eval->policy->idle_cost))
        return eval->policy->idle_cost;
    return fmin(1,
                (1 - (1 - QUEUED_IDLE_COST) * used_by_others) * (1 + CAMPAIGN_IDLE_COST * behind));
}

static struct evaluation evaluate(const struct rule_input *input, const struct gate_job *job,
                                  const struct pool_load *pool)
{
    struct evaluation eval = {
        .input = input,
        .policy = &input->settings->policy,
        .job = job,
        .pool = pool,
        .stagger = {.now = 1, .later = 1},
        .run_s = expected_run_s(job->pattern, job->limit_s),
        .demand = pool_load_demand(pool, job->pattern),
        .nodes = fmax(1, job_nodes(job)),
    };

    if (eval.policy->stagger)
        eval.stagger = stagger_find(pool, &eval.demand, eval.run_s, input->now_s);
    eval.slowness = pool_load_slowness(pool, &eval.demand);
    eval.waited_share = fmin(1, input->waited_s / eval.policy->max_delay_s);
    eval.heavy_alone = match_is_heavy(input->settings, job->pattern, 1);

    eval.sustained_load = pool->sustained_load - pool->long_burst_load;
    eval.other_load = still_present(pool, pool_load_expected(pool, &eval.demand) -
                                              pool->seen_load * eval.slowness);
    eval.least_slowdown =
        slowdown_in(&eval, &(struct contention){.steady = unattributed_load(&eval).steady});
    look_ahead(&eval);
    return eval;
}

int rule_default(const struct rule_input *input, const struct gate_job *job,
                 struct decision *decision)
{
    const struct pool_load *pool = pool_load_find(input, job->pattern->pool);
    struct evaluation eval;

    if (!pool)
        return -1;
    decision->osts = (int)pool->osts;
    decision->unknown_osts = (int)pool->unknown_osts;
    if (2 * pool->unknown_osts > pool->osts) {
        decision->cause = CAUSE_NO_DATA;
        snprintf(decision->note, sizeof decision->note,
                 "%zu of the %zu OSTs that it may get have no fresh counters", pool->unknown_osts,
                 pool->osts);
        return 0;
    }
    eval = evaluate(input, job, pool);
    eval.idle_cost = idle_cost_of(&eval, decision);
    fill_figures(&eval, decision);
    if ((decision->cause = find_cause(&eval, decision)) < 0)
        return -1;
    decision->delay = decision->cause != CAUSE_WITHIN_LIMIT && decision->cause != CAUSE_BACKLOG;
    return 0;
}

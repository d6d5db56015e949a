/* Decisions as rows of a listing. */
#include "cli/gate/decisions.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "statefiles/explain.h"

static const char *const columns[] = {
    /* the job and its pattern */
    "id", "user", "name", "nodes", "+filesystem", "+period_s", "+burst_bytes", "+burst_bytes_per_s",
    "+footprint",
    /* the figures */
    "load", "limit", "+measured_load", "+osts", "+unknown_osts", "+newborn_jobs", "+dying_jobs",
    /* the verdict */
    "waited_s", "+first_delayed", "latest_release", "+time", "+event", "+mode", "+rule",
    "+decision", "cause", "+reason",
    /* what the default rule weighed */
    "+slowdown", "+tolerated_slowdown", "+stalled_nodes", "+idled_nodes", "+due_in_s",
    "+running_jobs", "+waiting_jobs", "+full_osts", "+slow_ost", "+pool",
    /* the demand */
    "+basis", "+mean_bytes_per_s", "+metadata_ops_per_s",
    /* its campaign */
    "jobs", "+campaign_running", "+task", "+measured_by", "+idle_cost", "+metadata_load", NULL};

static void put_job(struct listing *listing, const struct decision *decision)
{
    const struct pattern *pattern = &decision->pattern;
    char id[16];

    snprintf(id, sizeof id, "%" PRIu32, decision->job_id);
    listing_text(listing, id);
    listing_text(listing, pattern->key.user);
    listing_text(listing, pattern->key.name);
    listing_count(listing, pattern->key.nodes);
    listing_text(listing, pattern->filesystem);
    listing_seconds(listing, pattern->period_s);
    listing_bytes(listing, pattern->burst_bytes);
    listing_rate(listing, pattern->burst_bytes_per_s);
    listing_integer(listing, pattern->footprint);
}

static void put_figures(struct listing *listing, const struct decision *decision)
{
    listing_real(listing, decision->load);
    listing_real(listing, decision->limit);
    listing_real(listing, decision->measured_load);
    listing_integer(listing, decision->osts);
    listing_integer(listing, decision->unknown_osts);
    listing_integer(listing, decision->starting_jobs);
    listing_integer(listing, decision->ending_jobs);
}

static void put_verdict(struct listing *listing, const struct decision *decision)
{
    bool waited = decision->first_delayed_s > 0;
    char reason[EXPLAIN_SIZE];

    explain_cause(decision, reason);
    listing_seconds(listing, waited ? decision->time_s - decision->first_delayed_s : 0);
    listing_time(listing, waited ? decision->first_delayed_s : NAN);
    listing_time(listing, waited ? decision->latest_release_s : NAN);
    listing_time(listing, decision->time_s);
    listing_text(listing, decision_event_names[decision->event]);
    listing_text(listing, gate_mode_names[decision->mode]);
    listing_text(listing, decision->rule);
    listing_text(listing, decision->delay ? "delay" : "run");
    listing_text(listing, decision_cause_name(decision));
    listing_text(listing, reason);
}

static void put_balance(struct listing *listing, const struct decision *decision)
{
    bool weighed = decision->slowdown > 0;
    bool timed = decision->cause == CAUSE_STAGGER || decision->cause == CAUSE_DRAIN ||
                 decision->cause == CAUSE_SLOW_START || decision->cause == CAUSE_SPACING;

    listing_real(listing, weighed ? decision->slowdown : NAN);
    listing_real(listing, weighed ? decision->tolerated_slowdown : NAN);
    listing_real(listing, weighed ? decision->stalled_nodes : NAN);
    listing_real(listing, weighed ? decision->idled_nodes : NAN);
    listing_seconds(listing, timed ? decision->due_in_s : NAN);
    listing_real(listing, weighed ? (double)decision->running_jobs : NAN);
    listing_real(listing, weighed ? (double)decision->waiting_jobs : NAN);
    listing_real(listing, weighed ? (double)decision->full_osts : NAN);
    listing_text(listing, *decision->slow_ost ? decision->slow_ost : NULL);
    listing_text(listing, *decision->pattern.pool ? decision->pattern.pool : NULL);
}

static void put_demand(struct listing *listing, const struct pattern *pattern)
{
    listing_text(listing, pattern_basis_name(pattern));
    listing_rate(listing, pattern_mean_bytes_per_s(pattern));
    listing_real(listing, pattern->metadata_ops_per_s);
}

static void put_campaign(struct listing *listing, const struct decision *decision)
{
    listing_integer(listing, decision->campaign_jobs > 0 ? decision->campaign_jobs : 1);
    listing_integer(listing, decision->campaign_running);
    listing_real(listing, decision->is_task ? (double)decision->task_id : NAN);
    listing_text(listing, *decision->measured_by ? decision->measured_by : NULL);
    listing_real(listing, decision->slowdown > 0 ? decision->idle_cost : NAN);
    listing_real(listing, decision->metadata_load > 0 ? decision->metadata_load : NAN);
}

int decisions_list(enum listing_format format, const struct decision *decisions, size_t count,
                   struct error *err)
{
    struct listing *listing = listing_create(format, columns);

    for (size_t i = 0; i < count; i++) {
        put_job(listing, &decisions[i]);
        put_figures(listing, &decisions[i]);
        put_verdict(listing, &decisions[i]);
        put_balance(listing, &decisions[i]);
        put_demand(listing, &decisions[i].pattern);
        put_campaign(listing, &decisions[i]);
    }
    return listing_finish(listing, err);
}

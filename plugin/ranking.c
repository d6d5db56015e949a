/* What a job's priority should do. */
#include "plugin/ranking.h"

#include "plugin/job_reason.h"
#include "plugin/options.h"
#include "plugin/reconcile.h"
#include "statefiles/explain.h"

enum rank ranking_follow_gate(const job_record_t *job)
{
    bool has_waited = explain_comment_first_delayed_s(job->system_comment) > 0;

    return has_waited && !job_reason_says_delayed(job) ? RANK_LIFTED : RANK_PLAIN;
}

enum rank ranking_decide(struct gate_state *state, job_record_t *job)
{
    struct node_range allowed = jobrec_requested_nodes(job);
    struct decision decision;
    struct pattern pattern;
    struct gate_job asked;

    if (!state->active || !jobrec_is_eligible(job, state->now_s) ||
        !(jobrec_recognise(state, job, allowed, &pattern) ||
          jobrec_weighs(state, job, &pattern, allowed.least))) {
        job_reason_clear_all(job);
        return RANK_PLAIN;
    }
    asked = jobrec_describe(state, job, &pattern, jobrec_likely_nodes(allowed, &pattern));
    gate_ask(state->gate, &asked, state->now_s, &decision);
    if (gate_note(state->gate, &asked, state->now_s, &decision))
        gate_state_record(state, &decision);
    if (!decision_enforced(&decision) || decision.first_delayed_s == 0) {
        job_reason_clear_all(job);
        return RANK_PLAIN;
    }
    options_keep_name(state->uid_index, job);
    job_reason_show_priority(job, &decision);
    return decision.delay ? RANK_LOWERED : RANK_LIFTED;
}

static bool has_started(const job_record_t *job)
{
    return job && !IS_JOB_PENDING(job) && job->nodes && job->start_time != 0;
}

static bool record_start(void *arg, const struct decision *last_answer)
{
    job_record_t *job = find_job_record(last_answer->job_id);
    struct decision decision = *last_answer;

    if (!has_started(job))
        return true;
    decision.event = EVENT_STARTED;
    decision.time_s = (double)job->start_time;
    gate_state_record(arg, &decision);
    if (job_reason_present(job))
        job_reason_show_priority(job, &decision);
    return false;
}

struct tagging {
    struct gate_state *state;
    double since_s;
};

static int record_tag(void *item, void *arg)
{
    const job_record_t *job = item;
    const struct tagging *tagging = arg;
    struct tag tag;

    if (has_started(job) && (double)job->start_time >= tagging->since_s &&
        options_tag(job, (double)job->start_time, &tag))
        gate_state_record_tag(tagging->state, &tag);
    return 0;
}

void ranking_catch_up(struct gate_state *state, double since_s)
{
    gate_each_pending(state->gate, record_start, state);
    list_for_each(job_list, record_tag, &(struct tagging){state, since_s});
    state->needs_rescan = true;
    reconcile_jobs(state);
}

/* What a job's priority should do. */
#include "plugin/ranking.h"

#include "plugin/job_reason.h"
#include "plugin/options.h"
#include "plugin/reconcile.h"
#include "statefiles/explain.h"

enum rank ranking_follow_gate(const job_record_t *job)
{
    bool has_waited = explain_comment_first_delayed_s(job->system_comment) > 0;

    return has_waited && !labels_say_delayed(job) ? RANK_LIFTED : RANK_PLAIN;
}

enum rank ranking_decide(struct gate_state *books, job_record_t *job)
{
    struct node_range allowed = jobrec_requested_nodes(job);
    struct decision decision;
    struct pattern pattern;
    struct gate_job asked;

    if (!books->active || !jobrec_is_eligible(job, books->now_s) ||
        !jobrec_recognise(books, job, allowed, &pattern)) {
        labels_clear(job);
        return RANK_PLAIN;
    }
    asked = jobrec_describe(books, job, &pattern, jobrec_likely_nodes(allowed, &pattern));
    gate_ask(books->gate, &asked, books->now_s, &decision);
    if (gate_note(books->gate, &asked, books->now_s, &decision))
        gate_state_record(books, &decision);
    if (!decision_enforced(&decision) || decision.first_delayed_s == 0) {
        labels_clear(job);
        return RANK_PLAIN;
    }
    options_keep_name(books->uid_index, job);
    labels_show_priority(job, &decision);
    return decision.delay ? RANK_LOWERED : RANK_LIFTED;
}

static bool has_started(const job_record_t *job)
{
    return job && !IS_JOB_PENDING(job) && job->nodes && job->start_time != 0;
}

static bool record_start(void *arg, const struct decision *standing)
{
    job_record_t *job = find_job_record(standing->job_id);
    struct decision decision = *standing;

    if (!has_started(job))
        return true;
    decision.event = EVENT_STARTED;
    decision.time_s = (double)job->start_time;
    gate_state_record(arg, &decision);
    if (labels_present(job))
        labels_show_priority(job, &decision);
    return false;
}

struct tagging {
    struct gate_state *books;
    double since_s;
};

static int record_tag(void *item, void *arg)
{
    const job_record_t *job = item;
    const struct tagging *tagging = arg;
    struct tag tag;

    if (has_started(job) && (double)job->start_time >= tagging->since_s &&
        options_tag(job, (double)job->start_time, &tag))
        gate_state_record_tag(tagging->books, &tag);
    return 0;
}

void ranking_catch_up(struct gate_state *books, double since_s)
{
    gate_each_pending(books->gate, record_start, books);
    list_for_each(job_list, record_tag, &(struct tagging){books, since_s});
    books->needs_rescan = true;
    sweep_jobs(books);
}

/* Squares the books with Slurm's jobs. */
#include "plugin/reconcile.h"

#include "plugin/job_reason.h"
#include "plugin/jobrec.h"

static bool is_application(const struct gate_state *books, const job_record_t *job,
                           const struct pattern *pattern)
{
    struct node_range allowed = jobrec_requested_nodes(job);
    struct node_range own = {pattern->key.nodes, pattern->key.nodes};
    struct node_range nodes =
        pattern->basis != BASIS_DECLARED ? uid_index_band(books->uid_index, pattern) : own;
    struct pattern now;

    return nodes.most >= allowed.least && nodes.least <= allowed.most &&
           jobrec_recognise(books, job, own, &now) && appkey_compare(&now.key, &pattern->key) == 0;
}

static bool all_eligible(const struct gate_state *books, const struct parts *parts)
{
    for (size_t i = 0; i < parts->count; i++) {
        if (!jobrec_is_eligible(parts->jobs[i], books->now_s))
            return false;
    }
    return true;
}

/* A job that has lost its nodes since it was delayed keeps the reason that Slurm gave it. */
static void relabel(job_record_t *job, const struct decision *decision)
{
    if (!decision_enforced(decision))
        labels_clear(job);
    else if (!decision->delay || labels_say_delayed(job))
        labels_show(job, decision);
}

static bool check_pending(void *arg, const struct decision *decision)
{
    struct gate_state *books = arg;
    job_record_t *job = find_job_record(decision->job_id);
    struct parts parts = {.count = 0};
    bool keep;

    if (!job || !IS_JOB_PENDING(job)) /* the rest of its array may still wait */
        job = find_job_record(decision->group_id);
    if (job && IS_JOB_PENDING(job))
        jobrec_parts(job, &parts);
    keep = books->active && parts.count > 0 && all_eligible(books, &parts) &&
           is_application(books, job, &decision->pattern);
    for (size_t i = 0; i < parts.count; i++) {
        if (keep)
            relabel(parts.jobs[i], decision);
        else
            labels_clear(parts.jobs[i]);
    }
    if (!keep)
        gate_state_touch(books);
    return keep;
}

static bool check_running(void *arg, uint32_t id)
{
    (void)arg;
    return jobrec_holds_nodes(find_job_record(id));
}

/* Takes a job that bears the gate's labels back into the books, as after a restart. */
static void resume_wait(struct gate_state *books, job_record_t *job)
{
    struct parts parts;
    struct pattern pattern;
    struct gate_job asked = {0};
    struct decision decision;

    jobrec_parts(job, &parts);
    for (size_t i = 0; i < parts.count && !asked.pattern; i++) {
        struct node_range allowed = jobrec_requested_nodes(parts.jobs[i]);

        if (jobrec_recognise(books, parts.jobs[i], allowed, &pattern))
            asked = jobrec_describe(books, parts.jobs[i], &pattern,
                                    jobrec_likely_nodes(allowed, &pattern));
    }
    if (!gate_state_enforcing(books) || !all_eligible(books, &parts) ||
        asked.first_delayed_s == 0) {
        labels_clear(job);
        return;
    }
    gate_ask(books->gate, &asked, books->now_s, &decision);
    if (gate_note(books->gate, &asked, books->now_s, &decision))
        gate_state_record(books, &decision);
}

static int rescan_job(void *item, void *arg)
{
    job_record_t *job = item;
    struct gate_state *books = arg;
    struct pattern pattern;
    struct gate_job running;

    if (!books->active || !jobrec_holds_nodes(job))
        return 0;
    if (jobrec_recognise(books, job, jobrec_allocated_nodes(job), &pattern)) {
        running = jobrec_describe(books, job, &pattern, jobrec_allocated_nodes(job).least);
        gate_started(books->gate, &running, (double)job->start_time, true);
    }
    return 0;
}

static int rescan_labels(void *item, void *arg)
{
    job_record_t *job = item;

    if (IS_JOB_PENDING(job) && labels_present(job))
        resume_wait(arg, job);
    return 0;
}

void sweep_jobs(struct gate_state *books)
{
    gate_each_running(books->gate, books->now_s, check_running, NULL);
    if (books->needs_rescan && job_list) {
        /* The running jobs come first: the waiting ones are judged against their demand. */
        list_for_each(job_list, rescan_job, books);
        list_for_each(job_list, rescan_labels, books);
        books->needs_rescan = false;
    }
    gate_each_pending(books->gate, check_pending, books);
}

/* Reconciles the gate's running and delayed jobs with Slurm's job_list. */
#include "plugin/reconcile.h"

#include "plugin/job_reason.h"
#include "plugin/jobrec.h"
#include "plugin/queued_nodes.h"

/* A job that fails this begins its wait again. So the user is not compared, who may go from a uid
 * to a name, and only a mined or pinned application is held to the size that was asked for: a
 * partition's MinNodes can place a job on more. */
static bool is_application(const struct gate_state *state, const job_record_t *job,
                           const struct pattern *pattern)
{
    struct node_range allowed = jobrec_requested_nodes(job);
    struct node_range nodes = allowed;
    struct pattern now;

    jobrec_recognise(state, job, (struct node_range){pattern->key.nodes, pattern->key.nodes}, &now);
    if (now.basis == BASIS_MINED || now.basis == BASIS_PINNED)
        nodes = uid_index_band(state->uid_index, &now);
    return state->uid_index && nodes.most >= allowed.least && nodes.least <= allowed.most &&
           now.key.nodes == pattern->key.nodes && strcmp(now.key.name, pattern->key.name) == 0 &&
           (basis_is_forecast(pattern->basis) || !basis_is_forecast(now.basis));
}

static bool all_eligible(const struct gate_state *state, const struct components *components)
{
    for (size_t i = 0; i < components->count; i++) {
        if (!jobrec_is_eligible(components->jobs[i], state->now_s))
            return false;
    }
    return true;
}

/* A job that has lost its nodes since it was delayed keeps the reason that Slurm gave it. */
static void update_reason(job_record_t *job, const struct decision *decision)
{
    if (!decision_enforced(decision))
        job_reason_clear_all(job);
    else if (!decision->delay || job_reason_says_delayed(job))
        job_reason_show(job, decision);
}

static bool check_pending(void *arg, const struct decision *decision)
{
    struct gate_state *state = arg;
    job_record_t *job = find_job_record(decision->job_id);
    struct components components = {.count = 0};
    bool keep;

    if (!job || !IS_JOB_PENDING(job)) /* the rest of its array may still wait */
        job = find_job_record(decision->group_id);
    if (job && IS_JOB_PENDING(job))
        jobrec_components(job, &components);
    keep = state->active && components.count > 0 && all_eligible(state, &components) &&
           is_application(state, job, &decision->pattern);
    for (size_t i = 0; i < components.count; i++) {
        if (keep)
            update_reason(components.jobs[i], decision);
        else
            job_reason_clear_all(components.jobs[i]);
    }
    if (!keep)
        gate_state_republish(state);
    return keep;
}

static bool check_running(void *arg, uint32_t id)
{
    (void)arg;
    return jobrec_holds_nodes(find_job_record(id));
}

/* Tells the gate again of a job that has its reason or comment, as after a restart. */
static void resume_wait(struct gate_state *state, job_record_t *job)
{
    struct components components;
    struct pattern pattern;
    struct gate_job asked = {0};
    struct decision decision;

    jobrec_components(job, &components);
    for (size_t i = 0; i < components.count && !asked.pattern; i++) {
        struct node_range allowed = jobrec_requested_nodes(components.jobs[i]);

        if (jobrec_recognise(state, components.jobs[i], allowed, &pattern) ||
            jobrec_weighs(state, components.jobs[i], &pattern, allowed.least))
            asked = jobrec_describe(state, components.jobs[i], &pattern,
                                    jobrec_likely_nodes(allowed, &pattern));
    }
    if (!gate_state_enforcing(state) || !all_eligible(state, &components) ||
        asked.first_delayed_s == 0) {
        job_reason_clear_all(job);
        return;
    }
    gate_ask(state->gate, &asked, state->now_s, &decision);
    if (gate_note(state->gate, &asked, state->now_s, &decision))
        gate_state_record(state, &decision);
}

static int rescan_running(void *item, void *arg)
{
    job_record_t *job = item;
    struct gate_state *state = arg;
    struct pattern pattern;
    struct gate_job running;

    if (!state->active || !jobrec_holds_nodes(job))
        return 0;
    jobrec_recognise(state, job, jobrec_allocated_nodes(job), &pattern);
    running = jobrec_describe(state, job, &pattern, jobrec_allocated_nodes(job).least);
    gate_started(state->gate, &running, (double)job->start_time, true);
    return 0;
}

static int rescan_pending(void *item, void *arg)
{
    job_record_t *job = item;

    if (IS_JOB_PENDING(job) && job_reason_present(job))
        resume_wait(arg, job);
    return 0;
}

void reconcile_jobs(struct gate_state *state)
{
    gate_each_running(state->gate, state->now_s, check_running, NULL);
    if (state->active)
        queued_nodes_count(&state->queued);
    if (state->needs_rescan && job_list) {
        /* The running jobs come first: the waiting ones are judged against their demand. */
        list_for_each(job_list, rescan_running, state);
        list_for_each(job_list, rescan_pending, state);
        state->needs_rescan = false;
    }
    gate_each_pending(state->gate, check_pending, state);
}

/* The gate's answers to Slurm's schedulers. */
#include "plugin/dispatch.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>

#include "common/array.h"
#include "plugin/backfill_plan.h"
#include "plugin/job_reason.h"
#include "plugin/options.h"
#include "plugin/reconcile.h"
#include "plugin/released_tasks.h"
#include "plugin/will_run.h"

struct refusal {
    uint32_t job_id;
    time_t expected_start;
    char *reason;
    bool is_array;
};

struct dispatch {
    struct gate_state *state;
    uint32_t submitted_id;       /* the job being submitted; 0 once a scheduler has run */
    uint32_t immediate_id;       /* the same, if it cannot wait; else 0 */
    pthread_t backfill;          /* the thread that last ran a backfill pass */
    struct decision last_answer; /* which a start follows at once; job_id 0: none */
    struct refusal *refusals;    /* in this pass */
    size_t refusal_count;
    size_t refusal_capacity;
    struct will_run_cache will_run_cache;
};

struct dispatch *dispatch_create(void)
{
    struct dispatch *dispatch = calloc(1, sizeof *dispatch);

    if (dispatch)
        dispatch->state = gate_state_open("the gate");
    if (dispatch && dispatch->state)
        return dispatch;
    free(dispatch);
    return NULL;
}

void dispatch_destroy(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    gate_state_close(dispatch->state);
    for (size_t i = 0; i < dispatch->refusal_count; i++)
        xfree(dispatch->refusals[i].reason);
    free(dispatch->refusals);
    will_run_cache_clear(&dispatch->will_run_cache);
    free(dispatch);
}

void dispatch_submitting(struct dispatch *dispatch, uint32_t job_id, bool immediate)
{
    if (!dispatch)
        return;
    dispatch->submitted_id = job_id;
    dispatch->immediate_id = immediate ? job_id : 0;
    gate_state_lock(dispatch->state);
    dispatch->state->queue_changed = true;
    gate_state_unlock(dispatch->state);
}

/* Refusing a later component would make Slurm requeue those that have begun. */
static bool has_begun(const struct components *components)
{
    for (size_t i = 0; i < components->count; i++) {
        if (!IS_JOB_PENDING(components->jobs[i]))
            return true;
    }
    return false;
}

static int severity(const struct decision *decision)
{
    return decision->delay + decision_blocks_start(decision);
}

/* A question to the gate, and its answer. job.id 0: none. */
struct answer {
    struct gate_job job;
    struct pattern pattern;
    struct decision decision;
};

/* Asks about each application that the job could be with a node count in `nodes`, widest first. */
static void ask_each_size(struct dispatch *dispatch, job_record_t *job, struct node_range nodes,
                          struct answer *worst)
{
    struct gate_state *state = dispatch->state;
    struct answer answer;

    for (;;) {
        bool heavy = jobrec_recognise(state, job, nodes, &answer.pattern);
        uint32_t size = jobrec_likely_nodes(nodes, &answer.pattern);

        if (!heavy && !jobrec_weighs(state, job, &answer.pattern, size))
            break;
        answer.job = jobrec_describe(state, job, &answer.pattern, size);
        if (dispatch->immediate_id == job->job_id)
            answer.job.exemption = "it fails unless it starts at once";
        gate_ask(state->gate, &answer.job, state->now_s, &answer.decision);
        if (!worst->job.id || severity(&answer.decision) > severity(&worst->decision)) {
            *worst = answer;
            worst->job.pattern = &worst->pattern;
        }
        if (answer.decision.delay || size <= nodes.least || size > nodes.most)
            break;
        nodes.most = size - 1;
    }
}

/* The most severe answer about any component. False if none is weighed within its `nodes`. */
static bool ask(struct dispatch *dispatch, const struct components *components,
                const struct node_range *nodes, struct answer *worst)
{
    worst->job.id = 0;
    for (size_t i = 0; i < components->count; i++)
        ask_each_size(dispatch, components->jobs[i], nodes[i], worst);
    return worst->job.id != 0;
}

static void note(struct gate_state *state, const struct gate_job *job, struct decision *decision)
{
    if (gate_note(state->gate, job, state->now_s, decision))
        gate_state_record(state, decision);
}

/* For a job that the gate has no more to say about: it was renamed, say, or the mode changed. */
static void forget_job(struct gate_state *state, job_record_t *job)
{
    if (!job_reason_present(job))
        return;
    job_reason_clear_all(job);
    gate_forget(state->gate, jobrec_group_id(job));
    gate_state_republish(state);
}

static void show_reason(const struct gate_state *state, const struct components *components,
                        const struct decision *decision)
{
    for (size_t i = 0; i < components->count; i++) {
        if (decision_enforced(decision))
            job_reason_show(components->jobs[i], decision);
        else
            job_reason_clear_all(components->jobs[i]);
        if (decision_blocks_start(decision))
            options_keep_name(state->uid_index, components->jobs[i]);
    }
}

static bool evaluate(struct dispatch *dispatch, job_record_t *job)
{
    struct gate_state *state = dispatch->state;
    struct node_range nodes[JOBREC_MAX_COMPONENTS];
    struct components components;
    struct answer answer;
    bool heavy;
    bool size_open = false;

    jobrec_components(job, &components);
    if (has_begun(&components))
        return true;
    dispatch->last_answer.job_id = 0;
    for (size_t i = 0; i < components.count; i++) {
        nodes[i] = jobrec_requested_nodes(components.jobs[i]);
        size_open |= nodes[i].least != nodes[i].most;
    }
    heavy = state->active && ask(dispatch, &components, nodes, &answer);
    /* The will-run test is the dearest step, so only a delay pays for it. Refusing a job that
     * cannot start anyway would cost it the nodes being freed for it. */
    if (heavy && answer.decision.delay) {
        if (!will_run_now(&dispatch->will_run_cache, &components, nodes)) {
            job_reason_clear(job);
            return true;
        }
        heavy = !size_open || ask(dispatch, &components, nodes, &answer);
    }
    if (!heavy) {
        forget_job(state, job);
        return true;
    }
    /* A job that has never waited may be far from starting. Its answer is noted if it does. */
    if (answer.decision.delay || job_reason_present(job)) {
        note(state, &answer.job, &answer.decision);
        show_reason(state, &components, &answer.decision);
    }
    dispatch->last_answer = answer.decision;
    return !decision_blocks_start(&answer.decision);
}

/* From 24.11 one submission can ask about every pending job, and that must make no system call. */
static bool in_backfill(const struct dispatch *dispatch)
{
    return pthread_equal(pthread_self(), dispatch->backfill) && compat_in_backfill();
}

/* Slurm is about to overwrite the reason. A zero start time makes its main scheduler call back
 * after the pass, still under the job lock; backfill always does. */
static void remember_refusal(struct dispatch *dispatch, job_record_t *job)
{
    size_t count = dispatch->refusal_count;

    if (!in_backfill(dispatch))
        job->start_time = 0;
    if (ARRAY_RESERVE(dispatch->refusals, dispatch->refusal_capacity, count + 1) < 0)
        return;
    dispatch->refusals[dispatch->refusal_count++] =
        (struct refusal){job->job_id, dispatch_expected_start(dispatch), xstrdup(job->state_desc),
                         job->array_recs != NULL};
}

bool dispatch_admits(struct dispatch *dispatch, job_record_t *job, bool test_only)
{
    bool admitted;

    if (!dispatch)
        return true;
    /* Outside backfill, a mere test is part of a submission. Refusing the new job would skip
     * Slurm's validation. Refusing one that is delayed lets a new srun pass it at once, where
     * Slurm asks: 22.05 does not. */
    if (test_only && !in_backfill(dispatch))
        return job->job_id == dispatch->submitted_id || !job_reason_says_delayed(job);
    gate_state_lock(dispatch->state);
    admitted = evaluate(dispatch, job);
    gate_state_unlock(dispatch->state);
    if (!admitted && !test_only)
        remember_refusal(dispatch, job);
    return admitted;
}

time_t dispatch_expected_start(const struct dispatch *dispatch)
{
    time_t soon = time(NULL) + 1;
    time_t latest = dispatch ? (time_t)ceil(dispatch->last_answer.latest_release_s) : 0;

    return latest > soon ? latest : soon;
}

/* A job with several partitions may have been refused in one, and not have fitted the next. */
static bool still_refused(const job_record_t *job)
{
    return job && IS_JOB_PENDING(job) &&
           (job->state_reason == WAIT_BURST_BUFFER_RESOURCE ||
            (job->part_ptr_list && job->state_reason == WAIT_RESOURCES));
}

static void restore_reasons(struct dispatch *dispatch)
{
    for (size_t i = 0; i < dispatch->refusal_count; i++) {
        struct refusal *refusal = &dispatch->refusals[i];
        job_record_t *job = find_job_record(refusal->job_id);

        if (still_refused(job)) {
            job_reason_set(job, refusal->reason);
            job->start_time = refusal->expected_start;
        }
        xfree(refusal->reason);
    }
    dispatch->refusal_count = 0;
}

static void split_released_tasks(struct dispatch *dispatch)
{
    struct gate_state *state = dispatch->state;
    bool any = false;

    gate_state_lock(state);
    for (size_t i = 0; i < dispatch->refusal_count; i++) {
        if (dispatch->refusals[i].is_array)
            any |= released_tasks_split(state->control, dispatch->refusals[i].job_id, state->now_s);
    }
    gate_state_unlock(state);
    if (any)
        schedule(true);
}

void dispatch_pass_ended(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    if (dispatch->refusal_count > 0)
        split_released_tasks(dispatch);
    restore_reasons(dispatch);
    dispatch->submitted_id = 0;
    if (!compat_in_backfill())
        return;
    gate_state_lock(dispatch->state);
    backfill_plan_renew(dispatch->state);
    gate_state_unlock(dispatch->state);
}

/* The answer that let the job start or, where there was none, what the gate makes of it now. */
static void explain_start(struct dispatch *dispatch, struct gate_job *started,
                          struct decision *decision)
{
    struct gate_state *state = dispatch->state;

    *decision = dispatch->last_answer;
    dispatch->last_answer.job_id = 0;
    if (decision->job_id == 0 || decision->group_id != started->group_id ||
        appkey_compare(&decision->pattern.key, &started->pattern->key) != 0) {
        gate_ask(state->gate, started, state->now_s, decision);
        if (decision_blocks_start(decision)) {
            started->exemption = "Slurm had already placed it";
            gate_ask(state->gate, started, state->now_s, decision);
        }
    }
    decision->job_id = started->id;
    decision->time_s = state->now_s;
    note(state, started, decision);
    decision->event = EVENT_STARTED;
}

/* A light job is measured too, but its start is not recorded. */
static void start_job(struct dispatch *dispatch, job_record_t *job)
{
    struct gate_state *state = dispatch->state;
    struct node_range nodes = jobrec_allocated_nodes(job);
    struct pattern pattern;
    bool heavy = jobrec_recognise(state, job, nodes, &pattern);
    struct gate_job started = jobrec_describe(state, job, &pattern, nodes.least);
    job_record_t *rest = job->array_job_id ? find_job_record(job->array_job_id) : NULL;
    bool more_pending = rest && rest != job && IS_JOB_PENDING(rest);
    struct decision decision;

    if (!heavy && !jobrec_weighs(state, job, &pattern, nodes.least)) {
        forget_job(state, job);
        gate_started(state->gate, &started, state->now_s, more_pending);
        return;
    }
    explain_start(dispatch, &started, &decision);
    gate_started(state->gate, &started, state->now_s, more_pending);
    gate_state_record(state, &decision);
    if (decision_enforced(&decision))
        job_reason_show(job, &decision);
    /* The rest of the array has a copy of this task's reason. The gate knows how long it waits. */
    if (more_pending)
        job_reason_clear_all(rest);
}

void dispatch_started(struct dispatch *dispatch, job_record_t *job)
{
    struct tag tag;

    /* A restarted controller repeats the call for jobs in their prolog, which reconcile_jobs
     * charges. */
    if (!dispatch || !IS_JOB_PENDING(job))
        return;
    gate_state_lock(dispatch->state);
    if (options_tag(job, dispatch->state->now_s, &tag))
        gate_state_record_tag(dispatch->state, &tag);
    if (dispatch->state->active)
        start_job(dispatch, job);
    else
        forget_job(dispatch->state, job);
    gate_state_unlock(dispatch->state);
}

void dispatch_ended(struct dispatch *dispatch, job_record_t *job)
{
    struct gate_state *state;

    if (!dispatch || IS_JOB_RESIZING(job))
        return;
    state = dispatch->state;
    gate_state_lock(state);
    gate_ended(state->gate, job->job_id, state->now_s);
    state->queue_changed = true;
    if (job_reason_says_delayed(job) || (!job->nodes && job_reason_present(job)))
        forget_job(state, job);
    gate_state_unlock(state);
}

void dispatch_reconcile(struct dispatch *dispatch)
{
    if (!dispatch)
        return;
    if (compat_in_backfill()) /* each of its passes begins here */
        dispatch->backfill = pthread_self();
    restore_reasons(dispatch);
    gate_state_lock(dispatch->state);
    reconcile_jobs(dispatch->state);
    gate_state_unlock(dispatch->state);
}

/* A round plans the rules, stores them, starts them, and then stops the others. A rule is on disk
 * before a server hears of it, so no crash of iogated can leave one that nobody will remove. */
#include "daemon/throttle/round.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "daemon/throttle/tbf.h"
#include "readers/slurm/host_names.h"
#include "readers/slurm/squeue.h"

#define REMOVE_ALL_S 60 /* of waiting for servers, as iogated stops */

struct planned_rule {
    uint64_t serial;
    struct tbf_rule rule;
};

struct work {
    const struct throttle_round *round;
    double now_s;
    struct throttle_requests requests;
    struct throttle_status before, status;
    bool asked_slurm, slurm_answered;
    struct error slurm_error;
    struct queue queue;
    struct host_names servers[TBF_SERVICES];
    uint64_t serial; /* of the request that is being planned */
    struct planned_rule *plan;
    size_t plan_count, plan_capacity;
};

static struct tbf_server server_of(const struct work *work, const char *name, int service)
{
    return (struct tbf_server){work->round->settings->throttle.command, name, service,
                               work->round->stop_fd};
}

static void note_problem(struct work *work, uint64_t serial, const char *server, const char *text)
{
    struct throttle_outcome *outcome = throttle_outcome_of(&work->status, serial);

    if (outcome && !*outcome->problem)
        text_append(outcome->problem, sizeof outcome->problem, "%s%s%s", server ? server : "",
                    server ? ": " : "", text);
}

static bool ask_slurm(struct work *work)
{
    const struct throttle_settings *settings = &work->round->settings->throttle;
    struct error *err = &work->slurm_error;

    if (!work->asked_slurm)
        work->slurm_answered =
            squeue_read(&work->queue, err) == 0 &&
            host_names_read(settings->oss, &work->servers[TBF_OST_IO], err) == 0 &&
            host_names_read(settings->mds, &work->servers[TBF_MDT], err) == 0;
    work->asked_slurm = true;
    return work->slurm_answered;
}

static int add_to_plan(void *arg, const struct tbf_rule *rule, struct error *err)
{
    struct work *work = arg;

    if (ARRAY_RESERVE(work->plan, work->plan_capacity, work->plan_count + 1) < 0)
        return error_no_memory(err);
    work->plan[work->plan_count++] = (struct planned_rule){work->serial, *rule};
    return 0;
}

static int plan_rules(struct work *work, const struct throttle_request *request,
                      struct throttle_outcome *outcome, struct error *err)
{
    struct queue_selection selected;
    int status = squeue_select(&work->queue, request->job_id, request->task_id, &selected, err);
    const struct throttled_jobs jobs = {selected.running, selected.running_count, selected.nodes};

    work->serial = request->serial;
    if (status == 0 && !selected.first) {
        outcome->ended_s = work->now_s;
        if (outcome->state == THROTTLE_WAITING &&
            !throttle_outcome_of(&work->before, request->serial))
            note_problem(work, request->serial, NULL,
                         "squeue does not show the job to iogated's user");
    }
    outcome->state =
        jobs.count > 0 ? THROTTLE_FAILED : THROTTLE_WAITING; /* until a server has it */
    for (int service = 0; service < TBF_SERVICES && status == 0; service++)
        status = throttle_each_rule(work->round->settings, request, &jobs, service,
                                    work->servers[service].count, add_to_plan, work, err);
    free(selected.running);
    return status;
}

static void plan_request(struct work *work, const struct throttle_request *request)
{
    const struct throttle_outcome *before = throttle_outcome_of(&work->before, request->serial);
    struct throttle_outcome *outcome = &work->status.outcomes[work->status.outcome_count++];
    struct error err;

    *outcome = before ? *before : (struct throttle_outcome){.serial = request->serial};
    if (outcome->state == THROTTLE_ENDED)
        return;
    outcome->problem[0] = '\0';
    if (outcome->ended_s == 0 && !throttle_is_due(request, work->now_s))
        outcome->ended_s = fmin(work->now_s, request->end_s);
    if (outcome->ended_s > 0)
        return;
    if (work->round->remove_all) {
        outcome->state = THROTTLE_WAITING;
        note_problem(work, request->serial, NULL, "iogated is not running");
    } else if (!ask_slurm(work)) {
        note_problem(work, request->serial, NULL, work->slurm_error.text);
    } else if (plan_rules(work, request, outcome, &err) < 0) {
        note_problem(work, request->serial, NULL, err.text);
    }
}

static bool is_stored(const struct throttle_status *status, const struct server_rule *rule)
{
    for (size_t i = 0; i < status->rule_count; i++)
        if (status->rules[i].service == rule->service &&
            strcmp(status->rules[i].name, rule->name) == 0 &&
            strcmp(status->rules[i].server, rule->server) == 0)
            return true;
    return false;
}

/* Returns whether the rule is new to that server, or -1. */
static int store_rule(struct work *work, const struct tbf_server *server,
                      const struct planned_rule *planned, struct error *err)
{
    struct throttle_status *status = &work->status;
    struct server_rule rule = {.serial = planned->serial, .service = server->service};

    TEXT_COPY(rule.server, server->name);
    TEXT_COPY(rule.name, planned->rule.name);
    if (is_stored(status, &rule))
        return 0;
    if (ARRAY_RESERVE(status->rules, status->rule_capacity, status->rule_count + 1) < 0)
        return error_no_memory(err);
    status->rules[status->rule_count++] = rule;

    /* The outcomes are not final yet, and `iogate throttle` waits for them. */
    struct throttle_status stored = work->before;
    stored.rules = status->rules;
    stored.rule_count = status->rule_count;
    return throttle_status_write(work->round->state_dir, &stored, err) < 0 ? -1 : 1;
}

static int start_rules_on(struct work *work, const struct tbf_server *server, struct error *err)
{
    struct error refusal, failure;
    bool probed = false;
    int ready = 0;

    for (const struct planned_rule *next = work->plan; next < work->plan + work->plan_count;
         next++) {
        if (next->rule.service != server->service)
            continue;
        if (!probed)
            ready = tbf_probe(server, &refusal);
        probed = true;
        if (ready < 0)
            note_problem(work, next->serial, server->name, refusal.text);
        if (ready <= 0)
            continue;

        int is_new = store_rule(work, server, next, err);
        if (is_new < 0)
            return -1;

        int started = tbf_start(server, &next->rule, &failure);
        if (started < 0)
            note_problem(work, next->serial, server->name, failure.text);
        else
            throttle_outcome_of(&work->status, next->serial)->state = THROTTLE_ACTIVE;
        if (started > 0 && !is_new)
            diag_note("%s had lost the TBF rule %s, and has it again", server->name,
                      next->rule.name);
    }
    return 0;
}

static bool is_wanted(const struct work *work, const struct server_rule *rule)
{
    const struct throttle_outcome *outcome = throttle_outcome_of(&work->status, rule->serial);

    if (!outcome || outcome->ended_s > 0 || work->round->remove_all)
        return false;
    if (!work->slurm_answered) /* then it stays until its time */
        return true;
    for (size_t i = 0; i < work->plan_count; i++)
        if (strcmp(work->plan[i].rule.name, rule->name) == 0 &&
            (int)work->plan[i].rule.service == rule->service)
            return true;
    return false;
}

static void stop_other_rules(struct work *work)
{
    double give_up_s = work->round->remove_all ? clock_steady_s() + REMOVE_ALL_S : INFINITY;
    struct throttle_status *status = &work->status;
    size_t kept = 0;

    for (size_t i = 0; i < status->rule_count; i++) {
        const struct server_rule *rule = &status->rules[i];
        struct tbf_server server = server_of(work, rule->server, rule->service);
        struct error err = {"there was no time"};

        if (!is_wanted(work, rule)) {
            if (clock_steady_s() < give_up_s && tbf_stop(&server, rule->name, &err) == 0)
                continue;
            error_format_prefix(&err, "cannot stop the TBF rule %s", rule->name);
            note_problem(work, rule->serial, rule->server, err.text);
        }
        status->rules[kept++] = *rule;
    }
    status->rule_count = kept;
}

static void conclude(struct work *work, const struct throttle_request *request, double *next_s)
{
    const struct throttle_outcome *before = throttle_outcome_of(&work->before, request->serial);
    struct throttle_outcome *outcome = throttle_outcome_of(&work->status, request->serial);

    if (outcome->ended_s > 0)
        outcome->state = THROTTLE_ENDED;
    else
        *next_s = fmin(*next_s, fmin(request->end_s,
                                     clock_now_s() + work->round->settings->throttle.interval_s));
    for (size_t i = 0; outcome->ended_s > 0 && i < work->status.rule_count; i++)
        if (work->status.rules[i].serial == request->serial)
            outcome->state = THROTTLE_REMOVING;
    if (outcome->state == THROTTLE_FAILED)
        note_problem(work, request->serial, NULL,
                     "no server of throttle.oss or throttle.mds runs that service");
    if (!before || before->state != outcome->state ||
        strcmp(before->problem, outcome->problem) != 0)
        diag_note("the throttle of job %" PRIu32 " by %s: %s%s%s%s%s", request->job_id, request->by,
                  throttle_state_names[outcome->state], *request->stopped_by ? ", stopped by " : "",
                  request->stopped_by, *outcome->problem ? "; " : "", outcome->problem);
}

static int run(struct work *work, double *next_s, struct error *err)
{
    const char *state_dir = work->round->state_dir;
    struct throttle_status *status = &work->status;

    if (throttle_status_read(state_dir, &work->before, err) < 0 ||
        throttle_status_read(state_dir, status, err) < 0)
        return -1;
    /* Without the requests nobody knows when a rule ends, so all end now. */
    if (throttle_requests_read(state_dir, &work->requests, err) < 0) {
        diag_error("%s; ending every throttle", err->text);
        work->requests.count = 0;
    }
    if (work->requests.count == 0 && status->rule_count == 0)
        return 0;
    if (ARRAY_RESERVE(status->outcomes, status->outcome_capacity, work->requests.count) < 0)
        return error_no_memory(err);
    status->outcome_count = 0;
    for (size_t i = 0; i < work->requests.count; i++)
        plan_request(work, &work->requests.items[i]);
    for (int service = 0; service < TBF_SERVICES; service++) {
        for (size_t i = 0; i < work->servers[service].count; i++) {
            struct tbf_server server = server_of(work, work->servers[service].names[i], service);

            if (start_rules_on(work, &server, err) < 0)
                diag_error("%s", err->text); /* a full disk must not keep rules from ending */
        }
    }
    stop_other_rules(work);
    for (size_t i = 0; i < work->requests.count; i++)
        conclude(work, &work->requests.items[i], next_s);
    if (status->rule_count > 0)
        *next_s = fmin(*next_s, clock_now_s() + work->round->settings->throttle.interval_s);
    return throttle_status_write(state_dir, status, err);
}

int throttle_round_run(const struct throttle_round *round, double *next_s, struct error *err)
{
    struct work work = {.round = round, .now_s = clock_now_s()};
    int status;

    *next_s = INFINITY;
    if ((status = run(&work, next_s, err)) < 0)
        *next_s = fmin(*next_s, clock_now_s() + round->settings->throttle.interval_s);
    free(work.requests.items);
    throttle_status_release(&work.before);
    throttle_status_release(&work.status);
    squeue_release(&work.queue);
    for (int service = 0; service < TBF_SERVICES; service++)
        host_names_release(&work.servers[service]);
    free(work.plan);
    return status;
}

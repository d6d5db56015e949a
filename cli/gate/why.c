/* iogate why: one job's decision in full. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/gate/decisions.h"
#include "cli/gate/jobid.h"
#include "cli/gate/why_user.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/decisions.h"
#include "statefiles/delayed.h"
#include "statefiles/explain.h"
#include "statefiles/snapshot.h"

#define SHOWN_CHANGES 10

/* A job's latest decisions, oldest first. */
struct changes {
    struct decision list[SHOWN_CHANGES];
    size_t count;
    size_t earlier;
    const struct jobid *job;
    uint32_t task_job_id; /* the task's own, once it has started */
};

/* Until a task starts, the decisions about its array are about it. */
static bool concerns_task(struct changes *changes, const struct decision *decision)
{
    bool own = jobid_has_task(changes->job, decision->task_id);

    if (changes->job->range_count == 0 || !decision->is_task)
        return true;
    if (own && decision->event == EVENT_STARTED)
        changes->task_job_id = decision->job_id;
    return own || (decision->delay && decision->event != EVENT_STARTED && !changes->task_job_id &&
                   decision->task_id < changes->job->tasks[0].first);
}

static int add_change(void *arg, const struct decision *decision, struct error *err)
{
    struct changes *changes = arg;

    (void)err;
    if (!concerns_task(changes, decision))
        return 0;
    if (changes->count == SHOWN_CHANGES) {
        memmove(changes->list, changes->list + 1, --changes->count * sizeof *changes->list);
        changes->earlier++;
    }
    changes->list[changes->count++] = *decision;
    return 0;
}

/* A knowledge base that cannot be read must not hide why a job waits now. */
static void read_changes(const struct config *config, uint32_t id, struct changes *changes)
{
    struct error err;
    struct kb *kb = kb_open(config->state_dir, KB_READ, &config->settings->history, &err);

    if (!kb || kb_decisions_each(kb, config->state_dir, id, add_change, changes, &err) < 0)
        diag_warning("earlier decisions are missing: %s", err.text);
    kb_close(kb);
}

/* Slurm starts an array's tasks in order, unless one is released. */
static bool task_has_started(const struct changes *changes, const struct decision *waiting)
{
    const struct jobid *job = changes->job;

    if (job->range_count != 1 || !waiting->is_task || waiting->group_id != job->id ||
        jobid_has_task(job, waiting->task_id))
        return false;
    return job->tasks[0].last < waiting->task_id ||
           (changes->task_job_id && job->tasks[0].first == job->tasks[0].last);
}

static bool find_waiting(const char *state_dir, uint32_t id, struct decision *decision)
{
    struct delayed_list list;
    const struct decision *found = NULL;

    if (delayed_read(state_dir, &list, NULL) == 0 && delayed_is_current(&list, clock_now_s()))
        found = delayed_find(&list, id);
    if (found)
        *decision = *found;
    delayed_release(&list);
    return found != NULL;
}

static void print_load(const struct decision *decision)
{
    if (isnan(decision->load)) {
        puts("Load:           unknown");
        return;
    }
    if (decision->cause == CAUSE_METADATA)
        printf("Metadata load:  %.2f of the capacity; the counters alone give %.2f\n",
               decision->load, decision->measured_load);
    else if (decision->cause == CAUSE_SHARE_CAP || decision->cause == CAUSE_FAIR_SHARE)
        printf("Share:          %.2f; all jobs together have at least %.2f\n", decision->load,
               decision->measured_load);
    else
        printf("Load:           %.*f; the load table alone gives %.2f\n",
               units_decimals_apart(decision->load, decision->limit), decision->load,
               decision->measured_load);
    if (decision->starting_jobs + decision->ending_jobs > 0)
        printf("Heavy jobs:     %d charged on top of the table, %d ending and taken off\n",
               decision->starting_jobs, decision->ending_jobs);
    printf("OSTs:           %d, of which %d without fresh counters\n", decision->osts,
           decision->unknown_osts);
    printf("Limit:          %.*f, by the rule '%s'\n",
           units_decimals_apart(decision->load, decision->limit), decision->limit,
           TEXT_ESCAPED(decision->rule));
}

/* The default rule's figures, whichever of its tests decided. */
static void print_balance(const struct decision *decision)
{
    if (!(decision->slowdown > 0))
        return;
    printf("Slowdown:       %.2f expected of its I/O; %.2f is tolerated\n", decision->slowdown,
           decision->tolerated_slowdown);
    printf("Node-hours:     %.2f stalled for each hour that it runs; %.2f idled for each that it "
           "waits\n",
           decision->stalled_nodes, decision->idled_nodes);
    if (decision->idle_cost > 0)
        printf("Idle cost:      %.2f of its nodes are taken to stay idle while it waits\n",
               decision->idle_cost);
    printf("On its OSTs:    %d heavy job%s running, %d waiting\n", decision->running_jobs,
           text_plural(decision->running_jobs), decision->waiting_jobs);
    if (*decision->slow_ost)
        printf("Slow OST:       %s\n", TEXT_ESCAPED(decision->slow_ost));
    if (decision->full_osts > 0)
        printf("Left out:       %d nearly full OST%s\n", decision->full_osts,
               text_plural(decision->full_osts));
}

static void print_campaign(const struct decision *decision, bool waiting)
{
    if (waiting && decision->campaign_jobs > 1)
        printf("Campaign:       %d jobs wait as one, behind job %" PRIu32 ", and %d run\n",
               decision->campaign_jobs, decision->campaign_id, decision->campaign_running);
    if (*decision->measured_by)
        printf("Measured by:    %s\n", TEXT_ESCAPED(decision->measured_by));
}

static void print_decision(const struct decision *decision, const char *task, bool waiting)
{
    const struct appkey *key = &decision->pattern.key;
    char text[EXPLAIN_SIZE];

    explain_cause(decision, text);
    if (task)
        printf("Job:            %s\n", task);
    else
        printf("Job:            %" PRIu32 "\n", decision->job_id);
    printf("Decision:       %s (%s mode, at %s)\n", explain_verdict(decision),
           gate_mode_names[decision->mode], units_time(decision->time_s).text);
    printf("Because:        %s\n", text);
    printf("Application:    %s of user %s on %" PRIu32 " node%s\n", TEXT_ESCAPED(key->name),
           TEXT_ESCAPED(key->user), key->nodes, text_plural(key->nodes));
    explain_pattern(&decision->pattern, text);
    printf("Pattern:        %s, ", text);
    explain_basis(&decision->pattern, text);
    puts(text);
    print_campaign(decision, waiting);
    print_load(decision);
    print_balance(decision);
    if (decision->first_delayed_s > 0) {
        printf("Waited:         %s, since %s\n",
               units_duration(decision->time_s - decision->first_delayed_s).text,
               units_time(decision->first_delayed_s).text);
        printf("Latest release: %s\n", units_time(decision->latest_release_s).text);
    }
    if (decision->delay && decision->mode == MODE_ENFORCE && !waiting)
        puts("Now:            the gate is not delaying it");
}

static void print_changes(const struct changes *changes)
{
    char cause[EXPLAIN_SIZE];

    if (changes->count > 1)
        puts("History:");
    if (changes->earlier > 0)
        printf("  (%zu earlier)\n", changes->earlier);
    for (size_t i = 0; changes->count > 1 && i < changes->count; i++) {
        const struct decision *change = &changes->list[i];

        explain_cause(change, cause);
        printf("  %s  job %" PRIu32 " %s: %s\n", units_time(change->time_s).text, change->job_id,
               explain_verdict(change), cause);
    }
}

static int run(struct cli *cli)
{
    int status = cli_parse(cli, NULL);
    struct jobid job;
    struct changes changes = {.job = &job};
    struct decision latest;
    struct error err;
    bool waiting;

    if (status != CLI_PROCEED || (status = jobid_parse(cli, cli->operands[0], &job)) != CLI_PROCEED)
        return status;
    if (!why_sees_state(cli->config.state_dir))
        return why_ask_slurm(cli, cli->operands[0], &job);
    read_changes(&cli->config, job.id, &changes);
    waiting = find_waiting(cli->config.state_dir, job.id, &latest) &&
              !task_has_started(&changes, &latest);
    if (!waiting && changes.count == 0) {
        diag_error(
            "the gate has made no decision about job %s, so it is not delaying it. It decides only "
            "about jobs that it expects to be heavy, when Slurm is about to start them",
            cli->operands[0]);
        return EXIT_FAILURE;
    }
    if (waiting) {
        latest.campaign_id = latest.group_id;
        latest.job_id = latest.group_id == job.id ? latest.job_id : job.id;
    }
    if (!waiting)
        latest = changes.list[changes.count - 1];
    snapshot_recover_basis(cli->config.state_dir, &latest.pattern);
    if (cli->format != LISTING_TABLE)
        return decisions_list(cli->format, &latest, 1, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    print_decision(&latest, job.range_count ? cli->operands[0] : NULL, waiting);
    print_changes(&changes);
    return EXIT_SUCCESS;
}

const struct command command_why = {
    .name = "why",
    .operands = "JOB",
    .summary = "Explain the gate's decision about one job",
    .min_operands = 1,
    .max_operands = 1,
    .lists = true,
    .rescues = true,
    .run = run,
};

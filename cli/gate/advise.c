/* iogate advise: run or delay for each pending heavy job, with no plugin in the controller. */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "analysis/gate/advice.h"
#include "cli/commands.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "loadtable/reader.h"
#include "statefiles/explain.h"

static const char *const columns[] = {
    "id",       "+task_ids", "user",   "name",         "nodes",  "+filesystem",
    "eligible", "decision",  "tasks",  "tasks_to_run", "+cause", "+rule",
    "+load",    "+limit",    "reason", "+basis",       NULL,
};

static void list_advice(struct listing *listing, const struct advice *advice)
{
    const struct queued_job *job = advice->job;
    const struct decision *decision = &advice->decision;
    char id[16], reason[EXPLAIN_SIZE];

    snprintf(id, sizeof id, "%" PRIu32, job->id);
    explain_cause(decision, reason);
    listing_text(listing, id);
    listing_text(listing, *job->task_ids ? job->task_ids : NULL);
    listing_text(listing, job->user);
    listing_text(listing, job->name);
    listing_count(listing, job->nodes);
    listing_text(listing, decision->pattern.filesystem);
    listing_flag(listing, job->eligible);
    listing_text(listing, decision->delay ? "delay" : "run");
    listing_count(listing, job->tasks);
    listing_count(listing, advice->tasks_to_run);
    listing_text(listing, decision_cause_names[decision->cause]);
    listing_text(listing, decision->rule);
    listing_real(listing, decision->load);
    listing_real(listing, decision->limit);
    listing_text(listing, reason);
    listing_text(listing, pattern_basis_name(&decision->pattern));
}

static int print_advice(const struct cli *cli, const struct advice_input *input, struct error *err)
{
    struct listing *listing;
    struct advice *advice;
    size_t count;

    if (advice_give(input, &advice, &count, err) < 0)
        return -1;
    listing = listing_create(cli->format, columns);
    for (size_t i = 0; i < count; i++)
        list_advice(listing, &advice[i]);
    free(advice);
    if (count == 0)
        diag_note("no job of a heavy application is pending, of the %zu job%s that squeue shows",
                  input->queue->count, text_plural(input->queue->count));
    return listing_finish(listing, err);
}

/* The table is read last, since squeue may take long. */
static int advise_on(const struct cli *cli, struct advice_input input, struct error *err)
{
    struct error problem = {""};
    struct load_view *load = loadtable_read(cli->config.state_dir, clock_steady_s(), &problem);
    int status;

    if (!load || load->stale)
        diag_warning("%s; so the advice is always to run",
                     load ? "the load table is stale" : problem.text);
    input.load = load;
    input.load_problem = problem.text;
    input.now_s = clock_now_s();
    status = print_advice(cli, &input, err);
    load_view_destroy(load);
    return status;
}

/* Either file is enough. */
static int read_demands(const char *state_dir, struct snapshot **snapshot,
                        struct io_history **history, struct error *err)
{
    if (!(*snapshot = snapshot_read(state_dir, err)) && errno != ENOENT)
        return -1;
    if (!(*history = io_history_read(state_dir, err)) && errno != ENOENT)
        diag_warning("%s; so no job is forecast", err->text);
    if (!*snapshot && (!*history || io_history_user_count(*history) == 0))
        return error_set(err,
                         "there are no patterns in %s yet; run 'iogate import --sacct' or "
                         "'iogate mine' first",
                         state_dir);
    return 0;
}

static int advise(const struct cli *cli, bool alone, struct error *err)
{
    struct snapshot *snapshot = NULL;
    struct io_history *history = NULL;
    struct control *control = NULL;
    struct queue queue = {0};
    int status = -1;

    if (read_demands(cli->config.state_dir, &snapshot, &history, err) == 0 &&
        (control = control_edit_preview(&cli->config, err)) && squeue_read(&queue, err) == 0)
        status = advise_on(
            cli, (struct advice_input){&queue, snapshot, history, control, .alone = alone}, err);
    squeue_release(&queue);
    free(control);
    io_history_destroy(history);
    snapshot_destroy(snapshot);
    return status;
}

static int run(struct cli *cli)
{
    bool alone = false;
    const struct cli_option options[] = {
        {"alone", NULL, "judge each job as if it were the only one to start", .flag = &alone},
        {0},
    };
    int status = cli_parse(cli, options);
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    return advise(cli, alone, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_advise = {
    .name = "advise",
    .summary = "Say which pending jobs should wait, from squeue and with no plugin",
    .lists = true,
    .run = run,
};

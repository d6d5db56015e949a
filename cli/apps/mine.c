/* iogate mine: learns the applications' patterns from the history, and publishes them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "admin/mine_slurm.h"
#include "cli/apps/mine.h"
#include "cli/commands.h"
#include "cli/output/progress.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/text.h"
#include "common/units.h"
#include "miner/publish.h"
#include "miner/shards.h"

#define MAX_THREADS 1024

struct request {
    const char *method;
    const char *threads;
    const char *shards;
    const char *install;
    const char *step;
    struct mine_slurm_options slurm;
    struct miner miner;
};

int mine_lock(const char *state_dir, struct error *err)
{
    if (state_create(state_dir, err) < 0)
        return -1;

    int lock = state_lock(state_dir, "mine", 0, err);
    if (lock < 0 && errno == EWOULDBLOCK)
        error_format_prefix(err, "another `iogate mine` is running, or an `iogate prune`");
    return lock;
}

static int mine_here(const struct miner *miner, const char *state_dir, struct error *err)
{
    struct miner_result result = {0};
    double now_s = clock_now_s();
    int rc = miner_prepare(miner, err) < 0 ? -1 : miner_run(miner, &result, err);

    progress_clear(miner->progress.arg);
    if (rc == 0)
        rc = mine_conclude(miner, state_dir, &result, now_s, err);
    miner_result_release(&result);
    return rc;
}

static int install(struct kb *kb, const char *path, const char *state_dir, struct error *err)
{
    struct snapshot *snapshot = snapshot_read_file(path, err);
    struct mining before;
    size_t count;
    int rc = -1;

    if (snapshot && kb_mining(kb, &before, err) == 0 && miner_adopt(kb, snapshot, err) == 0)
        rc = miner_publish(kb, state_dir, err);
    if (rc == 0) {
        snapshot_patterns(snapshot, &count);
        printf("installed %zu pattern%s, mined on %s\n", count, text_plural(count),
               units_time(snapshot_mined_s(snapshot)).text);
        if (snapshot_mined_s(snapshot) < before.mined_s)
            diag_warning("they are older than those that they replace, of %s",
                         units_time(before.mined_s).text);
    }
    snapshot_destroy(snapshot);
    return rc;
}

static int mine(struct request *request, const char *state_dir, struct error *err)
{
    struct miner *miner = &request->miner;
    int lock = mine_lock(state_dir, err);
    int rc;

    if (lock < 0)
        return -1;
    if (!(miner->kb = kb_open(state_dir, KB_WRITE, &miner->settings->history, err)))
        rc = -1;
    else if (request->install)
        rc = install(miner->kb, request->install, state_dir, err);
    else if (request->shards)
        rc = mine_slurm(miner, state_dir, &request->slurm, mine_conclude, err);
    else
        rc = mine_here(miner, state_dir, err);
    kb_close(miner->kb);
    close(lock);
    return rc;
}

static bool take_count(const char *text, int most, int *count)
{
    uint64_t value = 0;
    bool valid =
        !text || (units_parse_count(text, &value) && value >= 1 && value <= (uint64_t)most);

    *count = (int)value;
    return valid;
}

/* Completes and checks the request. Returns CLI_PROCEED or the exit code. */
static int check_request(const struct cli *cli, struct request *request)
{
    struct miner *miner = &request->miner;
    bool mines = request->method || request->threads || request->shards || miner->infer_only;
    struct error err;

    if (mines + !!request->install + !!request->step > 1)
        return cli_usage(cli, "--%s takes no other option of mine",
                         request->install ? "install" : "step");
    if (request->step && strcmp(request->step, "shard") != 0 && strcmp(request->step, "merge") != 0)
        return cli_usage(cli, "--step is shard or merge");
    if (!(miner->method = miner_method_find(request->method, &err)))
        return cli_usage(cli, "%s", err.text);
    if (!take_count(request->threads, MAX_THREADS, &miner->threads))
        return cli_usage(cli, "--threads takes a count from 1 to %d", MAX_THREADS);
    if (!take_count(request->shards, SHARDS_MAX, &request->slurm.shards))
        return cli_usage(cli, "--slurm takes a count of shards from 1 to %d", SHARDS_MAX);
    if (!request->shards && (request->slurm.work_dir || request->slurm.sbatch))
        return cli_usage(cli, "--work-dir and --sbatch need --slurm");
    if (request->shards && !miner->method->export_shard)
        return cli_usage(cli, "the method %s cannot be divided into shards", request->method);
    if (miner->method == &miner_method_aid)
        miner->infer_only = true; /* the baseline, as published */
    miner->settings = cli->config.settings;
    return CLI_PROCEED;
}

static int run(struct cli *cli)
{
    struct progress progress = {0};
    struct request request = {.miner.progress = {progress_report, &progress}};
    const struct cli_option options[] = {
        {"method", "NAME", "how to find the patterns: attribution (the default) or aid",
         .value = &request.method},
        {"no-job-stats", NULL, "infer from the OSTs' counters even where job_stats name the job",
         .flag = &request.miner.infer_only},
        {"threads", "COUNT", "threads here (default: one for each processor), or in each shard (1)",
         .value = &request.threads},
        {"slurm", "COUNT", "mine in a job array of this many shards, and wait for it",
         .value = &request.shards},
        {"work-dir", "DIR", "a folder that the nodes share (default: the state folder)",
         .value = &request.slurm.work_dir},
        {"sbatch", "OPTIONS", "more options for those jobs, such as '-p short -t 30'",
         .value = &request.slurm.sbatch},
        {"step", "STEP", "what those jobs run: shard or merge", .value = &request.step},
        {"install", "FILE", "do not mine, but publish this snapshot from another host",
         .value = &request.install},
        {0},
    };
    struct error err;
    int status = cli_parse(cli, options);

    if (status == CLI_PROCEED)
        status = check_request(cli, &request);
    if (status != CLI_PROCEED)
        return status;
    if ((request.step ? mine_slurm_step(cli->config.state_dir, request.step, &err)
                      : mine(&request, cli->config.state_dir, &err)) < 0)
        return cli_fail(&err);
    return EXIT_SUCCESS;
}

const struct command command_mine = {
    .name = "mine",
    .summary = "Learn which applications are I/O-heavy, and publish their patterns",
    .run = run,
};

/* iogate mine: learns the applications' patterns from the history, and publishes them. */
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/apps.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "common/units.h"
#include "miner/miner.h"
#include "miner/publish.h"

#define MAX_THREADS 1024

static void summarise_measured(const struct measured_report *report)
{
    if (report->runs == 0)
        return;
    printf("job_stats measured %zu run%s", report->runs, text_plural(report->runs));
    if (report->bytes > 0)
        printf("; %.1f%% of the traffic (%s of %s since %s) is unattributed",
               100 * report->unattributed_bytes / report->bytes,
               units_bytes(report->unattributed_bytes).text, units_bytes(report->bytes).text,
               units_time(report->since_s).text);
    putchar('\n');
    if (report->compared == 0)
        return;
    printf("the inference agrees on %zu of %zu application%s: both find %zu heavy, only job_stats "
           "%zu, only the inference %zu",
           report->compared - report->by_measurement_only - report->by_inference_only,
           report->compared, text_plural(report->compared), report->by_both,
           report->by_measurement_only, report->by_inference_only);
    if (!isnan(report->period_error))
        printf("; its median error is %.1f%% in period and %.1f%% in volume",
               100 * report->period_error, 100 * report->volume_error);
    putchar('\n');
}

static void summarise(const struct miner_settings *settings, const struct miner_result *result)
{
    size_t counts[APP_VALIDATED + 1] = {0};

    for (size_t i = 0; i < result->count; i++)
        counts[result->apps[i].status]++;
    printf("%zu application%s in %zu job%s: %zu validated, %zu on probation, %zu light\n",
           result->count, text_plural(result->count), result->jobs, text_plural(result->jobs),
           counts[APP_VALIDATED], counts[APP_PROBATION], counts[APP_LIGHT]);
    puts(apps_usage_text(&result->usage, settings->min_runs).text);
    summarise_measured(&result->measured);
    fflush(stdout);
    if (result->uncovered_apps > 0)
        diag_note("the traffic covers no run of %zu application%s, counted as light",
                  result->uncovered_apps, text_plural(result->uncovered_apps));
    if (result->expired_apps > 0)
        diag_note("%zu application%s last ran before %s and aged out (miner.max_age)",
                  result->expired_apps, text_plural(result->expired_apps),
                  units_time(result->expired_before_s).text);
    if (counts[APP_VALIDATED] == 0)
        diag_note("none is validated; `iogate apps --explain` gives the evidence. If you "
                  "expected heavy applications, check the time zones of the imported logs");
}

static int mine(const struct miner *miner, const char *state_dir, struct error *err)
{
    struct mining mining = {.mined_s = clock_now_s(), .rules = miner->settings->names};
    struct miner_result result = {0};
    int rc = -1;

    TEXT_COPY(mining.method, miner_method_name(miner->method));
    if (miner_prepare(miner, err) == 0 && miner_run(miner, &result, err) == 0 &&
        kb_apps_replace(miner->kb, &mining, result.apps, result.count, err) == 0)
        rc = miner_publish(miner->kb, state_dir, err);
    progress_clear(miner->progress.context);
    if (rc == 0)
        summarise(&miner->settings->miner, &result);
    free(result.apps);
    return rc;
}

static int run(struct cli *cli)
{
    const char *name = NULL, *threads = NULL;
    struct progress progress = {0};
    struct miner miner = {.progress = {progress_report, &progress}};
    const struct cli_option options[] = {
        {"method", "NAME", "how to find the patterns: attribution (the default) or aid", NULL,
         &name},
        {"threads", "COUNT", "use this many threads, not one for each processor", NULL, &threads},
        {"no-job-stats", NULL, "infer from the OSTs' counters even where job_stats name the job",
         &miner.infer_only, NULL},
        {0},
    };
    uint64_t count = 0;
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (!(miner.method = miner_method_find(name, &err)))
        return cli_usage(cli, "%s", err.text);
    if (threads && (!units_parse_count(threads, &count) || count < 1 || count > MAX_THREADS))
        return cli_usage(cli, "--threads takes a count from 1 to %d", MAX_THREADS);
    if (name && miner.method == &miner_method_aid)
        miner.infer_only = true; /* the baseline, as published */
    miner.threads = (int)count;
    miner.settings = cli->config.settings;
    if (state_create(cli->config.state_dir, &err) < 0)
        return cli_fail(&err);

    int lock = state_lock(cli->config.state_dir, "mine", 0, &err);
    if (lock < 0) {
        if (errno == EWOULDBLOCK)
            error_format_prefix(&err, "another `iogate mine` is running");
        return cli_fail(&err);
    }
    miner.kb = kb_open(cli->config.state_dir, KB_WRITE, &miner.settings->history, &err);
    status =
        miner.kb && mine(&miner, cli->config.state_dir, &err) == 0 ? EXIT_SUCCESS : cli_fail(&err);
    kb_close(miner.kb);
    close(lock);
    return status;
}

const struct command command_mine = {
    .name = "mine",
    .summary = "learn which applications are I/O-heavy, and publish their patterns",
    .run = run,
};

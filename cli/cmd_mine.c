/* iogate mine: learns the applications' patterns from the history, and publishes them. */
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli/commands.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/text.h"
#include "miner/miner.h"

static void summarise(const struct miner_result *result)
{
    size_t counts[APP_VALIDATED + 1] = {0};

    for (size_t i = 0; i < result->count; i++)
        counts[result->apps[i].status]++;
    printf("%zu application%s in %zu job%s: %zu validated, %zu on probation, %zu light\n",
           result->count, text_plural(result->count), result->jobs, text_plural(result->jobs),
           counts[APP_VALIDATED], counts[APP_PROBATION], counts[APP_LIGHT]);
    if (result->uncovered_apps > 0)
        diag_note("the traffic covers no run of %zu application%s, counted as light",
                  result->uncovered_apps, text_plural(result->uncovered_apps));
    if (counts[APP_VALIDATED] == 0)
        diag_note("no job will be delayed; `iogate apps --all --csv` gives the evidence. If you "
                  "expected heavy applications, check the time zones of the imported logs");
}

static int mine(const struct config *config, const struct miner_method *method, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, KB_WRITE, &config->settings->history, err);
    struct miner_result result = {0};
    double now_s = clock_now_s();
    int rc = -1;

    if (kb && miner_mine(kb, config->settings, method, &result, err) == 0 &&
        kb_apps_replace(kb, miner_method_name(method), now_s, result.apps, result.count, err) == 0)
        rc = miner_publish(&result, config->state_dir, now_s, err);
    if (rc == 0)
        summarise(&result);
    free(result.apps);
    kb_close(kb);
    return rc;
}

static int run(struct cli *cli)
{
    const char *name = NULL;
    const struct cli_option options[] = {
        {"method", "NAME", "how to find the patterns: aid (the default)", NULL, &name},
        {0},
    };
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;

    const struct miner_method *method = miner_method_find(name, &err);
    if (!method)
        return cli_usage(cli, "%s", err.text);
    if (state_create(cli->config.state_dir, &err) < 0)
        return cli_fail(&err);

    int lock = state_lock(cli->config.state_dir, "mine", 0, &err);
    if (lock < 0) {
        if (errno == EWOULDBLOCK)
            error_format_prefix(&err, "another `iogate mine` is running");
        return cli_fail(&err);
    }
    status = mine(&cli->config, method, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
    close(lock);
    return status;
}

const struct command command_mine = {
    .name = "mine",
    .summary = "learn which applications are I/O-heavy, and publish their patterns",
    .run = run,
};

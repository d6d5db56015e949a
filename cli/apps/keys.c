/* iogate apps keys: what the configured naming rules make of the stored jobs, without mining. */
#include <stdio.h>
#include <stdlib.h>

#include "cli/apps/apps.h"
#include "common/diag.h"

static const char *const columns[] = {
    "user", "name", "nodes", "+max_nodes", "jobs", "runs", "node_hours", "generic", NULL,
};

struct usage_text apps_usage_text(const struct key_usage *usage, int min_runs)
{
    double percent = usage->node_s > 0 ? 100 / usage->node_s : 0;
    struct usage_text out;

    snprintf(out.text, sizeof out.text,
             "%.1f%% of the node-hours have no usable key (a generic name, or no user); another "
             "%.1f%% belong "
             "to applications with fewer than %d runs.\nThese are counted in hindsight: 'iogate "
             "backtest' "
             "says what was known as each job started",
             usage->generic_node_s * percent, usage->rare_node_s * percent, min_runs);
    return out;
}

static void list_key(struct listing *listing, const struct appkey_rules *rules,
                     const struct app_runs *app)
{
    listing_text(listing, app->key.user);
    listing_text(listing, app->key.name);
    listing_integer(listing, app->key.nodes);
    listing_integer(listing, appkey_band(rules, app->key.nodes).most);
    listing_count(listing, app->job_count);
    listing_count(listing, app->count);
    listing_real(listing, run_node_s(app) / 3600);
    listing_flag(listing, app->generic);
}

static int list_keys(const struct cli *cli, const struct apps_request *request,
                     const struct run_log *log, struct error *err)
{
    const struct settings *settings = cli->config.settings;
    struct key_usage usage = run_log_usage(log, settings->miner.min_runs);
    struct listing *listing = listing_create(cli->format, columns);

    listing_heaviest_first(listing, "node_hours");
    for (size_t i = 0; i < log->count; i++)
        if (apps_selects(request, &settings->names, &log->apps[i].key))
            list_key(listing, &settings->names, &log->apps[i]);
    if (listing_finish(listing, err) < 0)
        return -1;
    if (cli->format != LISTING_TABLE)
        return 0;
    if (log->count == 0)
        diag_note("there are no finished jobs; give the output of `sacct -P` to `iogate import`");
    else
        printf("\n%s\n", apps_usage_text(&usage, settings->miner.min_runs).text);
    return 0;
}

int apps_keys(const struct cli *cli, const struct apps_request *request)
{
    const struct settings *settings = cli->config.settings;
    struct run_log log = {0};
    struct error err;
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &settings->history, &err);
    int rc = kb ? run_log_group(&log, kb, &settings->names, &err) : -1;

    kb_close(kb);
    if (rc == 0)
        rc = list_keys(cli, request, &log, &err);
    run_log_release(&log);
    return rc < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

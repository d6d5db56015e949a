/* iogate apps: lists the mined applications. */
#include <math.h>
#include <stdlib.h>

#include "cli/commands.h"
#include "common/diag.h"
#include "knowledgebase/apps.h"

static const char *const columns[] = {
    "user",      "name",        "nodes",
    "status",    "runs",        "filesystem",
    "period_s",  "burst_bytes", "burst_bytes_per_s",
    "footprint", "+evidence",   NULL,
};

static void list_app(struct listing *listing, const struct application *app)
{
    const struct pattern *pattern = &app->pattern;
    bool heavy = app->status != APP_LIGHT;

    listing_text(listing, pattern->key.user);
    listing_text(listing, pattern->key.name);
    listing_integer(listing, pattern->key.nodes);
    listing_text(listing, app_status_names[app->status]);
    listing_integer(listing, pattern->runs);
    listing_text(listing, heavy ? pattern->filesystem : NULL);
    listing_seconds(listing, heavy ? pattern->period_s : NAN);
    listing_bytes(listing, heavy ? pattern->burst_bytes : NAN);
    listing_rate(listing, heavy ? pattern->burst_bytes_per_s : NAN);
    if (heavy)
        listing_integer(listing, pattern->footprint);
    else
        listing_none(listing);
    listing_text(listing, app->evidence);
}

static int run(struct cli *cli)
{
    bool all = false;
    const struct cli_option options[] = {
        {"all", NULL, "list the light applications too", &all, NULL},
        {0},
    };
    struct application *apps = NULL;
    size_t count = 0;
    struct error err;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;

    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, &err);
    int rc = kb ? kb_apps_list(kb, &apps, &count, &err) : -1;
    kb_close(kb);
    if (rc < 0)
        return cli_fail(&err);
    if (count == 0 && cli->format == LISTING_TABLE)
        diag_note("nothing has been mined yet; run `iogate mine`");

    struct listing *listing = listing_create(cli->format, columns);
    for (size_t i = 0; i < count; i++)
        if (all || apps[i].status != APP_LIGHT)
            list_app(listing, &apps[i]);
    free(apps);
    return listing_finish(listing, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_apps = {
    .name = "apps",
    .summary = "list the heavy applications and their patterns",
    .lists = true,
    .run = run,
};

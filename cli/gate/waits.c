/* iogate waits: who has waited for the gate, and how long. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/gate/waits.h"
#include "cli/commands.h"
#include "cli/range.h"

#define FIGURES \
    "jobs", "total_wait_s", "mean_wait_s", "longest_wait_s", "node_hours", "advised_jobs"

static const char *const groupings[] = {"user", "account", "campaign", NULL};
static const char *const columns[][13] = {
    [WAITS_BY_USER] = {"user", FIGURES},
    [WAITS_BY_ACCOUNT] = {"account", FIGURES},
    [WAITS_BY_CAMPAIGN] = {"id", "user", "name", "+start", FIGURES, "+why"},
};

static void list_group(struct listing *listing, enum wait_grouping grouping,
                       const struct wait_group *group)
{
    if (grouping == WAITS_BY_CAMPAIGN)
        listing_count(listing, group->job_id);
    if (grouping == WAITS_BY_ACCOUNT)
        listing_text(listing, *group->account ? group->account : NULL);
    else
        listing_text(listing, group->user);
    if (grouping == WAITS_BY_CAMPAIGN) {
        listing_text(listing, group->name);
        listing_time(listing, group->first_s);
    }
    listing_count(listing, group->jobs);
    listing_seconds(listing, group->total_s);
    listing_seconds(listing, group->jobs ? group->total_s / (double)group->jobs : NAN);
    listing_seconds(listing, group->longest_s);
    listing_real(listing, group->node_hours);
    listing_count(listing, group->advised_jobs);
    if (grouping == WAITS_BY_CAMPAIGN)
        listing_text(listing, group->why);
}

static int list(const struct cli *cli, enum wait_grouping grouping, int64_t from_ms, int64_t to_ms,
                struct error *err)
{
    struct kb *kb = kb_open(cli->config.state_dir, KB_READ, &cli->config.settings->history, err);
    struct waits waits = {0};
    int status = kb ? waits_read(&waits, kb, cli->config.state_dir, grouping,
                                 (double)from_ms / 1000, (double)to_ms / 1000, err)
                    : -1;

    if (status == 0) {
        struct listing *listing = listing_create(cli->format, columns[grouping]);

        for (size_t i = 0; i < waits.count; i++)
            list_group(listing, grouping, &waits.groups[i]);
        status = listing_finish(listing, err);
    }
    waits_release(&waits);
    kb_close(kb);
    return status;
}

static int run(struct cli *cli)
{
    const char *by = groupings[0], *from = NULL, *to = NULL;
    const struct cli_option options[] = {
        {"by", "WHAT", "user (the default), account or campaign", .value = &by},
        {"from", "TIME", "only jobs that started at or after this time", .value = &from},
        {"to", "TIME", "only those that started before it", .value = &to},
        {0},
    };
    int status = cli_parse(cli, options), grouping = 0;
    int64_t from_ms = 0, to_ms = 0;
    struct error err;

    if (status != CLI_PROCEED)
        return status;
    while (groupings[grouping] && strcmp(by, groupings[grouping]) != 0)
        grouping++;
    if (!groupings[grouping])
        return cli_usage(cli, "--by takes user, account or campaign");
    if (range_parse(from, to, &from_ms, &to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    return list(cli, grouping, from_ms, to_ms, &err) < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_waits = {
    .name = "waits",
    .summary = "List how long each user, account or campaign has waited",
    .lists = true,
    .run = run,
};

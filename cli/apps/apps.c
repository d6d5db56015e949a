/* iogate apps: lists, explains and overrides the mined applications. */
#include <stdlib.h>
#include <string.h>

#include "cli/apps/apps.h"
#include "cli/commands.h"
#include "common/units.h"

bool apps_selects(const struct apps_request *request, const struct appkey_rules *rules,
                  const struct appkey *key)
{
    struct appkey folded;

    appkey_of_job(&folded, rules, key->user, request->name, request->nodes);
    return (!request->user || strcmp(request->user, key->user) == 0) &&
           (!request->name || strcmp(request->name, key->name) == 0 ||
            strcmp(folded.name, key->name) == 0) &&
           (!request->nodes || !key->nodes || folded.nodes == key->nodes);
}

static int run_override(const struct cli *cli, const struct apps_request *request,
                        enum app_override kind)
{
    if (!request->user || !request->name)
        return cli_usage(cli, "%s needs --user and --name", cli->operands[0]);
    if (request->all || request->explain || cli->format != LISTING_TABLE)
        return cli_usage(cli, "%s lists nothing", cli->operands[0]);
    return apps_override(cli, request, kind);
}

static int run_action(const struct cli *cli, const struct apps_request *request)
{
    const char *action = cli->operand_count ? cli->operands[0] : NULL;

    if (action && strcmp(action, "pin") == 0)
        return run_override(cli, request, APP_PINNED);
    if (request->filesystem || request->period || request->burst || request->rate ||
        request->footprint)
        return cli_usage(cli, "only pin takes a pattern");
    if (!action)
        return apps_list(cli, request);
    if (strcmp(action, "forget") == 0)
        return run_override(cli, request, APP_FORGOTTEN);
    if (strcmp(action, "reset") == 0)
        return run_override(cli, request, APP_AS_MINED);
    if (strcmp(action, "keys") == 0) /* on the defaults it would mislead */
        return cli->config_is_bad ? EXIT_FAILURE : apps_keys(cli, request);
    return cli_usage(cli, "unknown action '%s'; choose from: pin, forget, reset, keys", action);
}

static int run(struct cli *cli)
{
    struct apps_request request = {0};
    const char *nodes = NULL;
    const struct cli_option options[] = {
        {"all", NULL, "list the light applications too", &request.all, NULL},
        {"explain", NULL, "say why each application was or was not validated", &request.explain,
         NULL},
        {"user", "USER", "only this user's applications", NULL, &request.user},
        {"name", "NAME", "only those of this name, or that a job of this name belongs to", NULL,
         &request.name},
        {"nodes", "COUNT", "only those on this many nodes", NULL, &nodes},
        {"filesystem", "NAME", "pin: where its I/O goes", NULL, &request.filesystem},
        {"period", "DURATION", "pin: from one burst to the next; leave out for a steady flow", NULL,
         &request.period},
        {"burst", "SIZE", "pin: the volume of one burst", NULL, &request.burst},
        {"rate", "RATE", "pin: its rate during a burst, over all its OSTs", NULL, &request.rate},
        {"footprint", "COUNT", "pin: the OSTs in one burst", NULL, &request.footprint},
        {0},
    };
    uint64_t count = 0;
    int status = cli_parse(cli, options);

    if (status != CLI_PROCEED)
        return status;
    if (nodes && (!units_parse_count(nodes, &count) || count == 0 || count > UINT32_MAX))
        return cli_usage(cli, "--nodes takes a count of nodes, not '%s'", nodes);
    request.nodes = (uint32_t)count;
    return run_action(cli, &request);
}

const struct command command_apps = {
    .name = "apps",
    .operands = "[pin|forget|reset|keys]",
    .summary = "List and explain the heavy applications, or override the miner",
    .max_operands = 1,
    .lists = true,
    .rescues = true,
    .run = run,
};

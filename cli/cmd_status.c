/* iogate status: one check for each part, and what to do about those that fail. */
#include "cli/commands.h"
#include "cli/health.h"

static int run(struct cli *cli)
{
    bool strict = false;
    const struct cli_option options[] = {
        {"strict", NULL, "exit with 1 if there is a problem", .flag = &strict},
        {0},
    };
    int status = cli_parse(cli, options);
    struct health health;

    if (status != CLI_PROCEED)
        return status;
    health_start(&health, cli);
    health_check_knowledge(&health);
    health_check_snapshot(&health);
    health_check_mode(&health);
    health_check_configuration(&health);
    health_check_load_table(&health);
    health_check_gate(&health);
    return health_finish(&health, strict);
}

const struct command command_status = {
    .name = "status",
    .summary = "Check each part, and say what to do about any problem",
    .lists = true,
    .rescues = true,
    .run = run,
};

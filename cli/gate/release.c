/* iogate release: lets delayed jobs go. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "cli/commands.h"
#include "cli/gate/jobid.h"
#include "common/clock.h"
#include "common/text.h"
#include "statefiles/delayed.h"

struct request {
    bool all;
    uint32_t ids[CONTROL_MAX_RELEASES];
    int count;
};

static void add_releases(struct control *control, const struct config *config, const void *arg)
{
    const struct request *request = arg;

    (void)config;
    if (request->all)
        control->release_all_s = clock_now_s();
    for (int i = 0; i < request->count; i++)
        control_release(control, request->ids[i], clock_now_s());
}

static void report(const struct request *request, const struct delayed_list *before)
{
    if (request->all)
        printf("released %zu delayed job%s\n", before->count, text_plural(before->count));
    for (int i = 0; i < request->count; i++) {
        if (delayed_find(before, request->ids[i]))
            printf("released job %" PRIu32 "\n", request->ids[i]);
        else
            printf("job %" PRIu32 " is not delayed now, and will not be\n", request->ids[i]);
    }
}

static int run(struct cli *cli)
{
    struct request request = {0};
    const struct cli_option options[] = {
        {"all", NULL, "every job that is delayed now", .flag = &request.all},
        {0},
    };
    int status = cli_parse(cli, options);
    struct delayed_list before;

    if (status != CLI_PROCEED)
        return status;
    if (request.all == (cli->operand_count > 0))
        return cli_usage(cli, "give job ids or --all");
    for (; request.count < cli->operand_count; request.count++)
        if (jobid_parse(cli, cli->operands[request.count], &request.ids[request.count]) !=
            CLI_PROCEED)
            return EXIT_USAGE;
    delayed_read(cli->config.state_dir, &before, NULL); /* only for the report; empty on failure */
    if ((status = cli_edit_control(cli, add_releases, &request)) == EXIT_SUCCESS)
        report(&request, &before);
    free(before.jobs);
    return status;
}

const struct command command_release = {
    .name = "release",
    .operands = "JOB...|--all",
    .summary = "Let delayed jobs start, whatever the load",
    .max_operands = CONTROL_MAX_RELEASES,
    .rescues = true,
    .run = run,
};

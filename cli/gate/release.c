/* iogate release: lets delayed jobs go. */
#include <stdio.h>
#include <stdlib.h>

#include "admin/control_edit.h"
#include "cli/commands.h"
#include "cli/gate/jobid.h"
#include "common/clock.h"
#include "common/text.h"
#include "statefiles/delayed.h"

struct request {
    const struct cli *cli;
    bool all;
};

static void add_releases(struct control *control, const struct config *config, const void *arg)
{
    const struct request *request = arg;
    const struct cli *cli = request->cli;
    struct jobid job;

    (void)config;
    if (request->all)
        control->release_all_s = clock_now_s();
    for (int i = 0;
         i < cli->operand_count && jobid_parse(cli, cli->operands[i], &job) == CLI_PROCEED; i++) {
        if (job.range_count == 0)
            control_release(control, job.id, clock_now_s());
        for (size_t range = 0; range < job.range_count; range++)
            control_release_tasks(control, job.id, job.tasks[range], clock_now_s());
    }
}

static void report_all(const struct delayed_list *before)
{
    size_t jobs = 0;

    for (size_t i = 0; i < before->count; i++)
        jobs += before->jobs[i].campaign_jobs > 0 ? (size_t)before->jobs[i].campaign_jobs : 1;
    printf("released %zu delayed job%s\n", jobs, text_plural(jobs));
}

static void report_job(const struct jobid *job, const char *text, const struct delayed_list *before)
{
    const struct decision *entry = delayed_find(before, job->id);

    if (!entry)
        printf("job %s is not delayed now, and will not be\n", text);
    else if (entry->campaign_jobs > 1 && (job->range_count > 0 || !entry->is_task))
        printf("released job %s, but not the rest of its campaign\n", text);
    else
        printf("released job %s\n", text);
}

static int run(struct cli *cli)
{
    bool all = false;
    const struct cli_option options[] = {
        {"all", NULL, "every job that is delayed now", .flag = &all},
        {0},
    };
    int status = cli_parse(cli, options);
    struct delayed_list before;
    struct jobid job;
    size_t releases = 0;

    if (status != CLI_PROCEED)
        return status;
    if (all == (cli->operand_count > 0))
        return cli_usage(cli, "give job ids or --all");
    for (int i = 0; i < cli->operand_count; i++) {
        if (jobid_parse(cli, cli->operands[i], &job) != CLI_PROCEED)
            return EXIT_USAGE;
        releases += job.range_count ? job.range_count : 1;
    }
    if (releases > CONTROL_MAX_RELEASES)
        return cli_usage(cli, "at most %d jobs or ranges of tasks can be released",
                         CONTROL_MAX_RELEASES);
    delayed_read(cli->config.state_dir, &before, NULL); /* only for the report; empty on failure */
    status = cli_edit_control(cli, add_releases, &(struct request){cli, all});
    if (status == EXIT_SUCCESS && all)
        report_all(&before);
    for (int i = 0; status == EXIT_SUCCESS && i < cli->operand_count; i++) {
        jobid_parse(cli, cli->operands[i], &job);
        report_job(&job, cli->operands[i], &before);
    }
    delayed_release(&before);
    return status;
}

const struct command command_release = {
    .name = "release",
    .operands = "JOB...|--all",
    .summary = "Let delayed jobs or array tasks start, whatever the load",
    .max_operands = CONTROL_MAX_RELEASES,
    .rescues = true,
    .run = run,
};

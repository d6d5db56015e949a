/* iogate prune: removes the old history, and keeps what was learned from it; or a wrong part. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/apps/mine.h"
#include "cli/commands.h"
#include "cli/output/progress.h"
#include "cli/range.h"
#include "common/array.h"
#include "common/clock.h"
#include "common/diag.h"
#include "common/state.h"
#include "common/target.h"
#include "common/text.h"
#include "common/units.h"
#include "knowledgebase/ended_jobs.h"
#include "knowledgebase/prune.h"
#include "knowledgebase/remove.h"

#define SHORTEST_AGE_S 3600

static double stored_bytes(const char *state_dir)
{
    struct stat file, log;

    if (stat(state_path(state_dir, STATE_KNOWLEDGE).text, &file) < 0)
        return 0;
    if (stat(state_path(state_dir, STATE_KNOWLEDGE "-wal").text, &log) < 0)
        log.st_size = 0;
    return (double)file.st_size + (double)log.st_size;
}

/* Age counts from the end of the history, so a collector that has stopped costs none of it. A date
 * in the future cannot move that end past today. */
static int plan(struct kb *kb, double age_s, struct kb_pruning *pruning, struct error *err)
{
    struct mining mining;
    int64_t end_s;

    if (kb_history_end_s(kb, &end_s, err) < 0 || kb_mining(kb, &mining, err) < 0)
        return -1;
    pruning->before_s = (int64_t)fmax(0, fmin((double)end_s, clock_now_s()) - age_s);
    if (kb_prune_count(kb, pruning, err) < 0)
        return -1;
    if (pruning->jobs > 0 && mining.mined_s < (double)pruning->before_s)
        diag_warning("some of that history has never been mined, so nothing of it is kept");
    return 0;
}

static int prune(const struct config *config, double age_s, bool dry_run, struct error *err)
{
    struct progress progress = {0};
    struct kb_pruning pruning = {.report = progress_report, .context = &progress};
    double bytes = stored_bytes(config->state_dir);
    struct kb *kb =
        kb_open(config->state_dir, dry_run ? KB_READ : KB_WRITE, &config->settings->history, err);
    int rc = kb ? plan(kb, age_s, &pruning, err) : -1;

    if (rc == 0 && !dry_run)
        rc = kb_prune(kb, &pruning, err);
    kb_close(kb);
    progress_clear(&progress);
    if (rc < 0)
        return -1;
    if (pruning.before_s == 0) {
        puts("nothing is that old");
        return 0;
    }
    printf("%s %" PRId64 " job%s, %" PRId64 " decision%s and %s of stored traffic from before %s\n",
           dry_run ? "would remove" : "removed", pruning.jobs, text_plural(pruning.jobs),
           pruning.decisions, text_plural(pruning.decisions),
           units_bytes((double)pruning.traffic_bytes).text,
           units_time((double)pruning.before_s).text);
    if (!dry_run)
        printf("the knowledge base went from %s to %s\n", units_bytes(bytes).text,
               units_bytes(stored_bytes(config->state_dir)).text);
    return 0;
}

static int remove_part(const struct config *config, struct kb_removal *removal, struct error *err)
{
    struct kb *kb = kb_open(config->state_dir, removal->dry_run ? KB_READ : KB_WRITE,
                            &config->settings->history, err);
    int status = kb ? kb_remove(kb, removal, err) : -1;

    if (status == 0 && !removal->dry_run &&
        kb_io_history_publish(kb, config->state_dir, config->settings, err) < 0)
        diag_warning("the forecasts are not up to date: %s", err->text);
    kb_close(kb);
    if (status == 0)
        printf("%s %zu job%s, %zu sample%s, %zu Darshan log%s and %zu probe%s\n",
               removal->dry_run ? "would remove" : "removed", removal->jobs,
               text_plural(removal->jobs), removal->samples, text_plural(removal->samples),
               removal->logs, text_plural(removal->logs), removal->probes,
               text_plural(removal->probes));
    return status;
}

struct request {
    const char *age, *from, *to, *only;
    double age_s;
    struct target_name target;
    struct kb_removal removal;
};

/* Both complete the request, and return CLI_PROCEED or the exit code. */
static int check_part(const struct cli *cli, struct request *request)
{
    static const char *const parts[] = {"jobs", "traffic", "darshan",
                                        "probes"}; /* as enum kb_part */
    struct kb_removal *removal = &request->removal;
    struct error err;

    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++)
        if (!request->only || strcmp(request->only, parts[i]) == 0)
            removal->parts |= 1U << i;
    if (!removal->parts)
        return cli_usage(cli, "--only takes jobs, traffic, darshan or probes");
    if (removal->job)
        removal->parts &= KB_JOBS | KB_DARSHAN;
    if (removal->target || removal->filesystem)
        removal->parts &= KB_TRAFFIC | KB_PROBES;
    if (!removal->parts)
        return cli_usage(
            cli, "--job is for jobs and darshan; --target and --filesystem for traffic and probes");
    if (removal->target && !target_parse_mdt(&request->target, removal->target) &&
        !target_parse(&request->target, removal->target))
        return cli_usage(cli, "'%s' is not a target's name", removal->target);
    removal->target = removal->target ? request->target.name : NULL;
    if (range_parse(request->from, request->to, &removal->from_ms, &removal->to_ms, &err) < 0)
        return cli_usage(cli, "%s", err.text);
    return CLI_PROCEED;
}

static int check_request(const struct cli *cli, struct request *request)
{
    const struct kb_removal *removal = &request->removal;
    bool has_part =
        request->from || request->to || removal->target || removal->filesystem || removal->job;

    if (request->age && (has_part || request->only))
        return cli_usage(cli, "--older-than takes no other option but --dry-run");
    if (has_part)
        return check_part(cli, request);
    if (!request->age || !units_parse_duration(request->age, &request->age_s) ||
        request->age_s < SHORTEST_AGE_S)
        return cli_usage(cli, "prune needs --older-than with an age of 1h or more, such as 180d; "
                              "or --from, --to, --target, --filesystem or --job");
    return CLI_PROCEED;
}

static int run(struct cli *cli)
{
    struct request request = {0};
    struct kb_removal *removal = &request.removal;
    const struct cli_option options[] = {
        {"older-than", "AGE",
         "remove what lies this long before the end of the history, such as 180d",
         .value = &request.age},
        {"from", "TIME", "or remove a wrong part: what lies at or after this time",
         .value = &request.from},
        {"to", "TIME", "what lies before this time", .value = &request.to},
        {"target", "NAME", "only this OST's or MDT's", .value = &removal->target},
        {"filesystem", "NAME", "only this file system's", .value = &removal->filesystem},
        {"job", "ID", "only this job's runs and Darshan logs", .value = &removal->job},
        {"only", "PART", "only jobs, traffic, darshan or probes", .value = &request.only},
        {"dry-run", NULL, "only say what would be removed", .flag = &removal->dry_run},
        {0},
    };
    struct error err;
    int status = cli_parse(cli, options);
    int lock = -1;

    if (status != CLI_PROCEED || (status = check_request(cli, &request)) != CLI_PROCEED)
        return status;
    if (access(state_path(cli->config.state_dir, STATE_KNOWLEDGE).text, F_OK) < 0) {
        error_format_errno(&err, "there is no history in %s", cli->config.state_dir);
        return cli_fail(&err);
    }
    if (!removal->dry_run && (lock = mine_lock(cli->config.state_dir, &err)) < 0)
        return cli_fail(&err);
    status = request.age ? prune(&cli->config, request.age_s, removal->dry_run, &err)
                         : remove_part(&cli->config, removal, &err);
    if (lock >= 0)
        close(lock);
    return status < 0 ? cli_fail(&err) : EXIT_SUCCESS;
}

const struct command command_prune = {
    .name = "prune",
    .summary = "Remove old history, or a wrong part of it",
    .run = run,
};
